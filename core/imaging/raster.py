"""PNG, TIFF, JPEG and PGM."""

import io
from collections.abc import Callable
from typing import IO

import imagecodecs
import numpy as np
from PIL.Image import Image
from PIL.JpegImagePlugin import JpegImageFile
from PIL.PngImagePlugin import PngImageFile
from PIL.PpmImagePlugin import PpmImageFile

from calcmap.core.arrays import Array
from calcmap.core.errors import CalcMapError, blaming
from calcmap.core.imaging.greyscale import CODES, GreyScale, Voi
from calcmap.core.imaging.mammogram import Frame, Frames, Mammogram
from calcmap.core.imaging.polarity import looks_negative
from calcmap.core.imaging.source import Source
from calcmap.core.opencv.filters import luminance

_SIGNATURES = {
    b"\x89PNG\r\n\x1a\n": "PNG",
    b"\xff\xd8\xff": "JPEG",
    b"II*\0": "TIFF",
    b"MM\0*": "TIFF",
    b"II+\0": "TIFF",
    b"MM\0+": "TIFF",
    b"P2": "PPM",
    b"P5": "PPM",
}
_AS_SAVED = (Voi.between("As saved", 0, 255),)

# `Image.open` would warn about a large film, and its limit belongs to the whole process. `Mammogram` has its own.
_READERS: dict[str, Callable[[IO[bytes]], Image]] = {"PNG": PngImageFile, "JPEG": JpegImageFile, "PPM": PpmImageFile}


def raster_format(start: bytes) -> str | None:
    return next((name for signature, name in _SIGNATURES.items() if start.startswith(signature)), None)


def open_raster(source: Source, kind: str) -> Mammogram:
    """Read the header. A resolution in these formats is a printing hint, so it is never taken as spacing."""
    with blaming(source, "the file is truncated or damaged"), source.open("rb") as file:
        if kind == "TIFF":
            import tifffile  # slow to import, and only TIFF needs it

            with tifffile.TiffFile(file, name="image") as tiff:
                sizes = [(int(page.imagewidth), int(page.imagelength)) for page in tiff.series[0].pages]  # type: ignore[union-attr]
        else:
            sizes = [_READERS[kind](file).size]

    def decode(index: int) -> Frame:
        with blaming(source, "the image is truncated or damaged"):
            data = source.read_bytes()
            frame = _tiff_frame(data, index) if kind == "TIFF" else grey_frame(_decoded(data, kind))
        # Slices of one stack must agree, and a TIFF that says that white is zero has stated its polarity.
        is_open = len(sizes) == 1 and not (frame.grey.inverted or frame.in_colour)
        return frame.reversed if is_open and looks_negative(frame.pixels) else frame

    return Mammogram(str(source), sizes[0][1], sizes[0][0], Frames(decode, len(sizes)))


def _decoded(data: bytes, kind: str) -> Array:
    if kind == "PNG":
        return np.asarray(imagecodecs.png_decode(data))  # Pillow would cut 16-bit colour to 8 bits
    image = _READERS[kind](io.BytesIO(data))
    return np.asarray(image.convert("RGB") if image.mode == "CMYK" else image)


def _tiff_frame(data: bytes, index: int) -> Frame:
    import tifffile

    with tifffile.TiffFile(io.BytesIO(data)) as tiff:
        first = tiff.series[0].keyframe
        pixels = tiff.asarray(key=index, series=0)
    if first.axes.startswith("S"):
        pixels = np.moveaxis(pixels, 0, -1)
    if first.photometric == tifffile.PHOTOMETRIC.PALETTE and first.colormap is not None:
        pixels = first.colormap.T[pixels]
    return grey_frame(pixels, inverted=first.photometric == tifffile.PHOTOMETRIC.MINISWHITE)


def grey_frame(pixels: Array, inverted: bool = False) -> Frame:
    """A frame from grey or colour samples of any numeric type."""
    in_colour = pixels.ndim == 3 and pixels.shape[2] >= 3 and _is_in_colour(pixels)
    if pixels.ndim == 3:
        colour = pixels.shape[2] >= 3
        pixels = luminance(pixels[..., :3]) if colour else pixels[..., 0]
    if not np.isfinite(pixels).all():
        raise CalcMapError("some pixels are not numbers")
    low, high = float(pixels.min()), float(pixels.max())
    if pixels.dtype.kind in "bui" and low >= 0 and high < CODES:
        scale = GreyScale.linear()
    else:
        scale = GreyScale.linear((high - low) / (CODES - 1) or 1, low)
        pixels = np.rint((pixels - low) / (scale.values[1] - low))
    presets = _AS_SAVED if pixels.dtype == np.uint8 else ()
    return Frame(pixels.astype(np.uint16), GreyScale(scale.values, inverted, presets=presets), in_colour)


def _is_in_colour(pixels: Array) -> bool:
    """Coloured labels on a grey image are not enough, nor is the tint of a film, which follows its brightness."""
    step = max(1, max(pixels.shape) // 128)
    samples = pixels[::step, ::step, :3].reshape(-1, 3).astype(float)
    samples /= max(samples.max(), 1e-30)
    brightness = samples.mean(axis=1, keepdims=True)
    chroma = samples - brightness
    if not np.mean(np.ptp(samples, axis=1) > 0.06) > 0.25:
        return False
    powers = brightness ** np.arange(5)
    tint = powers @ np.linalg.lstsq(powers, chroma, rcond=None)[0]
    return bool(np.median(np.ptp(chroma - tint, axis=1)) > 0.02)
