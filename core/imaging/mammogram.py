"""One image: what its file says about it, and its pixels on demand."""

import hashlib
import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Concatenate, ParamSpec, TypeVar
from weakref import WeakKeyDictionary, WeakValueDictionary

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.errors import CalcMapError, SpacingNeededError, accessing
from calcmap.core.imaging.geometry import Box, Spacing
from calcmap.core.imaging.greyscale import CODES, GreyScale, Voi
from calcmap.core.imaging.patients import Visit
from calcmap.core.imaging.review import Review
from calcmap.core.imaging.windows import automatic_windows
from calcmap.core.lexicon import Acquisition
from calcmap.core.opencv.filters import looked_up

MAX_PIXELS = 150_000_000
MAX_FRAMES = 2_000


@dataclass(frozen=True, eq=False)
class Frame:
    pixels: Array  # (rows, columns): unsigned 16-bit codes, in stored orientation
    grey: GreyScale
    in_colour: bool = False  # the file's pixels were, before they were made grey
    negative: bool = False  # the grey scale is the reverse of what the file says, or leaves unsaid

    @cached_property
    def windows(self) -> tuple[Voi, ...]:
        """The file's tables and windows, then those chosen from the pixels."""
        return self.grey.presets + automatic_windows(self.pixels, self.grey)

    @property
    def first_window(self) -> Voi:
        return (self.grey.presets or self.windows)[0]

    @cached_property
    def reversed(self) -> "Frame":
        """The same pixels in the other polarity."""
        grey, top = self.grey, 2 ** int(self.pixels.max()).bit_length() - 1
        white = CODES if grey.inverted or grey.values[1] < grey.values[0] else top
        return replace(self, grey=replace(grey, inverted=not grey.inverted, white=white), negative=not self.negative)

    def render(self) -> Array:
        """The default grey scale at 8 bits."""
        return looked_up(self.grey.display_table(self.first_window), self.pixels)


Found = TypeVar("Found")
Given = ParamSpec("Given")


def once_for_each_frame(
    find: Callable[Concatenate[Frame, Given], Found],
) -> Callable[Concatenate[Frame, Given], Found]:
    """Keeps what is found in a frame for as long as the frame lives. Every change to a cluster asks for it again."""
    known: WeakKeyDictionary[Frame, dict[object, Found]] = WeakKeyDictionary()

    def remembering(frame: Frame, /, *given: Given.args, **named: Given.kwargs) -> Found:
        answers, key = known.setdefault(frame, {}), (*given, *named.items())
        if key not in answers:
            answers[key] = find(frame, *given, **named)
        return answers[key]

    return remembering


_recent: deque[Frame] = deque(maxlen=2)


class Frames:
    """Decodes a frame when it is asked for. It stays in memory while it is in use, or among the last two."""

    def __init__(self, decode: Callable[[int], Frame], count: int = 1) -> None:
        self._decode, self.count = decode, count
        self._decoding = threading.Lock()
        self._in_use: WeakValueDictionary[int, Frame] = WeakValueDictionary()

    def __getitem__(self, index: int) -> Frame:
        with self._decoding:  # a second thread waits for the frame instead of decoding it again
            frame = self._in_use[index] = self._in_use.get(index) or self._decode(index)
            if frame not in list(_recent):
                _recent.append(frame)
            return frame

    @property
    def middle(self) -> int:
        return self.count // 2

    @cached_property
    def fingerprint(self) -> str:
        pixels = self[self.middle].pixels
        digest = hashlib.sha256(f"{self.count}{pixels.shape}".encode())
        digest.update(np.ascontiguousarray(pixels, "<u2").data)
        return digest.hexdigest()[:32]


@dataclass(frozen=True)
class Tag:
    """One line of a DICOM header."""

    number: str
    name: str
    value: str
    depth: int
    technical: bool  # about the exposure or the pixels, and so safe to project


@dataclass(frozen=True, eq=False)
class Mammogram:
    name: str
    rows: int
    columns: int
    frames: Frames
    spacing: Spacing | None = None
    side: str | None = None  # "L" or "R"
    view: str | None = None  # "CC", "MLO", "ML", ...
    modifiers: tuple[str, ...] = ()  # "magnification", "spot compression", ...
    orientation: tuple[str, str] | None = None  # the patient's direction along a row, and down a column
    acquisition: Acquisition | None = None
    for_processing: bool = False
    simulated: bool = False
    origin: str = ""  # for a library's crop, the fingerprint of the image that it was cut from
    visit: Visit = Visit()  # noqa: RUF009 (frozen)
    read_rough: Callable[[int], Frame | None] = lambda _: None  # so many times smaller, where that is much quicker
    read_tags: Callable[[], list[Tag]] = list
    other_subject: str = ""  # what the header names in place of an X-ray of a breast, such as "an MRI"
    negative: bool | None = None  # the user's word, which overrules what the pixels suggest
    states_text: bool = False  # the header's Burned In Annotation
    is_capture: bool = False  # a screenshot or a converted copy, by its header
    review: Review | None = None  # once the user has looked it over for names

    def __post_init__(self) -> None:
        if self.rows < 1 or self.columns < 1:
            raise CalcMapError(f"{self.name}: the image has no pixels")
        if self.rows * self.columns > MAX_PIXELS:
            raise CalcMapError(f"{self.name}: the image is larger than {MAX_PIXELS // 10**6} megapixels")
        if not 1 <= self.frames.count <= MAX_FRAMES:
            raise CalcMapError(f"{self.name}: the image must have from 1 to {MAX_FRAMES} frames")

    @property
    def bounds(self) -> Box:
        return Box.whole((self.rows, self.columns))

    @property
    def fingerprint(self) -> str:
        """Tells this image from any other by its pixels, whatever its file is called."""
        return self.frames.fingerprint

    @property
    def label(self) -> str:
        """Such as "R CC magnification"; empty where the file does not say."""
        kinds = (Acquisition.MAGNIFICATION, Acquisition.TOMOSYNTHESIS, Acquisition.SYNTHETIC)
        kind = self.acquisition if self.acquisition in kinds else None
        return " ".join(dict.fromkeys(w for w in (self.side, self.view, kind, *self.modifiers) if w))

    @cached_property
    def not_a_mammogram(self) -> str:
        """Why it cannot be one, as a clause; empty where nothing speaks against it. It may decode the pixels."""
        if self.other_subject:
            return f"its header says that it shows {self.other_subject}"
        return "it is a colour picture" if self.frame().in_colour else ""

    def frame(self, index: int | None = None) -> Frame:
        """One frame, counted from 0; by default the middle one."""
        index = self.frames.middle if index is None else index
        if not 0 <= index < self.frames.count:
            raise CalcMapError(f"{self.name}: there is no frame {index}; the last is {self.frames.count - 1}")
        return self.in_its_polarity(self.frames[index])

    def in_its_polarity(self, frame: Frame) -> Frame:
        return frame if self.negative in (None, frame.negative) else frame.reversed

    def with_spacing(self, spacing: Spacing | None) -> "Mammogram":
        return replace(self, spacing=spacing) if spacing else self

    def known_spacing(self) -> Spacing:
        if self.spacing is None:
            raise SpacingNeededError(self.name)
        with accessing(self.name, "has no usable spacing"):
            return self.spacing.checked()


def from_array(pixels: Array, name: str, spacing: Spacing | None = None) -> Mammogram:
    """An image from a 2-D array of unsigned integers in which calcium is bright."""
    if pixels.ndim != 2 or pixels.dtype not in (np.uint8, np.uint16):
        raise CalcMapError(f"{name}: the pixels must be a 2-D array of uint8 or uint16")
    frame = Frame(pixels.astype(np.uint16), GreyScale.linear())
    return Mammogram(name, pixels.shape[0], pixels.shape[1], Frames(lambda _: frame), spacing)
