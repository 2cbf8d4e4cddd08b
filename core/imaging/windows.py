"""Windows chosen from the pixels, for files that bring none and as presets beside a file's own."""

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.imaging.greyscale import GreyScale, Voi
from calcmap.core.opencv.filters import otsu_threshold

_SAMPLE_SIDE = 250


def automatic_windows(pixels: Array, grey: GreyScale) -> tuple[Voi, ...]:
    """A window over the whole breast, one for dense tissue and one for fat. Air is left out."""
    step = max(1, max(pixels.shape) // _SAMPLE_SIDE)
    codes = pixels[::step, ::step].ravel()
    if not (air := grey.is_air(codes)).all():
        codes = codes[~air]
    sign = -1 if grey.inverted else 1
    density = sign * grey.values[codes]
    tissue = _above_background(density)

    def window(name: str, sample: Array, low: float, high: float) -> Voi:
        return Voi.between(name, *sorted(sign * np.percentile(sample, [low, high])))

    # The top is never cut: the brightest pixels are the calcifications, and a sample would miss them.
    extremes = np.array([pixels.min(), pixels.max()])
    top = (sign * grey.values[extremes[~grey.is_air(extremes)]]).max(initial=density.max())
    return (
        window("Automatic", np.append(tissue if grey.raw else density, top), 0.1, 100),
        window("Dense tissue", tissue, 45, 99.99),
        window("Fat and skin", tissue, 0.1, 85),
    )


def _above_background(density: Array) -> Array:
    """The values above Otsu's threshold: the breast, where the air has no padding value."""
    eight_bit = ((density - density.min()) * (255 / max(np.ptp(density), 1e-30))).astype(np.uint8)
    tissue = density[eight_bit > otsu_threshold(eight_bit) * 0.6]
    return tissue if tissue.size else density
