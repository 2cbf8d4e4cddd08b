"""The same jobs, written plainly on the usual libraries."""

import numpy as np
import pydicom
import pyqtgraph as pg
from pydicom.pixels import apply_voi_lut
from scipy import ndimage
from skimage import feature, filters, measure, morphology, transform
from sklearn.manifold import smacof
from sklearn.svm import SVR


def image_view(size):
    """It shows the nearest pixel, until it is given the hint SmoothPixmapTransform."""
    view = pg.GraphicsLayoutWidget()
    box, item = view.addViewBox(lockAspect=True), pg.ImageItem(axisOrder="row-major", autoDownsample=True)
    box.addItem(item)
    view.resize(*size)
    view.show()
    return view, box, item


def first_picture(path, view, item):
    dataset = pydicom.dcmread(path)
    item.setImage(apply_voi_lut(dataset.pixel_array, dataset))
    view.grab()


def blobs(pixels):
    return feature.blob_dog(pixels / pixels.max(), min_sigma=1, max_sigma=5, threshold=0.01)


def trained_svr(rng):
    """As in the paper: 600 pairs in both orders, on 12 features."""
    u, v = rng.random((2, 600, 12))
    scores = 10 - 3 * np.abs(u - v).sum(axis=1) / 2 + rng.normal(0, 1.5, 600)
    return SVR(gamma=0.5, C=100, epsilon=1).fit(np.vstack([np.hstack([u, v]), np.hstack([v, u])]), np.tile(scores, 2))


def search(crop, svr, library, visterm_models):
    """Both papers, from a box of pixels to a map and term scores."""
    band = filters.difference_of_gaussians(crop / crop.max(), 1, 4)
    marked = band > 3 * band.std()
    specks = measure.regionprops(measure.label(marked), band)
    region = measure.regionprops(morphology.closing(marked, morphology.disk(12)).astype(int))[0]
    areas = [speck.area * speck.intensity_mean for speck in specks]
    query = np.tanh(
        [
            len(specks),
            region.area,
            region.perimeter,
            region.eccentricity,
            region.solidity,
            *region.moments_hu[:4],
            np.mean(areas),
            np.std(areas),
            max(areas),
        ]
    )
    best = library[np.argsort(-svr.predict(np.hstack([np.tile(query, (len(library), 1)), library])))[:30]]
    shown = np.vstack([query, best])
    mutual = svr.predict(np.hstack([shown.repeat(31, axis=0), np.tile(shown, (31, 1))])).reshape(31, 31)
    places = smacof(np.abs(20 - mutual - mutual.T) * (1 - np.eye(31)), n_init=1, random_state=0)[0]
    square = transform.resize(crop, (256, 256))
    textures = [
        np.hypot(*filters.gabor(square, frequency, angle))
        for frequency in (0.25, 0.125, 0.0625)
        for angle in np.arange(4) * np.pi / 4
    ]
    textures += [ndimage.uniform_filter(square, 2**k) for k in range(1, 6)]
    visterms = np.argsort([texture.mean() for texture in textures])
    return places, np.log(visterm_models[:, visterms]).sum(axis=1)
