"""Sizes and places. x is the column, y the row, and (0, 0) is the centre of the first stored pixel."""

from dataclasses import dataclass, field
from math import ceil
from typing import Self

from calcmap.core.errors import CalcMapError

Point = tuple[float, float]

# Analysis resamples by the spacing, so a slip of unit (70 for 0.07) must not reach it.
MIN_SPACING_MM, MAX_SPACING_MM = 0.005, 1.0
# The largest detectors are 30 cm long. Beyond this the spacing is wrong, and the grid would be vast.
MAX_SIDE_MM = 500.0


@dataclass(frozen=True)
class Spacing:
    """The size of a pixel in the breast, in millimetres, and where that figure came from."""

    x: float
    y: float
    source: str = field(default="entered by the user", compare=False)

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read "0.07", "0.07,0.08" (x, then y) or "0,07"."""
        parts = [text.replace(",", ".")] if text.strip().startswith("0,") else text.split(",")
        try:
            x, y = map(float, parts * 2 if len(parts) == 1 else parts)
        except ValueError:
            raise CalcMapError(f"spacing {text!r} is not X or X,Y in millimetres") from None
        return cls(x, y).checked()

    def checked(self) -> Self:
        if not all(MIN_SPACING_MM <= side <= MAX_SPACING_MM for side in (self.x, self.y)):
            raise CalcMapError(f"a pixel spacing of {self} is outside {MIN_SPACING_MM} to {MAX_SPACING_MM:g} mm")
        return self

    def __str__(self) -> str:
        return f"{self.x:.4g} mm" if self.x == self.y else f"{self.x:.4g} × {self.y:.4g} mm"


@dataclass(frozen=True)
class Box:
    """A rectangle of stored pixels that includes both ends."""

    x0: int
    y0: int
    x1: int
    y1: int

    @classmethod
    def between(cls, x0: float, y0: float, x1: float, y1: float) -> Self:
        return cls(round(min(x0, x1)), round(min(y0, y1)), round(max(x0, x1)), round(max(y0, y1)))

    @classmethod
    def parse(cls, text: str) -> Self:
        try:
            x0, y0, x1, y1 = map(float, text.split(","))
            return cls.between(x0, y0, x1, y1)
        except (ValueError, OverflowError):
            raise CalcMapError(f"box {text!r} is not X0,Y0,X1,Y1 in pixels") from None

    @classmethod
    def whole(cls, shape: tuple[int, ...]) -> Self:
        return cls(0, 0, shape[1] - 1, shape[0] - 1)

    @property
    def width(self) -> int:
        return self.x1 - self.x0 + 1

    @property
    def height(self) -> int:
        return self.y1 - self.y0 + 1

    @property
    def area(self) -> int:
        return self.width * self.height

    @property
    def centre(self) -> Point:
        return (self.x0 + self.x1) / 2, (self.y0 + self.y1) / 2

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.y0, self.y1 + 1), slice(self.x0, self.x1 + 1)

    def grown(self, margin_mm: float, spacing: Spacing) -> "Box":
        dx, dy = ceil(margin_mm / spacing.x), ceil(margin_mm / spacing.y)
        return Box(self.x0 - dx, self.y0 - dy, self.x1 + dx, self.y1 + dy)

    def padded(self, pixels: int) -> "Box":
        return Box(self.x0 - pixels, self.y0 - pixels, self.x1 + pixels, self.y1 + pixels)

    def shifted(self, dx: int, dy: int) -> "Box":
        return Box(self.x0 + dx, self.y0 + dy, self.x1 + dx, self.y1 + dy)

    def within(self, other: "Box") -> "Box | None":
        """The part that lies in `other`, if any does."""
        box = Box(max(self.x0, other.x0), max(self.y0, other.y0), min(self.x1, other.x1), min(self.y1, other.y1))
        return box if box.width > 0 and box.height > 0 else None

    def joined(self, other: "Box") -> "Box":
        """The smallest box that holds both."""
        return Box(min(self.x0, other.x0), min(self.y0, other.y0), max(self.x1, other.x1), max(self.y1, other.y1))

    def overlap(self, other: "Box") -> float:
        """The shared area over the area that the two cover."""
        shared = both.area if (both := self.within(other)) else 0
        return shared / (self.area + other.area - shared)

    def __str__(self) -> str:
        return f"{self.x0},{self.y0},{self.x1},{self.y1}"
