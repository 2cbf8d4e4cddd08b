"""What every image encoder offers."""

from typing import Protocol

from calcmap.core.arrays import Array
from calcmap.core.detection.scene import Scene


class Encoder(Protocol):
    """It is sent to worker processes, so it can be pickled, and loads its weights when they are first needed."""

    @property
    def id(self) -> str:
        """From its weights and its preparation of the picture. Encodings are comparable only under one id."""

    @property
    def title(self) -> str: ...

    @property
    def width(self) -> int: ...

    @property
    def terms(self) -> tuple[str, ...]:
        """Those of the lexicon that it learned from simulated lesions, if any."""

    def encode(self, scene: Scene) -> Array:
        """(width,)"""

    def term_scores(self, encodings: Array) -> Array:
        """(n_cases, width) to (n_cases, n_terms): how likely each term is, were all equally common."""
