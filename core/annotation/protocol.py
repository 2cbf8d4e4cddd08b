"""What every term model offers."""

from typing import ClassVar, Protocol, Self

from calcmap.core.arrays import Array
from calcmap.core.features.description import Description
from calcmap.core.learning.examples import Examples
from calcmap.core.progress import Progress, silent


class TermModel(Protocol):
    title: ClassVar[str]
    starts_from_simulation: ClassVar[bool]  # so it knows the encoder's terms without the library's help

    @property
    def vocabulary(self) -> tuple[str, ...]: ...

    @classmethod
    def fit(cls, examples: Examples, progress: Progress = silent) -> Self: ...

    def predict(self, description: Description) -> Array:
        """How well each term of the vocabulary fits, from 0 to 1."""
