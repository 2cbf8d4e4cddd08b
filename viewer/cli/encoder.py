"""The encoder command."""

from argparse import Namespace

from calcmap.core.encoder.running import NAME
from calcmap.core.sources.encoder import TERMS_OF_USE, get_encoder
from calcmap.viewer.cli.output import confirm, result, show_progress


def get(options: Namespace) -> None:
    if not options.folder:
        confirm(TERMS_OF_USE, "Download it?", options.yes)
    file = get_encoder(options.folder, show_progress)
    advice = "New cases get it by themselves. For those that a library holds already, run `calcmap library encode`."
    result({"encoder": NAME, "file": str(file)}, f"{file}: ready.\n{advice}", options.json)
