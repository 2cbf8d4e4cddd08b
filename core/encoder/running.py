"""Running the encoder, on ONNX Runtime."""

import os
import threading
from functools import lru_cache
from pathlib import Path
from typing import Any

from calcmap.core.arrays import Array
from calcmap.core.errors import CalcMapError, blaming
from calcmap.core.files.folders import bundled_folder, data_folder
from calcmap.core.progress import WORKERS

NAME = "facebook/dinov2-small"
FILE = Path("encoder", "dinov2-small-1.onnx")  # the number is raised when the graph changes
PATCH = 14  # pixels to the side of a token

_loading = threading.Lock()


def carried_encoder() -> Path | None:
    """The one that came in the installer."""
    return file if (file := bundled_folder() / FILE).is_file() else None


def encoder_file() -> Path | None:
    return carried_encoder() or (file if (file := data_folder() / FILE).is_file() else None)


def require_encoder() -> Path:
    if (file := encoder_file()) is None:
        raise CalcMapError("the image encoder is not on this machine; get it with `calcmap encoder get`")
    return file


def tokens_of(picture: Array) -> tuple[Array, Array]:
    """One token for the whole picture, and one for each patch of it, row by row."""
    file = require_encoder()
    with _loading:
        session = _session(file, file.stat().st_mtime_ns)
    whole, parts = session.run(["whole", "parts"], {"picture": picture[None, None]})
    return whole[0, 0], parts[0]


@lru_cache(maxsize=1)
def _session(file: Path, _modified: int) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # or, from the import on, it reports to its makers
    with blaming(file, "the image encoder cannot be loaded; get it again, or delete this file to do without it"):
        import onnxruntime

        onnxruntime.disable_telemetry_events()  # the older kind, on Windows
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = min(WORKERS, 4)
        # Idle threads would otherwise spin, against the window and the other workers.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        return onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])
