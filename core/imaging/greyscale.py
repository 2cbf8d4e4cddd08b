"""Stored values to grey: rescale, one VOI step, then polarity (DICOM PS3.3 C.11), as look-up tables."""

from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property

import numpy as np

from calcmap.core.arrays import Array

# Every image is held as unsigned 16-bit codes, so that any grey scale is one table of this length.
CODES = 2**16


class VoiFunction(StrEnum):
    LINEAR = "LINEAR"
    LINEAR_EXACT = "LINEAR_EXACT"
    SIGMOID = "SIGMOID"


@dataclass(frozen=True)
class Voi:
    """One VOI step. A table is a curve that fills the window, so windowing stretches and shifts it."""

    name: str
    centre: float
    width: float
    shape: VoiFunction | tuple[float, ...] = VoiFunction.LINEAR_EXACT

    @classmethod
    def between(cls, name: str, low: float, high: float) -> "Voi":
        return cls(name, (low + high) / 2, max(high - low, 1e-6))

    @classmethod
    def from_table(cls, name: str, first_mapped: int, entries: Array) -> "Voi":
        """`entries` run from 0 to 1, one for each value from `first_mapped` up."""
        span = max(len(entries) - 1, 1)
        return cls(name, first_mapped + span / 2, span, tuple(entries.tolist()))

    def apply(self, values: Array) -> Array:
        """Brightness from 0 to 1."""
        offset = values - self.centre
        if isinstance(self.shape, tuple):
            return np.asarray(np.interp(offset / self.width, np.linspace(-0.5, 0.5, len(self.shape)), self.shape))
        if self.shape is VoiFunction.SIGMOID:
            return np.asarray(0.5 + 0.5 * np.tanh(2 * offset / self.width))
        if self.shape is VoiFunction.LINEAR_EXACT:
            return np.asarray(np.clip(offset / self.width + 0.5, 0, 1))
        if self.width <= 1:
            return (offset > -0.5).astype(float)
        return np.asarray(np.clip((offset + 0.5) / (self.width - 1) + 0.5, 0, 1))

    def dragged(self, shift: float, stretch: float) -> "Voi":
        """Moved by `shift` of its width, and `stretch` times as wide."""
        width = float(np.clip(self.width * stretch, self.width if self.width < 2 else 2, 1e12))
        return replace(self, name="Custom", centre=self.centre + shift * self.width, width=width)


@dataclass(frozen=True, eq=False)
class GreyScale:
    """What a file says about showing its pixels."""

    values: Array  # (CODES,): the rescaled value of each code
    inverted: bool = False
    padding: tuple[int, int] | None = None  # first and last code that mean air
    presets: tuple[Voi, ...] = ()
    raw: bool = False  # unprocessed: air is not padding, but far beyond the tissue's range
    white: int = CODES  # the code that a negative has where its positive has 0

    @classmethod
    def linear(cls, slope: float = 1.0, intercept: float = 0.0, presets: tuple[Voi, ...] = ()) -> "GreyScale":
        return cls(np.arange(CODES) * slope + intercept, presets=presets)

    def display_table(self, voi: Voi, invert: bool = False) -> Array:
        """The 8-bit grey of each code."""
        brightness = voi.apply(self.values)
        if self.inverted != invert:
            brightness = 1 - brightness
        return self._with_black_air(np.rint(brightness * 255).astype(np.uint8))

    @cached_property
    def analysis_table(self) -> Array:
        """Each code as a 16-bit level in which calcium is bright. No window plays a part in it."""
        values = -self.values if self.inverted else self.values
        levels = (values - values.min()) * ((CODES - 1) / max(np.ptp(values), 1e-30))
        levels[self.white :] = 0
        return self._with_black_air(np.rint(levels).astype(np.uint16))

    def is_air(self, codes: Array) -> Array:
        first, last = self.padding or (1, 0)
        return (codes >= first) & (codes <= last)

    def _with_black_air(self, table: Array) -> Array:
        if self.padding:
            table[self.padding[0] : self.padding[1] + 1] = 0
        return table
