"""Fetching a file, with retries. Nothing else in CalcMap touches the network."""

import time
import urllib.error
import urllib.request
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from calcmap.core.errors import CalcMapError, blaming

Content = TypeVar("Content")
MAX_BYTES = 500 * 2**20
_FINAL_STATUSES = (400, 401, 403, 404, 410)


@dataclass(frozen=True)
class Patience:
    timeout_seconds: float = 45.0
    pauses_seconds: tuple[float, ...] = (2.0, 8.0, 30.0)  # one before each retry


# Called now and then with the number of bytes received. It raises to stop the download.
Checkpoint = Callable[[int], object]


def fetch(url: str, read: Callable[[bytes], Content], patience: Patience, checkpoint: Checkpoint) -> Content:
    """`read` makes sense of the bytes, and raises to have them fetched again."""
    pauses = iter(patience.pauses_seconds)
    while True:
        try:
            with blaming(url, "cannot be downloaded"):
                return read(_body(url, patience.timeout_seconds, checkpoint))
        except CalcMapError as error:
            refused = isinstance(error.__cause__, urllib.error.HTTPError) and error.__cause__.code in _FINAL_STATUSES
            if refused or (pause := next(pauses, None)) is None:
                raise
        resume_at = time.monotonic() + pause
        while time.monotonic() < resume_at:
            checkpoint(0)
            time.sleep(min(pause, 0.1))


def _body(url: str, timeout: float, checkpoint: Checkpoint) -> bytes:
    body = bytearray()
    with urllib.request.urlopen(
        urllib.request.Request(url, headers={"User-Agent": "CalcMap"}), timeout=timeout
    ) as reply:
        while piece := reply.read1(2**18):
            checkpoint(len(body))
            body += piece
            if len(body) > MAX_BYTES:
                raise CalcMapError(f"the download is larger than {MAX_BYTES // 2**20} MB")
        if reply.length:  # what Content-Length promised and never came
            raise CalcMapError("the download was cut short")
    return bytes(body)
