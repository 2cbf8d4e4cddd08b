"""Frozen dataclasses as versioned JSON."""

from typing import Any, TypeVar

import msgspec
import numpy as np

from calcmap.core.errors import CalcMapError, blaming

Content = TypeVar("Content")
VERSION = 1
MAX_BYTES = 200 * 2**20


class _Envelope(msgspec.Struct):
    format: str
    version: int
    content: msgspec.Raw


def to_document(kind: str, content: object) -> bytes:
    return msgspec.json.encode({"format": f"calcmap-{kind}", "version": VERSION, "content": content}, enc_hook=_plain)


def _plain(value: Any) -> object:
    if isinstance(value, np.generic):
        return value.item()
    raise NotImplementedError


def from_document(kind: str, shape: type[Content], data: bytes | None, name: object) -> Content:
    """Every field is checked against its type. `name` is what an error calls the source."""
    with blaming(name, f"not a whole CalcMap {kind} file"):
        if data is None or len(data) > MAX_BYTES:
            raise CalcMapError(f"holds no {kind} that CalcMap can read")
        envelope = msgspec.json.decode(data, type=_Envelope)
        if envelope.format != f"calcmap-{kind}":
            raise CalcMapError(f"this is not a CalcMap {kind} file")
        if envelope.version > VERSION:
            raise CalcMapError("it was saved by a newer CalcMap; update CalcMap to open it")
        return msgspec.json.decode(envelope.content, type=shape)
