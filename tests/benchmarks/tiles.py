"""Whether a tile shows its calcifications, and nothing else as calcium, beside a plainly shrunk picture."""

import numpy as np
from scipy import ndimage
from skimage.draw import polygon2mask
from skimage.transform import resize

from calcmap.core.imaging.patch import cut_patch
from calcmap.core.imaging.pictures import picture
from calcmap.core.library.tiles import draw_tile, field_of, shrunk_tile, thumbnail, thumbnail_pixels
from support.data import marked_rows

SIDE = 96
STANDS_OUT = 50  # greys above the median of the whole tile, and above the darkest quarter of the pixels round it


def as_stored(patch, cluster):
    return shrunk_tile(thumbnail_pixels(thumbnail(patch, cluster)), SIDE)


def plainly_shrunk(patch, cluster):
    field, spacing, fine = field_of(patch, cluster), patch.spacing, (np.arange(4 * SIDE) + 0.5) / (4 * SIDE)
    y, x = (field.top + fine * field.side) / spacing.y, (field.left + fine * field.side) / spacing.x
    places = np.meshgrid(y - patch.box.y0, x - patch.box.x0, indexing="ij")
    return resize(ndimage.map_coordinates(picture(patch, cluster.box), places, float, 1, "reflect"), (SIDE, SIDE))


def judged(tile, patch, cluster):
    """How many marked calcifications stand out, how many there are, and how many other spots stand out."""
    field, tile = field_of(patch, cluster), tile.astype(float)
    scale, corner = np.array([patch.spacing.x, patch.spacing.y]), np.array([field.left, field.top])
    bright = tile >= STANDS_OUT + np.maximum(np.median(tile), ndimage.percentile_filter(tile, 25, size=15))
    marked, seen = np.zeros(tile.shape, bool), 0
    for calcification in cluster.calcifications:
        points = np.array([(calcification.x, calcification.y), *calcification.outline])
        centre, *outline = ((points * scale - corner) * SIDE / field.side - 0.5)[:, ::-1]
        own = polygon2mask(tile.shape, np.array(outline))
        own[tuple(np.rint([centre, *outline]).astype(int).T)] = True
        own = ndimage.binary_dilation(own)
        marked |= own
        seen += bright[own].any()
    spots, count = ndimage.label(bright, np.ones((3, 3)))
    return seen, len(cluster.calcifications), count - len(set(spots[marked].tolist()) - {0})


def figures(rows, draw):
    """The share of marked calcifications that stand out, and other spots that do for each tile."""
    patches = [(cut_patch(image, cluster.box), cluster) for _, image, cluster in rows]
    seen, marked, others = np.sum([judged(draw(*each), *each) for each in patches], axis=0)
    return seen / marked, others / len(rows)


def main():
    ways = {"stored tile": as_stored, "drawn anew": lambda *each: draw_tile(*each, SIDE), "plain": plainly_shrunk}
    for name in ("cbis-crops", "cbis-native", "inbreast"):
        rows = marked_rows(name)
        for way, draw in ways.items():
            print("{}, {}: {:.1%} stand out, and {:.2f} other spots a tile".format(name, way, *figures(rows, draw)))


if __name__ == "__main__":
    main()
