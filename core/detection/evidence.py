"""Whether a marked region holds a cluster at all, or only what the detector finds in any tissue, noise or picture."""

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.detection.bands import Bands
from calcmap.core.imaging.geometry import Box, Point
from calcmap.core.imaging.mammogram import Mammogram
from calcmap.core.imaging.patch import GRID_MM, Grid, blur, cut_patch
from calcmap.core.marks.model import Calcification, Cluster

# Evidence is the detector's log-odds, with a bonus for each speck, added up within about this distance.
# False specks are weak and lie far apart.
_REACH_MM, _BONUS = 5.0, 1.5
# A larger region gives chance more room: the evidence that is needed, by the area of its box in mm².
_AREAS, _NEEDED = (20, 50, 100, 200, 400), (2.8, 3.5, 4.1, 4.8, 5.5)
_BEYOND_DOUBT = 4  # times that
_STRONGEST = 500
_SURROUNDINGS_MM, _HALO_MM = 17.0, 0.5
# In tissue only calcium is sharp, and the rest of the finest detail is grain. The darkest twentieth of grain is
# 2.44 times its median size. The edges in a photograph have dark sides that go deeper.
_DEEPEST_GRAIN = 2.8


def holds_a_cluster(image: Mammogram, cluster: Cluster) -> bool:
    """What a person or a file has marked is taken at its word. Detections must be sure enough, and lie in tissue."""
    if not (marked := cluster.calcifications):
        return False
    if cluster.sensitivity is None or any(c.by_hand for c in marked):
        return True
    spacing, box = image.known_spacing(), cluster.box
    strongest = sorted(marked, key=lambda c: -c.score)[:_STRONGEST]
    places = np.array([complex(c.x * spacing.x, c.y * spacing.y) for c in strongest])
    nearness = np.exp(-0.5 * (np.abs(places[:, None] - places) / _REACH_MM) ** 2)
    evidence = nearness @ [c.score + _BONUS if c.score > 0 else 0 for c in strongest]
    surplus = evidence.max() / np.interp(box.width * spacing.x * box.height * spacing.y, _AREAS, _NEEDED)
    if surplus < 1:
        return False
    if surplus > _BEYOND_DOUBT and image.side:  # the usual case, which need not wait for a look at the tissue
        return True
    # A wide lesion may have its strongest place at the skin or at the film's edge, so its middle is tried too.
    heart, middle = places[evidence.argmax()], complex(np.median(places.real), np.median(places.imag))
    tried = [heart, middle] if abs(middle - heart) > _SURROUNDINGS_MM else [heart]
    return any(_lies_in_tissue(image, cluster, (at.real / spacing.x, at.imag / spacing.y)) for at in tried)


def _lies_in_tissue(image: Mammogram, cluster: Cluster, point: Point) -> bool:
    grid = cut_patch(image, Box.between(*point, *point), cluster.frame, _SURROUNDINGS_MM).grid()
    bands, between = Bands(grid.values), _between_calcifications(grid, cluster.calcifications)
    if np.count_nonzero(between) < 100:  # all of it is calcium
        return True
    # An image that names its breast is no photograph, however hard its maker has sharpened it.
    return not (_is_noise(bands, between) or (not image.side and _has_sharp_edges(bands, between)))


def _between_calcifications(grid: Grid, marked: tuple[Calcification, ...]) -> Array:
    """(rows, columns): the breast, less the marks and the dark halo that a filter leaves round them."""
    free = np.ones(grid.values.shape, bool) & grid.tissue
    for calcification in marked:
        outline, halo = grid.from_image(np.array(calcification.outline)), _HALO_MM / GRID_MM
        (x0, y0), (x1, y1) = np.maximum([outline.min(axis=0) - halo, outline.max(axis=0) + halo], 0).astype(int)
        free[y0:y1, x0:x1] = False
    return free


def _is_noise(bands: Bands, where: Array) -> bool:
    """Tissue varies more over millimetres than from speck to speck. In noise it is the other way round."""
    smooth = blur(bands.values, 0.6)
    relief, detail = (np.abs(band[where][::3]) for band in (smooth - blur(smooth, 1.9), bands.medium - bands.broad))
    return bool(np.median(relief) <= np.median(detail))


def _has_sharp_edges(bands: Bands, where: Array) -> bool:
    """Grain depends on exposure, so each quarter of the brightness range is judged apart."""
    grain, brightness = (band[where][::3] for band in (bands.fine - bands.medium, blur(bands.broad, 2)))
    quarters = np.array_split(grain[np.argsort(brightness)], 4)
    depths = [-np.percentile(part, 5) / (np.median(np.abs(part)) + 1e-6) for part in quarters]
    return bool(np.median(depths) > _DEEPEST_GRAIN)
