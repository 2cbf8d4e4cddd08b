"""The command line. Each command imports only what it needs, and Qt only to draw."""

import os
import sys
from collections.abc import Sequence
from importlib import import_module

from calcmap.core.errors import CalcMapError, is_out_of_memory


def main(arguments: Sequence[str] | None = None) -> int:
    # CalcMap's matrices are small: BLAS's threads only spin against the window and the other workers.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from calcmap.viewer.cli.output import complain
    from calcmap.viewer.cli.parser import parse
    from calcmap.viewer.faults import message_for

    try:
        options = parse(list(sys.argv[1:] if arguments is None else arguments))
        module, function = options.run.split(":")
        status: int | None = getattr(import_module(f"{__name__}.{module}"), function)(options)
    except CalcMapError as error:
        complain(str(error))
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # such as `calcmap ... | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except Exception as error:
        if not is_out_of_memory(error):
            raise
        complain(message_for(error))
        return 1
    return status or 0
