"""The secret under which patient ids are hashed.

Record numbers are few enough to try them all, so the secret is never inside a library's folder. It stays in the
data folder of each user who may look patients up, and goes to a colleague as a small file.
"""

import hashlib
import hmac
import secrets
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from calcmap.core.errors import accessing
from calcmap.core.files.atomic import write_atomically
from calcmap.core.files.documents import from_document, to_document
from calcmap.core.files.folders import data_folder
from calcmap.core.learning.examples import FOLDS

SUFFIX = ".calckey"
KEY_MOVED = (
    "The library was upgraded, and the key to its patients’ ids has moved to your data folder."
    " Back it up, and share it with colleagues who search this library"
)
NAMELESS = "?"  # starts the hash of a patient whom no id can look up: she had none, or came in an export


@dataclass(frozen=True)
class PatientKey:
    secret: str

    @classmethod
    def new(cls) -> Self:
        return cls(secrets.token_hex())

    @property
    def id(self) -> str:
        return hashlib.sha256(self.secret.encode()).hexdigest()[:16]

    def hash(self, patient_id: str) -> str:
        return hmac.new(self.secret.encode(), _normal(patient_id), hashlib.sha256).hexdigest()[:24]


def fold_of(patient_id: str) -> int:
    """A patient's fold of cross-validation. It needs no key, as one digit identifies no one."""
    return int.from_bytes(hashlib.sha256(_normal(patient_id)).digest()) % FOLDS


def _normal(patient_id: str) -> bytes:
    return unicodedata.normalize("NFC", patient_id).strip().casefold().encode()


def keep_key(key: PatientKey) -> None:
    folder = data_folder() / "keys"
    with accessing(folder, "the library’s key cannot be kept there"):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    save_keys(folder / f"{key.id}{SUFFIX}", [key])


def held_keys(ids: Iterable[str]) -> tuple[PatientKey, ...]:
    """Those of them that this user has."""
    paths = (data_folder() / "keys" / f"{key_id}{SUFFIX}" for key_id in ids if key_id.isalnum())
    return tuple(key for path in paths if path.exists() for key in _read_keys(path))


def save_keys(path: Path, keys: Iterable[PatientKey]) -> None:
    write_atomically(path, to_document("key", tuple(keys)))


def take_keys(path: Path) -> None:
    """Keep the keys that a colleague has sent."""
    for key in _read_keys(path):
        keep_key(key)


def _read_keys(path: Path) -> tuple[PatientKey, ...]:
    with accessing(path, "cannot be read"):
        return from_document("key", tuple[PatientKey, ...], path.read_bytes(), path)
