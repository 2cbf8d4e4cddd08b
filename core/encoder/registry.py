"""The encoders that a library can be set to use. Each is one class, and one line here."""

from collections.abc import Callable
from functools import cache

from calcmap.core.encoder.calcnet import CalcNet
from calcmap.core.encoder.protocol import Encoder
from calcmap.core.errors import CalcMapError

ENCODERS: dict[str, Callable[[], Encoder]] = {
    "calcnet": CalcNet,
}
DEFAULT_ENCODER = "calcnet"


@cache
def encoder_named(name: str = DEFAULT_ENCODER) -> Encoder:
    if name not in ENCODERS:
        raise CalcMapError(f"there is no encoder {name!r}; choose from {', '.join(ENCODERS)}")
    return ENCODERS[name]()
