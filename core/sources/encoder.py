"""Getting the image encoder's weights, from the model hub or from a folder."""

import hashlib
import os
from pathlib import Path

from calcmap.core.encoder.running import FILE, NAME, carried_encoder
from calcmap.core.errors import CalcMapError, blaming
from calcmap.core.files.atomic import write_atomically
from calcmap.core.files.folders import data_folder
from calcmap.core.progress import Progress, silent
from calcmap.core.sources.download import Patience, fetch

WEIGHTS = "model.safetensors"
_REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
# Encodings are stored and shared, so every machine must have the very same weights.
_SHA256, _BYTES = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1", 88_249_960

TERMS_OF_USE = (
    "With the image encoder, CalcMap compares the pictures of clusters as well as their measurements, and finds cases"
    " that are more alike. It runs on this machine: no image ever leaves.",
    f"It is {NAME}, by Oquab et al. at Meta AI, under the Apache 2.0 licence. The download is {_BYTES // 10**6} MB,"
    " from the Hugging Face Hub.",
)


def get_encoder(
    folder: str | os.PathLike[str] | None = None, progress: Progress = silent, patience: Patience | None = None
) -> Path:
    """Download the encoder or, given a folder with its model.safetensors, take it from there."""
    if carried := carried_encoder():
        return carried
    from safetensors.numpy import load  # installers lack these two, as they carry the encoder ready-made

    from calcmap.core.encoder.network import network_from

    weights = _read(Path(folder)) if folder else _download(progress, patience or Patience())
    progress("Preparing the image encoder", 0, 0)
    target = data_folder() / FILE
    with blaming(target.parent, "cannot be written"):
        target.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(target, network_from(load(weights)))
    return target


def _download(progress: Progress, patience: Patience) -> bytes:
    hub = os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/")
    return fetch(
        f"{hub}/{NAME}/resolve/{_REVISION}/{WEIGHTS}",
        _checked,
        patience,
        lambda received: progress("Downloading the image encoder, in MB", received // 10**6, _BYTES // 10**6),
    )


def _read(place: Path) -> bytes:
    path = place if place.is_file() else place / WEIGHTS
    if not path.exists():
        raise CalcMapError(f"{place}: holds no {WEIGHTS}; choose the folder into which {NAME} was downloaded")
    with blaming(path, "cannot be read"), path.open("rb") as file:
        return _checked(file.read(_BYTES + 1))


def _checked(weights: bytes) -> bytes:
    if hashlib.sha256(weights).hexdigest() != _SHA256:
        raise CalcMapError(f"this is not the {WEIGHTS} of {NAME}, or it is damaged")
    return weights
