"""Names, burned into images."""

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from calcmap.core.api import Box


def written(pixels, at, text="LOVELACE 774411", size=18, ink=4095, turns=0, mirrored=False, slant=0):
    """The pixels with the text on them, and its box."""
    page = Image.new("L", (40 * size, 3 * size))
    ImageDraw.Draw(page).text((size, size), text, 255, ImageFont.load_default(size))
    letters = np.rot90(np.array(page.rotate(slant, Image.Resampling.BICUBIC, expand=True)), turns)
    x, y, width, height = cv2.boundingRect(np.ascontiguousarray(letters))
    cover = letters[y : y + height, x : x + width][:, :: -1 if mirrored else 1] / 255
    box, result = Box(*at, at[0] + width - 1, at[1] + height - 1), pixels.copy()
    result[box.slices] = pixels[box.slices] * (1 - cover) + ink * cover
    return result, box
