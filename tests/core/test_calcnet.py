import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from importlib.resources import files

import cv2
import numpy as np
import pytest
from scipy.spatial.distance import cdist

from calcmap.core.detection.regions import mark_region
from calcmap.core.detection.scene import Scene
from calcmap.core.encoder.calcnet import CalcNet
from calcmap.core.encoder.picture import SIDE, Picture
from calcmap.core.imaging.geometry import Box, Spacing
from calcmap.core.imaging.mammogram import from_array
from calcmap.core.imaging.patch import cut_patch
from calcmap.core.lexicon import TERMS, Axis
from calcmap.core.simulation import simulate_lesion

NET = CalcNet()


def scene_of(view, grown_mm=0):
    spacing = Spacing(view.spacing_mm, view.spacing_mm)
    image = from_array(view.pixels, "simulated", spacing)
    cluster = mark_region(image, Box(*view.box).grown(grown_mm, spacing))
    return Scene.of(cut_patch(image, cluster.box), cluster)


def encoded(scenes):
    return np.array([NET.encode(scene) for scene in scenes])


@pytest.fixture(scope="module")
def lesions():
    return [simulate_lesion(number, seed=3) for number in range(40)]


@pytest.fixture(scope="module")
def scenes(lesions):
    return [scene_of(lesion.views[1]) for lesion in lesions]


@pytest.fixture(scope="module")
def encodings(scenes):
    return encoded(scenes)


def test_the_network_ships_small_and_gives_its_width(encodings):
    assert len((files("calcmap.resources") / "encoder.onnx").read_bytes()) <= 8e6
    assert (encodings.shape, encodings.dtype) == ((40, NET.width), np.float32)


def test_onnx_runtime_loads_only_when_needed():
    code = (
        "import sys; from calcmap.core.encoder.calcnet import CalcNet as N; N().id; print('onnxruntime' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_threads_get_the_same_encodings(scenes, encodings):
    with ThreadPoolExecutor(4) as pool:
        assert np.array_equal(list(pool.map(NET.encode, scenes)), encodings)


def test_a_mirror_or_a_quarter_turn_changes_nothing(scenes, encodings):
    def mirrored(s):
        centres = s.centres * (-1, 1) + (s.values.shape[1] - 1, 0)
        return replace(s, values=s.values[:, ::-1].copy(), inside=s.inside[:, ::-1].copy(), centres=centres)

    def transposed(s):
        return replace(s, values=s.values.T.copy(), inside=s.inside.T.copy(), centres=s.centres[:, ::-1])

    for moved in (map(mirrored, scenes), map(mirrored, map(transposed, scenes))):
        assert np.linalg.norm(encoded(moved) - encodings, axis=1).max() < 0.01 * cdist(encodings, encodings).mean()


def test_neither_the_grey_scale_nor_what_lies_round_the_box_is_read(scenes, encodings):
    changed = [replace(s, values=np.where(s.inside, 3 * s.values + 500, 0)) for s in scenes[:8]]
    assert encoded(changed) == pytest.approx(encodings[:8], abs=1e-3)


def noisier(view):
    return view.pixels + np.random.default_rng(0).normal(0, 40, view.pixels.shape)


def sharpened(view):
    return 2.0 * view.pixels - cv2.GaussianBlur(view.pixels, (0, 0), 2)


def as_jpeg(view):
    jpeg = cv2.imencode(".jpg", (view.pixels // 16).astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, 75])[1]
    return 16.0 * cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE)


@pytest.mark.parametrize(("machine", "grown_mm"), [(noisier, 0), (sharpened, 0), (as_jpeg, 0), (noisier, 1.5)])
def test_a_lesion_is_known_again_through_another_machine_and_box(lesions, encodings, machine, grown_mm):
    views = [lesion.views[1] for lesion in lesions[:20]]
    again = [scene_of(replace(v, pixels=np.clip(machine(v), 1, 4095).astype(np.uint16)), grown_mm) for v in views]
    assert np.mean(cdist(encoded(again), encodings).argmin(axis=1) == np.arange(20)) >= 0.9


def test_a_lesions_other_view_is_among_its_nearest(lesions, encodings):
    distances = cdist(encoded(scene_of(lesion.views[0]) for lesion in lesions), encodings)
    assert np.mean((distances < np.diag(distances)[:, None]).sum(axis=1) < 5) >= 0.8


def test_marks_change_the_encoding(scenes, encodings):
    fewer = replace(scenes[0], centres=scenes[0].centres[1:], confidence=scenes[0].confidence[1:])
    assert 1e-4 < np.linalg.norm(NET.encode(fewer) - encodings[0]) < np.sort(cdist(encodings[:1], encodings)[0])[1]


@pytest.mark.parametrize("axis", Axis)
def test_each_axis_has_probabilities_that_mostly_name_a_simulated_term(lesions, encodings, axis):
    on_axis = np.array([TERMS[term].axis is axis for term in NET.terms])
    scores = NET.term_scores(encodings)[:, on_axis]
    assert scores.sum(axis=1) == pytest.approx(1)
    first, true = np.array(NET.terms)[on_axis][scores.argmax(axis=1)], [getattr(each, axis) for each in lesions]
    assert np.mean([term in terms for term, terms in zip(first, true, strict=True) if terms]) >= 0.7


@pytest.mark.parametrize("shape", [(1, 1), (2, 900), (3, 3), (2500, 1800)])
@pytest.mark.parametrize("noise", [0, 50])
def test_any_region_has_a_finite_encoding(shape, noise):
    values = np.random.default_rng(0).normal(900, noise, shape).astype(np.float32)
    assert np.isfinite(NET.encode(Scene(values, np.ones(shape, bool), np.zeros((1, 2)), [], np.ones(1)))).all()


def test_the_picture_keeps_proportions_and_puts_a_speck_and_its_mark_in_place():
    values = np.random.default_rng(0).normal(900, 5, (200, 400)).astype(np.float32)
    values[50:54, 300:304] += 200
    picture = Picture.of(Scene(values, np.ones(values.shape, bool), np.array([[301.5, 51.5]]), [], np.ones(1)))
    assert picture.pixel_mm == pytest.approx(28 / SIDE)
    assert cv2.boundingRect((picture.planes[2] > 0).view(np.uint8)) == (0, 32, 128, 64)
    assert [np.unravel_index(plane.argmax(), plane.shape) for plane in picture.planes] == [(48, 96)] * 3
