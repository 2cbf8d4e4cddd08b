"""Each job that OpenCV or our own code does, beside its equal in the packages whose job it would otherwise be.

The tests check that both give the same result, and the benchmark that ours is at least twice as fast.
Inputs have the size that they have in use.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.spatial import ConvexHull
from scipy.spatial.distance import pdist
from skimage import draw, filters, measure, morphology, transform
from sklearn import cluster, decomposition, linear_model, manifold, metrics

from calcmap.core.annotation.malignancy import logistic_fit
from calcmap.core.annotation.tuned import average_precisions
from calcmap.core.evaluation.bootstrap import Bootstrap
from calcmap.core.layout.mds import classical_mds, distances_between, smacof, stress
from calcmap.core.learning import kernels
from calcmap.core.opencv import filters as cv_filters
from calcmap.core.opencv import morphology as cv_morphology
from calcmap.core.opencv import polygons
from calcmap.core.opencv.morphology import Accuracy, Vertices
from calcmap.core.opencv.resampling import Edge, Interpolation, resized, warped
from calcmap.core.search.atlas import patches


def _as_it_is(result):
    return result


@dataclass(frozen=True)
class Equal:
    name: str  # the function's own, then any variant after a comma
    ours: Callable
    theirs: Callable
    within: float = 0  # the largest difference that is allowed
    compared: Callable = _as_it_is  # what is compared of each result; it is not timed
    late_import: str = ""  # what a search, or the opening of an image, would first have to import for theirs


def _tissue(side, sigma=2.0, seed=0):
    values = ndimage.gaussian_filter(np.random.default_rng(seed).standard_normal((side, side)), sigma)
    return (values / values.std()).astype(np.float32)


def _inner(image):
    return image[12:-12, 12:-12]


def filter_equals():
    grid, other = _tissue(512), _tissue(512, seed=1)
    small, kernel = grid[:128, :128].copy(), _tissue(7, 0.5)
    codes, before = ((30_000 + 5_000 * each).astype(np.uint16) for each in (grid, other))
    eight_bit, table = (codes >> 8).astype(np.uint8), (np.arange(2**16) % 251).astype(np.uint8)
    colours, sample = np.dstack([eight_bit, eight_bit.T, eight_bit[::-1]]), eight_bit[:250, :200].ravel()
    values, background = codes.astype(np.float32), before.astype(np.float32)
    f = cv_filters
    return [
        Equal(
            "gaussian_blur",
            lambda: f.gaussian_blur(grid, 2, 1),
            lambda: filters.gaussian(grid, (1, 2), mode="mirror"),
            1e-4,
        ),
        Equal(
            "short_gaussian_blur",
            lambda: f.short_gaussian_blur(grid, 2),
            lambda: filters.gaussian(grid, 2, mode="reflect", truncate=3),
            1e-4,
        ),
        Equal("box_blur", lambda: f.box_blur(grid, 5), lambda: ndimage.uniform_filter(grid, 5, mode="mirror"), 1e-4),
        Equal("median_blur", lambda: f.median_blur(small), lambda: filters.median(small, np.ones((3, 3)))),
        Equal(
            "correlated",
            lambda: f.correlated(small, kernel),
            lambda: ndimage.correlate(small, kernel, mode="mirror"),
            1e-4,
        ),
        Equal(
            "gradients",
            lambda: f.gradients(grid),
            lambda: [ndimage.sobel(grid, axis, mode="mirror") for axis in (1, 0)],
            1e-4,
        ),
        Equal("magnitude", lambda: f.magnitude(grid, other), lambda: np.sqrt(grid * grid + other * other), 1e-5),
        Equal(
            "rises",
            lambda: f.rises(before, codes, 20_000),
            lambda: np.argwhere(np.maximum(codes, before) - before > 20_000)[:, ::-1],
        ),
        Equal(
            "otsu_threshold",
            lambda: f.otsu_threshold(sample),
            lambda: filters.threshold_otsu(sample),
        ),
        Equal(
            "to_eight_bits",
            lambda: f.to_eight_bits(codes, 0.01, -170),
            lambda: np.clip(np.rint(codes * np.float32(0.01) - 170), 0, 255).astype(np.uint8),
            1,
        ),
        Equal(
            "sharpened",
            lambda: f.sharpened(values, background, 2.5),
            lambda: np.clip(np.rint(3.5 * values - 2.5 * background), 0, 0xFFFF).astype(np.uint16),
            1,
        ),
        Equal("luminance", lambda: f.luminance(colours), lambda: colours @ np.float32([0.299, 0.587, 0.114]), 0.6),
        Equal("looked_up", lambda: f.looked_up(table, codes), lambda: np.take(table, codes, mode="wrap")),
    ]


def resampling_equals():
    grid, to_source = _tissue(400, 4), np.array([[0.8, 0.1, 3.3], [-0.1, 0.7, -5.2]])
    half = grid[:200, :200].copy()
    # The cubics differ a little: OpenCV's is a convolution, and SciPy's a spline.
    enlarging = {Interpolation.NEAREST: (0, 0), Interpolation.LINEAR: (1, 1e-4), Interpolation.CUBIC: (3, 0.1)}
    warping = (Interpolation.LINEAR, 1, Edge.REPEATED, "nearest"), (Interpolation.CUBIC, 3, Edge.MIRRORED, "reflect")
    return [
        Equal(
            "resized, area",
            lambda: resized(grid, (100, 200), Interpolation.AREA),
            lambda: transform.downscale_local_mean(grid, (2, 4)),
            1e-5,
        ),
        *(
            Equal(
                f"resized, {way.name.lower()}",
                lambda way=way: resized(half, (400, 600), way),
                lambda order=order: transform.resize(half, (600, 400), order, mode="edge", clip=False),
                within,
            )
            for way, (order, within) in enlarging.items()
        ),
        *(
            Equal(
                f"warped, {way.name.lower()}",
                lambda way=way, edge=edge: warped(grid, to_source, (400, 300), way, edge),
                lambda order=order, mode=mode: ndimage.affine_transform(
                    grid, to_source[::-1, 1::-1], to_source[::-1, 2], (300, 400), order=order, mode=mode
                ),
                0.1,  # half a pixel’s shift would make it over 0.3
            )
            for way, order, edge, mode in warping
        ),
    ]


def _by_first_pixel(labels):
    """Each pixel's piece, named by where it begins, whatever its number."""
    _, first, numbers = np.unique(labels, return_index=True, return_inverse=True)
    return first[numbers.ravel()]


def _traced_boxes(contours):
    """Scikit-image traces half a pixel outside the middles of the outer pixels."""
    return sorted((*np.ceil(each.min(axis=0)), *np.floor(each.max(axis=0))) for each in contours)


def morphology_equals():
    grid = _tissue(512)
    window, mask = grid[:47, :47].copy(), np.pad(grid > 2, 1)
    speck = np.pad(np.ones((5, 7), bool), ((9, 33), (20, 20)))
    breast = np.hypot(*np.ogrid[-600:635, :776]) < 590
    m, disc, square = cv_morphology, cv_morphology.disc, cv_morphology.square

    def measured():
        pieces = measure.regionprops(measure.label(mask))
        return [
            (left, top, right - left, bottom - top, p.area) for p in pieces for top, left, bottom, right in [p.bbox]
        ]

    def box():
        rows, columns = ndimage.find_objects(speck.view(np.uint8))[0]
        return columns.start, rows.start, columns.stop - columns.start, rows.stop - rows.start

    return [
        Equal("disc", lambda: disc.__wrapped__(21), lambda: morphology.disk(10, strict_radius=False), 0.06, np.mean),
        Equal("dilated", lambda: m.dilated(grid, square(3)), lambda: morphology.dilation(grid, square(3))),
        Equal(
            "eroded",
            lambda: m.eroded(~mask, square(5), from_edges=True),
            lambda: morphology.erosion(~mask, square(5), mode="constant"),
        ),
        Equal(
            "opened", lambda: m.opened(window, disc(21)), lambda: morphology.opening(window, disc(21), mode="ignore")
        ),
        Equal("closed", lambda: m.closed(mask, disc(9)), lambda: morphology.closing(mask, disc(9), mode="ignore")),
        *(
            Equal(
                f"depths, {accuracy.name.lower()}",
                lambda accuracy=accuracy: m.depths(~speck, accuracy),
                lambda: ndimage.distance_transform_edt(~speck),
                within,
                np.log1p,
            )
            for accuracy, within in ((Accuracy.ROUGH, 0.05), (Accuracy.FAIR, 0.02))
        ),
        Equal(
            "depths, exact",
            lambda: m.depths(breast, Accuracy.EXACT),
            lambda: ndimage.distance_transform_edt(breast),
            1e-3,
        ),
        Equal("labelled", lambda: m.labelled(window > 0.5), lambda: measure.label(window > 0.5), 0, _by_first_pixel),
        Equal("components", lambda: m.components(mask)[1][1:], measured, 0, lambda rows: sorted(map(tuple, rows))),
        Equal("bounding_box", lambda: m.bounding_box(speck), box),
        Equal(
            "contours",
            lambda: m.contours(mask, Vertices.ALL),
            lambda: [each[:, ::-1] for each in measure.find_contours(mask, 0.5, fully_connected="high")],
            0,
            _traced_boxes,
        ),
    ]


def _fitted_ellipse(points):
    if hasattr(measure.EllipseModel, "from_estimate"):  # from scikit-image 0.26 on
        model = measure.EllipseModel.from_estimate(points)
        return *model.center, *sorted(2 * np.array(model.axis_lengths))
    (model := measure.EllipseModel()).estimate(points)
    return *model.params[:2], *sorted(2 * np.array(model.params[2:4]))


def _smallest_rectangle(points):
    """One of its sides lies along a side of the hull."""
    hull = points[ConvexHull(points).vertices] @ (1, 1j)
    turned = hull * np.exp(-1j * np.angle(hull - np.roll(hull, 1)))[:, None]
    sides = np.column_stack([np.ptp(turned.real, axis=1), np.ptp(turned.imag, axis=1)])
    return sides[sides.prod(axis=1).argmin()]


def polygon_equals():
    """Scikit-image measures masks, not polygons, so for it a polygon is drawn first."""
    angles, shape = np.linspace(0, 2 * np.pi, 60, endpoint=False), (64, 72)
    oval = (35 + 30j) + (26 * np.cos(angles) + 17j * np.sin(angles)) * np.exp(0.5j)
    oval, lobed = (np.column_stack([z.real, z.imag]) for z in (oval, oval + 2 * np.exp(5j * angles)))
    points = np.random.default_rng(0).uniform(0, 64, (30, 2))
    lines, box = np.rint(points.reshape(-1, 2, 2)).astype(int), polygons.TurnedBox((35, 30), (34, 52), 120)
    p = polygons

    def drawn():
        return draw.polygon2mask(shape, lobed[:, ::-1])

    mask = drawn()

    def region():
        return measure.regionprops(drawn().view(np.uint8))[0]

    def depths():
        along = np.linspace(lobed, np.roll(lobed, 1, axis=0), 10).reshape(-1, 2)
        gaps = np.linalg.norm(points[:, None] - along, axis=2).min(axis=1)
        return np.where(measure.points_in_poly(points, lobed), gaps, -gaps)

    def thick_lines():
        mask = np.zeros(shape, bool)
        for (x0, y0), (x1, y1) in np.minimum(lines, 63):
            mask[draw.line(y0, x0, y1, x1)] = True
        return morphology.dilation(mask, np.ones((3, 3)))

    def softened(mask):
        """Each library has its own rule for the pixels that an edge runs through."""
        return ndimage.uniform_filter(mask.astype(float), 7)

    def spread(outline):
        return *outline.min(axis=0), *outline.max(axis=0), np.ptp(outline @ (0.7, 0.7))

    return [
        Equal("area_of", lambda: p.area_of(lobed), lambda: region().area, 0.01, np.log),
        Equal("perimeter_of", lambda: p.perimeter_of(lobed), lambda: region().perimeter_crofton, 0.03, np.log),
        Equal("centroid", lambda: p.centroid(lobed), lambda: region().centroid[::-1], 0.15),
        Equal(
            "moments",
            lambda: list(map(p.moments(lobed).get, ("m00", "m10", "m01", "m20", "m02"))),
            lambda: measure.moments(drawn(), 2)[[0, 0, 1, 0, 2], [0, 1, 0, 2, 0]],
            0.02,
            np.log,
        ),
        Equal(
            "convex_hull",
            lambda: p.convex_hull(lobed),
            lambda: lobed[ConvexHull(lobed).vertices],
            1e-4,
            lambda hull: np.sort(hull, axis=0),
        ),
        Equal(
            "smallest_rectangle",
            lambda: p.smallest_rectangle(lobed).sides,
            lambda: _smallest_rectangle(lobed),
            1e-3,
            sorted,
        ),
        Equal("fitted_ellipse", lambda: np.ravel(p.fitted_ellipse(oval)[:2]), lambda: _fitted_ellipse(oval), 1e-3),
        Equal(
            "ellipse_outline",
            lambda: p.ellipse_outline(box),
            lambda: np.column_stack(draw.ellipse_perimeter(30, 35, 26, 17, np.radians(120))[::-1]),
            1.5,
            spread,
        ),
        Equal(
            "simplified",
            lambda: p.simplified(lobed, 0.3),
            lambda: measure.approximate_polygon(np.vstack([lobed, lobed[:1]]), 0.3),
            0.6,
            spread,
        ),
        Equal("signed_distances", lambda: p.signed_distances(lobed, points.tolist()), depths, 0.2),
        Equal("polygon_mask", lambda: p.polygon_mask(shape, lobed), drawn, 0.2, softened),
        Equal(
            "hull_mask",
            lambda: p.hull_mask(shape, np.argwhere(mask)[:, ::-1]),
            lambda: morphology.convex_hull_image(mask),
            0.2,
            softened,
        ),
        Equal("line_mask", lambda: p.line_mask(shape, np.minimum(lines, 63)), thick_lines, 0.2, softened),
    ]


def learning_equals(resamples=8):
    """A library of 500 cases, and a map of 30 neighbours. The bootstrap has 500 resamples in use."""
    rng = np.random.default_rng(0)
    cases = rng.standard_normal((500, 256)) / np.arange(1, 257) ** 0.5
    truth, scores = (cases[:, 0] + rng.standard_normal(500) > 0).astype(int), np.round(cases[:, 0], 1)
    terms, term_scores = (cases[:, :14] > 0.2).astype(int), cases[:, :14] + cases[:, 14:28]
    bootstrap = Bootstrap(Bootstrap.over(np.arange(500) // 2).weights[:resamples])
    near, with_constant, importance = cases[:31, :64], np.column_stack([cases, np.ones(500)]), rng.uniform(0.5, 1, 500)
    true, start = distances_between(near), classical_mds(near)
    places = (6 * np.indices((2, 5)).reshape(2, -1).T.repeat(200, axis=0) + rng.random((2_000, 2))).astype(np.float32)

    def resampled(metric, guess):
        return lambda: [metric(truth, guess, sample_weight=weights) for weights in bootstrap.weights]

    def logistic():
        model = linear_model.LogisticRegression(C=2.5, solver="newton-cholesky", tol=1e-8).fit(cases, truth, importance)
        return [*model.coef_[0], *model.intercept_]

    return [
        Equal("Bootstrap.auc", lambda: bootstrap.auc(truth, scores), resampled(metrics.roc_auc_score, scores), 1e-9),
        Equal(
            "Bootstrap.average_precision",
            lambda: bootstrap.average_precision(truth, scores),
            resampled(metrics.average_precision_score, scores),
            1e-9,
        ),
        Equal(
            "Bootstrap.f_measure",
            lambda: bootstrap.f_measure(truth, scores > 0),
            resampled(metrics.f1_score, scores > 0),
            1e-9,
        ),
        Equal(
            "Bootstrap.mean",
            lambda: bootstrap.mean(np.square(scores - truth)),
            resampled(metrics.mean_squared_error, scores),
            1e-9,
        ),
        Equal(
            "average_precisions",
            lambda: average_precisions(terms, term_scores),
            lambda: metrics.average_precision_score(terms, term_scores, average=None),
            1e-9,
        ),
        Equal(
            "logistic_fit",
            lambda: logistic_fit(with_constant, truth, importance, 0.4)[0],
            logistic,
            1e-3,
            late_import="sklearn.linear_model",
        ),
        Equal(
            "ridge",
            lambda: kernels.ridge(cases, term_scores, 0.5)[0],
            lambda: linear_model.ridge_regression(cases, term_scores - term_scores.mean(axis=0), 0.5).T,
            1e-6,
            late_import="sklearn.linear_model",
        ),
        Equal(
            "gaussian_kernel",
            lambda: kernels.gaussian_kernel(cases[:1], cases[:400], 0.1),
            lambda: metrics.pairwise.rbf_kernel(cases[:1], cases[:400], 0.1),
            1e-9,
            late_import="sklearn.metrics",
        ),
        Equal(
            "classical_mds",
            lambda: classical_mds(near),
            lambda: decomposition.PCA(2).fit_transform(near),
            1e-6,
            pdist,
            "sklearn.decomposition",
        ),
        Equal(
            "smacof",
            lambda: smacof(true, 1 - np.eye(31), start),
            lambda: manifold.smacof(true, init=start, n_init=1, max_iter=60, eps=1e-6)[0],
            2e-3,
            lambda drawn: stress(true, distances_between(drawn)),
            "sklearn.manifold",
        ),
        Equal(
            "patches",
            lambda: patches(places, 10)[1],
            lambda: cluster.KMeans(10, n_init=1, random_state=0).fit_predict(places),
            0,
            _by_first_pixel,
            "sklearn.cluster",
        ),
    ]


def opencv_equals():
    return filter_equals() + resampling_equals() + morphology_equals() + polygon_equals()
