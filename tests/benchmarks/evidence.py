"""How often a box gets a figure: on lesions, and on normal tissue, air, noise and photographs."""

import tempfile
from pathlib import Path

import cv2
import numpy as np
import skimage.data
from sklearn.datasets import load_sample_images

from calcmap.core.api import (
    Box,
    Library,
    Options,
    Query,
    Spacing,
    from_array,
    import_table,
    mark_region,
    open_image,
    search,
)
from calcmap.core.imaging.breast import breast_mask
from calcmap.core.lexicon import Acquisition
from support.data import DATA, marked_rows

PHOTOGRAPHS = ("astronaut", "brick", "camera", "chelsea", "clock", "coffee", "coins", "grass", "gravel", "moon", "page")


def random_boxes(image, count, rng, within=None):
    """With sides of 5 to 35 mm, and wholly inside a mask of any size."""
    if within is not None:
        within = cv2.resize(within.astype(np.uint8), (image.columns, image.rows), interpolation=cv2.INTER_NEAREST)
    for _ in range(200 * count):
        sides = np.exp(rng.uniform(np.log(6), np.log(28))) * rng.uniform(0.8, 1.25, 2) / image.spacing.x
        width, height = np.minimum(sides, (image.columns - 2, image.rows - 2)).astype(int).tolist()
        x, y = int(rng.integers(image.columns - width)), int(rng.integers(image.rows - height))
        box = Box(x, y, x + width, y + height)
        if within is None or within[box.slices].all():
            yield image, box
            if not (count := count - 1):
                return


def boxes_without_a_lesion(each, seed):
    """By kind: `each` boxes on every image of it."""
    rng, spacing = np.random.default_rng(seed), Spacing(0.1, 0.1)
    normal = [open_image(path, 0.1138) for path in sorted((DATA / "inbreast" / "normal").glob("*.png"))]
    films = [open_image(path, 0.1) for path in sorted((DATA / "ddsm-films").glob("*.jpg"))[:4]]
    grains = [cv2.GaussianBlur(rng.standard_normal((500, 500)), (0, 0), sigma) for sigma in (0.1, 0.5, 1, 1.5, 2)]
    noise = [np.clip(128 + 35 * grain / grain.std(), 0, 255) for grain in grains] + [rng.integers(256, size=(500, 500))]
    photographs = [getattr(skimage.data, name)() for name in PHOTOGRAPHS] + load_sample_images().images
    greys = [each.mean(axis=2) if each.ndim == 3 else each for each in photographs]  # in colour they are refused

    def breast(image):
        return breast_mask(image.frame(), image.spacing)

    def pictures(arrays):
        return [(from_array(array.astype(np.uint8), "picture", spacing), None) for array in arrays]

    images = {
        "normal tissue": [(image, breast(image)) for image in normal],
        "air": [(image, ~breast(image)) for image in films],
        "noise": pictures(noise),
        "photographs": pictures(greys),
    }
    return {
        kind: [found for image, within in masked for found in random_boxes(image, each, rng, within)]
        for kind, masked in images.items()
    }


def gets_a_figure(library, image, cluster, patient="nobody"):
    """As film, so that the kind of image is never the reason."""
    query = Query.of([(image, cluster)], patient, Acquisition.FILM)
    return search(query, library, Options(top=10), draw_map=False).malignancy is not None


def main():
    with tempfile.TemporaryDirectory() as folder:
        import_table(DATA / "cbis-crops" / "cases.csv", folder)
        figures(Library(Path(folder)))


def figures(library):
    for kind, boxes in boxes_without_a_lesion(each=15, seed=1).items():
        count = sum(gets_a_figure(library, image, mark_region(image, box)) for image, box in boxes)
        print(f"A figure for {count} of {len(boxes)} boxes on {kind}")
    for name in ("cbis-crops", "cbis-native", "inbreast"):
        rows = marked_rows(name)
        count = sum(gets_a_figure(library, image, cluster, row.text("patient_id")) for row, image, cluster in rows)
        print(f"A figure for {count} of {len(rows)} lesions of {name}")


if __name__ == "__main__":
    main()
