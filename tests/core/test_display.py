"""The grey scale, against highdicom, DCMTK and the formulas of DICOM PS3.3 C.11."""

import shutil
import subprocess

import cv2
import highdicom
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from calcmap.core.api import Box, Spacing, mark_region, open_image
from calcmap.core.imaging.greyscale import Voi, VoiFunction
from calcmap.core.imaging.hanging import Turn
from calcmap.core.imaging.pyramid import Pyramid
from support.data import DATA, needs_data
from support.images import dicom, item, save_dicom, speckled

RAMP = np.arange(4096, dtype=np.uint16).reshape(64, 64)
TABLE = item(LUTDescriptor=[1024, 1000, 12], LUTExplanation="SOFT")
TABLE.add_new("LUTData", "OW", (np.linspace(0, 1, 1024) ** 2 * 4095).astype("<u2").tobytes())


def shown(tmp_path, pixels=RAMP, **attributes):
    return open_image(save_dicom(tmp_path / "image", pixels, **attributes)).frame()


@pytest.mark.parametrize("function", list(VoiFunction))
@pytest.mark.parametrize(("photometric", "shape"), [("MONOCHROME2", "IDENTITY"), ("MONOCHROME1", "INVERSE")])
def test_rescale_then_window_then_polarity_as_highdicom(tmp_path, function, photometric, shape):
    attributes = {
        "RescaleSlope": 1,
        "RescaleIntercept": -500,
        "WindowCenter": 2000,
        "WindowWidth": 2500,
        "VOILUTFunction": function.value,
        "PhotometricInterpretation": photometric,
        "PresentationLUTShape": shape,
    }
    oracle = highdicom.Image.from_dataset(dicom(RAMP, **attributes)).get_frame(1, apply_voi_transform=True)
    assert np.abs(shown(tmp_path, **attributes).render() - oracle * 255).max() <= 0.501


def test_a_slope_is_applied_before_the_linear_window_of_the_standard(tmp_path):
    frame = shown(tmp_path, RescaleSlope=2, RescaleIntercept=-500, WindowCenter=3000, WindowWidth=2500)
    expected = np.clip((2.0 * RAMP - 500 - (3000 - 0.5)) / (2500 - 1) + 0.5, 0, 1) * 255
    assert np.abs(frame.render() - expected).max() <= 0.501


def test_monochrome1_alone_inverts_about_the_window_and_not_the_brightest_pixel(tmp_path):
    window = {"WindowCenter": 2048, "WindowWidth": 4096}
    dim = RAMP // 4
    inverted = shown(tmp_path, dim, PhotometricInterpretation="MONOCHROME1", **window).render()
    assert np.abs(inverted - (255 - dim / 4095 * 255)).max() <= 0.501


def test_a_table_comes_before_a_window_and_is_never_combined_with_it(tmp_path):
    frame = shown(
        tmp_path,
        VOILUTSequence=[TABLE],
        WindowCenter=[100, 200],
        WindowWidth=[50, 60],
        WindowCenterWidthExplanation=["A", "B"],
    )
    expected = np.clip((RAMP - 1000.0) / 1023, 0, 1) ** 2 * 255
    assert np.abs(frame.render() - expected).max() < 0.6
    assert [window.name for window in frame.windows[:4]] == ["Soft (table)", "A", "B", "Automatic"]


def test_windowing_stretches_a_table_and_keeps_a_sigmoid_a_sigmoid(tmp_path):
    table = shown(tmp_path, VOILUTSequence=[TABLE]).first_window
    assert table.dragged(0, 2).apply(np.array([1511.5 + 511.5])) == pytest.approx(0.75**2, abs=1e-3)
    sigmoid = Voi("", 1000, 400, VoiFunction.SIGMOID).dragged(0.5, 2)
    assert sigmoid.apply(np.array([1400.0])) == pytest.approx(1 / (1 + np.exp(-4 * (1400 - 1200) / 800)))


@given(centre=st.floats(-500, 5000), width=st.floats(1, 9000), invert=st.booleans())
def test_padding_is_black_under_any_window(centre, width, invert):
    from calcmap.core.imaging.dicom.presentation import grey_scale

    dataset = dicom(RAMP, PhotometricInterpretation="MONOCHROME1")
    dataset.add_new("PixelPaddingValue", "US", 40)
    dataset.add_new("PixelPaddingRangeLimit", "US", 10)
    assert not grey_scale(dataset, 0).display_table(Voi("", centre, width), invert)[10:41].any()


def test_padding_is_left_out_of_the_automatic_window(tmp_path):
    pixels = np.where(RAMP < 2000, 4095, RAMP // 4 + 1000).astype(np.uint16)
    window = shown(tmp_path, pixels, PixelPaddingValue=4095).first_window
    assert (window.centre - window.width / 2, window.centre + window.width / 2) == pytest.approx((1500, 2023), abs=2)


@pytest.mark.parametrize(
    ("attributes", "expected"),
    [
        ({"ImagerPixelSpacing": [0.1, 0.05]}, (0.05, 0.1)),
        ({"ImagerPixelSpacing": [0.09, 0.09], "EstimatedRadiographicMagnificationFactor": 1.8}, (0.05, 0.05)),
        (
            {
                "ImagerPixelSpacing": [0.09, 0.09],
                "PixelSpacing": [0.09, 0.09],
                "EstimatedRadiographicMagnificationFactor": 1.8,
            },
            (0.05, 0.05),
        ),
        (
            {
                "ImagerPixelSpacing": [0.09, 0.09],
                "PixelSpacing": [0.06, 0.06],
                "EstimatedRadiographicMagnificationFactor": 1.5,
            },
            (0.06, 0.06),
        ),
        ({"ImagerPixelSpacing": [0, 0]}, None),
    ],
)
def test_spacing(tmp_path, attributes, expected):
    spacing = open_image(save_dicom(tmp_path / "image", RAMP, **attributes)).spacing
    assert (spacing and (spacing.x, spacing.y)) == (expected and pytest.approx(expected))


def test_raw_data_is_made_readable_and_says_what_it_is(tmp_path):
    thickness = np.linspace(0, 1, 4096).reshape(64, 64)
    dose = np.where(thickness < 0.3, 4095, 400 * np.exp(-2 * thickness)).astype(np.uint16)
    raw = {
        "PresentationIntentType": "FOR PROCESSING",
        "PixelIntensityRelationship": "LIN",
        "PixelIntensityRelationshipSign": 1,
    }
    image = open_image(save_dicom(tmp_path / "raw", dose, PhotometricInterpretation="MONOCHROME1", **raw))
    greys = image.frame().render()
    assert image.for_processing and not greys[thickness < 0.3].any()
    assert np.corrcoef(greys[thickness > 0.3], thickness[thickness > 0.3])[0, 1] > 0.999
    assert np.ptp(greys[thickness > 0.3]) > 240


def test_tomosynthesis_takes_its_facts_from_functional_groups_and_decodes_one_frame(tmp_path):
    shared = item(
        PixelMeasuresSequence=[item(PixelSpacing=[0.11, 0.12])], FrameAnatomySequence=[item(FrameLaterality="R")]
    )
    own = [item(FrameVOILUTSequence=[item(WindowCenter=500 * n + 500, WindowWidth=1000)]) for n in range(5)]
    stack = np.stack([RAMP // (n + 1) for n in range(5)])
    path = save_dicom(
        tmp_path / "tomo",
        stack,
        SOPClassUID="1.2.840.10008.5.1.4.1.1.13.1.3",
        ImagerPixelSpacing=None,
        SharedFunctionalGroupsSequence=[shared],
        PerFrameFunctionalGroupsSequence=own,
    )
    path.write_bytes(path.read_bytes()[:-100])  # the last frame is cut, and the others must not mind
    image = open_image(path)
    assert (image.label, image.spacing, image.frames.count) == ("R tomosynthesis", Spacing(0.12, 0.11), 5)
    assert image.frame(3).first_window.centre == 2000
    assert np.array_equal(image.frame(3).pixels, stack[3])


def test_zoomed_out_views_are_filtered_and_one_to_one_is_exact():
    stripes = np.tile(np.array([0, 4000], np.uint16), (1024, 512))
    for shrink in (2, 2.7, 3.9, 7):
        view = Pyramid.of(stripes).sample(np.array([[shrink, 0, 3.0], [0, shrink, 3.0]]), (100, 100))
        assert np.ptp(view) == 0
    assert np.array_equal(Pyramid.of(RAMP).sample(np.array([[1.0, 0, 5], [0, 1, 7]]), (20, 10)), RAMP[7:17, 5:25])


def test_polarity_and_window_never_change_what_is_found(tmp_path):
    pixels, box = speckled(), Box(200, 200, 370, 380)
    plain = open_image(save_dicom(tmp_path / "a", pixels, WindowCenter=10, WindowWidth=5))
    inverse = open_image(save_dicom(tmp_path / "b", 4095 - pixels, PhotometricInterpretation="MONOCHROME1"))
    assert mark_region(plain, box) == mark_region(inverse, box)


@needs_data
@pytest.mark.skipif(not shutil.which("dcmj2pnm"), reason="needs DCMTK")
@pytest.mark.parametrize(
    ("name", "option", "preset"),
    [
        ("ge-sigmoid-and-luts-jpeg-lossless.dcm", "+Wl", 0),
        ("ge-sigmoid-and-luts-jpeg-lossless.dcm", "+Wi", 3),
        ("MG1_JPLY", "+Wi", 0),
        ("spacing-test-pattern.dcm", "+Wi", 0),
    ],
)
def test_real_files_as_dcmtk_shows_them(tmp_path, name, option, preset):
    subprocess.run(["dcmj2pnm", option, "1", "-O", "+on", DATA / "dicom" / name, tmp_path / "oracle.png"], check=True)
    frame = open_image(DATA / "dicom" / name).frame()
    ours = frame.grey.display_table(frame.windows[preset])[frame.pixels]
    assert np.abs(ours - cv2.imread(str(tmp_path / "oracle.png"), 0).astype(int)).max() <= 1


@needs_data
def test_the_real_monochrome1_sigmoid_by_its_formula():
    import pydicom

    path = DATA / "dicom" / "rsna-monochrome1-sigmoid-j2k.dcm"
    stored = pydicom.dcmread(path).pixel_array[::9, ::9].astype(float)
    expected = np.where(stored == 3044, 0, 255 - 255 / (1 + np.exp(-4 * (stored - 1802.31) / 1091.97)))
    assert np.abs(open_image(path).frame().render()[::9, ::9] - expected).max() <= 0.501


@pytest.mark.parametrize("zoom", [1.5, 2.3, 7, 40])
@pytest.mark.parametrize("turn", [Turn(), Turn(flip_x=True), Turn(transpose=True, flip_y=True)])
def test_an_enlarged_view_lies_where_scipy_puts_it(zoom, turn):
    rng = np.random.default_rng(0)
    pixels = (30_000 + 40_000 * ndimage.gaussian_filter(rng.standard_normal((300, 280)), 2)).astype(np.uint16)
    to_image = np.column_stack([turn.matrix / zoom, (141.3, 150.8)])
    y, x = np.indices((90, 120))
    across, down = np.tensordot(to_image, [x, y, np.ones_like(x)], 1)
    oracle = ndimage.map_coordinates(pixels.astype(float), [down, across])
    # Two kinds of cubic differ by 0.015; a quarter of a stored pixel out of place would be 0.1.
    assert np.abs(Pyramid.of(pixels).sample(to_image, (120, 90)) - oracle).mean() < 0.025 * pixels.std()
