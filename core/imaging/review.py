"""What a user decided, having looked over an image for names. It is filed by the image's pixels, as marks are."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from calcmap.core.errors import CalcMapError, accessing
from calcmap.core.files.atomic import write_atomically
from calcmap.core.files.documents import from_document, to_document
from calcmap.core.files.folders import data_folder
from calcmap.core.imaging.geometry import Box


@dataclass(frozen=True)
class Review:
    added: tuple[Box, ...] = ()  # to be erased, besides the text that was found
    spared: tuple[Box, ...] = ()  # found, but no text


def _path(fingerprint: str) -> Path:
    return data_folder() / "reviews" / f"{fingerprint}.json"


def remember_review(fingerprint: str, review: Review) -> None:
    path = _path(fingerprint)
    with accessing(path.parent, "cannot be written"):
        path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, to_document("review", review))


def recall_review(fingerprint: str) -> Review | None:
    """None too where the file is damaged: the user is then asked again."""
    with suppress(OSError, CalcMapError):
        return from_document("review", Review, _path(fingerprint).read_bytes(), fingerprint)
    return None
