"""One frame of pixel data, in any common transfer syntax, read from its place in the file."""

import io
from collections.abc import Callable
from typing import IO, Any

import imagecodecs
import numpy as np
from PIL.Jpeg2KImagePlugin import Jpeg2KImageFile
from pydicom import Dataset, uid
from pydicom.encaps import get_frame
from pydicom.pixels.decoders.base import get_decoder
from pydicom.pixels.processing import apply_color_lut
from pydicom.pixels.utils import as_pixel_options

from calcmap.core.arrays import Array
from calcmap.core.errors import CalcMapError
from calcmap.core.imaging.dicom.attributes import number, text
from calcmap.core.imaging.dicom.presentation import code_of_zero, grey_scale
from calcmap.core.imaging.mammogram import Frame
from calcmap.core.imaging.raster import grey_frame
from calcmap.core.progress import WORKERS

_END_OF_IMAGE = b"\xff\xd9"
_START_OF_CODESTREAM, _DEPTH_AT = b"\xff\x4f\xff\x51", 42


def _jpeg2000(data: bytes) -> Any:
    return imagecodecs.jpeg2k_decode(data, numthreads=WORKERS)


# imagecodecs is several times faster than pydicom's plug-ins, and also reads 12-bit JPEG.
_CODECS: dict[str, Callable[[bytes], Any]] = {
    **dict.fromkeys(uid.JPEGTransferSyntaxes, lambda data: imagecodecs.jpeg_decode(data)),
    **dict.fromkeys(uid.JPEGLSTransferSyntaxes, lambda data: imagecodecs.jpegls_decode(data)),
    **dict.fromkeys(uid.JPEG2000TransferSyntaxes, _jpeg2000),
}


def check_supported(syntax: uid.UID) -> None:
    if syntax not in (*_CODECS, uid.RLELossless, *uid.UncompressedTransferSyntaxes):
        raise CalcMapError(f"CalcMap cannot decode its transfer syntax, {syntax.name}")


def decode_frame(file: IO[bytes], header: Dataset, index: int) -> Frame:
    """`file` stands at the first byte of the value of Pixel Data."""
    samples = _samples(file, header, index)
    if samples.shape[:2] != (header.Rows, header.Columns):
        raise CalcMapError("the size of the pixel data differs from the size in the header")
    if text(header, "PhotometricInterpretation") == "PALETTE COLOR":
        samples = apply_color_lut(samples, header)
    if samples.ndim == 3 or samples.itemsize > 2:
        return grey_frame(samples, text(header, "PhotometricInterpretation") == "MONOCHROME1")
    return Frame(_codes(samples, header), grey_scale(header, index))


def decode_rough(file: Any, header: Dataset, step: int) -> Frame | None:
    """A JPEG 2000 at a half or a quarter of its size, for a fraction of the time. None for anything else."""
    one_plane = number(header, "SamplesPerPixel", 1) == number(header, "NumberOfFrames", 1) == 1
    is_jpeg2000 = header.file_meta.TransferSyntaxUID in (uid.JPEG2000Lossless, uid.JPEG2000)
    if not (is_jpeg2000 and one_plane) or code_of_zero(header):
        return None
    data = get_frame(file, 0, number_of_frames=1)
    stream = data[data.index(_START_OF_CODESTREAM) :]
    if not 8 < (bits := stream[_DEPTH_AT] + 1) <= 16 or _END_OF_IMAGE not in stream[-16:]:
        return None
    image: Any = Jpeg2KImageFile(io.BytesIO(stream))
    if image.size != (header.Columns, header.Rows):  # only the header's size was held to the limit on pixels
        return None
    image.reduce = step.bit_length() - 1
    image.load()
    return Frame(np.asarray(image) >> (16 - bits), grey_scale(header, 0))  # Pillow has stretched it to 16 bits


def _samples(file: Any, header: Dataset, index: int) -> Array:
    syntax = header.file_meta.TransferSyntaxUID
    frames = int(number(header, "NumberOfFrames", 1)) or 1
    grey = number(header, "SamplesPerPixel", 1) == 1
    if syntax in _CODECS:
        data = get_frame(file, index, number_of_frames=frames)
        # JPEG decoders fill a cut stream with grey instead of failing.
        if _END_OF_IMAGE not in data.rstrip(b"\0\xff")[-16:]:
            raise CalcMapError("the pixel data is truncated")
        return np.asarray(_CODECS[syntax](data))
    if syntax == uid.RLELossless and grey:
        dtype = np.dtype(f"<u{header.BitsAllocated // 8}")
        decoded = imagecodecs.dicomrle_decode(get_frame(file, index, number_of_frames=frames), dtype)
        return np.frombuffer(decoded, dtype).reshape(header.Rows, header.Columns)
    assumed = {"samples_per_pixel": 1, "photometric_interpretation": "MONOCHROME2", "pixel_representation": 0}
    options: dict[str, Any] = {**assumed, "correct_unused_bits": False}
    options |= as_pixel_options(header, number_of_frames=frames, pixel_keyword="PixelData")
    return np.asarray(get_decoder(syntax).as_array(file, index=index, **options)[0])


def _codes(samples: Array, header: Dataset) -> Array:
    """Unsigned codes, without whatever the bits above Bits Stored hold."""
    unused = 16 - int(min(max(number(header, "BitsStored", 16), 1), 8 * samples.itemsize))
    codes = samples.astype(np.uint16, copy=False)
    if zero := code_of_zero(header):
        return np.asarray(((codes << unused).view(np.int16) >> unused).view(np.uint16) ^ np.uint16(zero))
    top = 0xFFFF >> unused
    if codes.max() <= top:
        return codes
    # A lossy codec can overshoot, and masking would turn the brightest specks black.
    return np.asarray(np.minimum(codes, top) if _is_lossy(header) else codes & np.uint16(top))


def _is_lossy(header: Dataset) -> bool:
    lossy = (uid.JPEGBaseline8Bit, uid.JPEGExtended12Bit, uid.JPEGLSNearLossless, uid.JPEG2000, uid.HTJ2K)
    return header.file_meta.TransferSyntaxUID in lossy
