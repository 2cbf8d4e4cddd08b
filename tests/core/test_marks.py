import json
import plistlib
import shutil
import subprocess
from dataclasses import replace

import cv2
import numpy as np
import pytest
import roifile
from scipy.spatial.distance import cdist

from calcmap.core.api import Box, CalcMapError, load_clusters, mark_region, marks_of, open_image, save_marks
from calcmap.core.detection.imported import OtherScaleError
from calcmap.core.marks.autosave import recall_marks, remember_marks
from calcmap.core.marks.formats import registry
from calcmap.core.marks.formats.drawing import Drawing, DrawnCluster, MarksFormat
from calcmap.core.marks.formats.registry import read_drawing
from calcmap.core.marks.model import AcceptedTerm
from support.data import DATA, needs_data
from support.images import SPECKS_MM, code, dicom, image_of, item, save_dicom, speckled

IMAGE = image_of(speckled())
POINTS = np.array(SPECKS_MM) / 0.07
CLUSTER = replace(mark_region(IMAGE, Box(200, 200, 370, 380)), terms=(AcceptedTerm("grouped", True),), lesion="one")
SQUARE = np.array([(200, 200), (370, 200), (370, 380), (200, 380)])


def assert_the_specks(clusters, scale=1):
    (cluster,) = clusters
    found = [(c.x, c.y) for c in cluster.calcifications]
    assert len(found) == len(POINTS) and cdist((POINTS + 0.5) * scale - 0.5, found).min(axis=1).max() < 1
    assert all(len(c.outline) > 3 for c in cluster.calcifications)


def test_json_keeps_everything_and_csv_the_points(tmp_path):
    for name in ("marks.json", "marks.csv"):
        save_marks(tmp_path / name, marks_of(IMAGE, (CLUSTER,)))
        assert_the_specks(load_clusters(tmp_path / name, IMAGE))
        with pytest.raises(CalcMapError, match="another image"):
            load_clusters(tmp_path / name, image_of(speckled(seed=1)))
    assert load_clusters(tmp_path / "marks.json", IMAGE) == (CLUSTER,)


def test_marks_of_a_resized_copy_are_rescaled_only_when_asked(tmp_path):
    half = image_of(
        cv2.resize(speckled()[:570, :570], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), (0.14, 0.14)
    )
    save_marks(tmp_path / "marks.json", marks_of(IMAGE, (CLUSTER,)))
    with pytest.raises(OtherScaleError, match="571 × 571") as refusal:
        load_clusters(tmp_path / "marks.json", half)
    assert_the_specks(load_clusters(tmp_path / "marks.json", half, refusal.value.scale), 0.5)


@pytest.mark.parametrize("factor", [0.5, 1.3, 2.0, 0.07])
def test_points_at_another_scale_are_noticed_even_where_they_fall_inside(tmp_path, factor):
    np.savetxt(tmp_path / "points.csv", (POINTS + 0.5) * factor - 0.5, delimiter=",", header="x,y", comments="")
    with pytest.raises(OtherScaleError) as refusal:
        load_clusters(tmp_path / "points.csv", IMAGE)
    assert refusal.value.scale[0] == pytest.approx(1 / factor, rel=0.005)


@pytest.mark.parametrize(
    ("head", "line"),
    [
        ("x,y\n", "{x:.2f},{y:.2f}\n"),
        ("\ufeffMy points\r\n\r\nY;X\r\n", "{y:.2f};{x:.2f}\r\n;\r\n"),
        (" ,Area,Mean,X,Y\n", "1,0,88,{x:.3f},{y:.3f}\n"),
        (" \tLabel\tXM\tYM\n", "1\ta.png\t{x:.1f}\t{y:.1f}\n"),
    ],
)
def test_points_as_excel_and_imagej_save_them(tmp_path, head, line):
    body = "".join(line.format(x=x + 1, y=y - 1) for x, y in POINTS)
    (tmp_path / "Results.csv").write_bytes((head + (body.replace(".", ",") if ";" in line else body)).encode())
    assert_the_specks(load_clusters(tmp_path / "Results.csv", IMAGE))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "x,y\n10,abc\n", "line 2: y 'abc' is not a number"),
        ("a.csv", 'x,y\n"1,250",3\n', "ambiguous"),
        ("a.csv", "x,y\n9000,10\n", "outside the image"),
        ("a.csv", "x,y\n", "marks no calcification"),
        ("a.csv", "image,x,y\nother.png,1,1\n", "another image"),
        ("a.json", "[]", "not a CalcMap marks file"),
        ("a.json", '{"format": "calcmap-marks", "version": 99}', "newer CalcMap"),
        ("a.json", '{"format": "calc', "not a whole"),
        ("a.xml", "<html/>", "cannot be read as marks"),
        ("a.doc", "words", "not marks that CalcMap reads"),
    ],
)
def test_bad_marks_name_the_file_and_the_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    with pytest.raises(CalcMapError, match=f"{name}: .*{cause}"):
        load_clusters(tmp_path / name, IMAGE)


def test_masks_of_an_area_and_of_spots(tmp_path):
    area, spots = np.zeros((2, IMAGE.rows, IMAGE.columns), np.uint8)
    cv2.fillPoly(area, [SQUARE], 255)
    for point in np.rint(POINTS).astype(int).tolist():
        cv2.circle(spots, point, 2, 1, -1)
    for name, mask in (("area.jpg", area), ("inverse.png", 255 - area), ("spots.png", spots)):
        cv2.imwrite(str(tmp_path / name), mask)
        assert_the_specks(load_clusters(tmp_path / name, IMAGE))
    cv2.imwrite(str(tmp_path / "picture.png"), speckled())
    with pytest.raises(CalcMapError, match="not a mask"):
        load_clusters(tmp_path / "picture.png", IMAGE)


def test_imagej_and_osirix(tmp_path):
    points = roifile.ImagejRoi.frompoints(POINTS.astype(np.float32), name="points")
    points.roitype = roifile.ROI_TYPE.POINT
    outline = roifile.ImagejRoi.frompoints(SQUARE, name="outline")
    outline.tofile(tmp_path / "one.roi")
    roifile.roiwrite(tmp_path / "RoiSet.zip", [outline, points])
    rois = [{"Name": "Calcification", "Point_px": [f"({x}, {y})"]} for x, y in POINTS]
    rois.append({"Name": "Mass", "Point_px": ["(1, 1)", "(90, 1)", "(50, 80)"]})
    (tmp_path / "rois.xml").write_bytes(plistlib.dumps({"Images": [{"ImageIndex": 0, "ROIs": rois}]}))
    for name in ("one.roi", "RoiSet.zip", "rois.xml"):
        assert_the_specks(load_clusters(tmp_path / name, IMAGE))


def test_an_overlay(tmp_path):
    chain = " ".join("2" * 170 + "4" * 180 + "6" * 170 + "0" * 180)
    path = tmp_path / "C_0001_1.LEFT_CC.OVERLAY"
    path.write_text(f"TOTAL_ABNORMALITIES 1\nABNORMALITY 1\nLESION_TYPE CALCIFICATION\nBOUNDARY\n200 200 {chain} #\n")
    assert_the_specks(clusters := load_clusters(path, IMAGE))
    assert clusters[0].region.box == Box(200, 200, 370, 380)
    with pytest.raises(CalcMapError, match="belong to the film"):
        load_clusters(path, replace(IMAGE, side="R"))


def cad_report(path, image_uid, cluster_code, speck_code):
    """TID 4000: the findings point to their image by its place in the image library."""

    def node(relation, kind, name, children=(), **values):
        made = item(
            RelationshipType=relation, ValueType=kind, ConceptNameCodeSequence=[code(name, "DCM", name)], **values
        )
        if kind == "CONTAINER":
            made.ContinuityOfContent = "SEPARATE"
        if children:
            made.ContentSequence = list(children)
        return made

    def place(name, kind, points):
        source = item(RelationshipType="SELECTED FROM", ReferencedContentItemIdentifier=[1, 1, 1])
        return node(
            "HAS PROPERTIES", "SCOORD", name, [source], GraphicType=kind, GraphicData=(np.ravel(points) + 0.5).tolist()
        )

    def finding(kind, *children):
        return node("INFERRED FROM", "CODE", "111059", children, ConceptCodeSequence=[code(*kind, "finding")])

    specks = [finding(speck_code, place("111010", "POINT", point)) for point in POINTS]
    cluster = finding(
        cluster_code, place("111010", "POINT", (285, 290)), place("111041", "POLYLINE", [*SQUARE, SQUARE[0]]), *specks
    )
    pictured = item(ReferencedSOPClassUID="1.2.840.10008.5.1.4.1.1.1.2", ReferencedSOPInstanceUID=image_uid)
    library = node(
        "CONTAINS",
        "CONTAINER",
        "111028",
        [item(RelationshipType="CONTAINS", ValueType="IMAGE", ReferencedSOPSequence=[pictured])],
    )
    summary = node(
        "CONTAINS", "CODE", "111017", [cluster], ConceptCodeSequence=[code("111242", "DCM", "With findings")]
    )
    report = dicom(
        np.zeros((1, 1), np.uint16), PixelData=None, Modality="SR", SOPClassUID="1.2.840.10008.5.1.4.1.1.88.50"
    )
    report.update(
        node(
            "CONTAINS",
            "CONTAINER",
            "111036",
            [library, summary],
            CompletionFlag="COMPLETE",
            VerificationFlag="UNVERIFIED",
        )
    )
    report.update(item(SeriesNumber=1, InstanceNumber=1, ContentDate="20240305", ContentTime="10"))
    del report.RelationshipType
    report.save_as(path, enforce_file_format=True)
    return path


@pytest.mark.parametrize(
    "codes",
    [
        (("129769006", "SCT"), ("129770007", "SCT")),
        (("F-01775", "SRT"), ("F-01776", "SRT")),
        (("111105", "DCM"), ("111104", "DCM")),
    ],
)
def test_a_cad_report(tmp_path, codes):
    image = open_image(save_dicom(tmp_path / "image", speckled()))
    report = cad_report(tmp_path / "report.dcm", image.visit.image_uid, *codes)
    if shutil.which("dsrdump"):
        assert (
            "Mammography CAD SR Document"
            in subprocess.run(["dsrdump", report], capture_output=True, text=True, check=True).stdout
        )
    assert_the_specks(clusters := load_clusters(report, image))
    assert clusters[0].region.box == Box(200, 200, 370, 380)
    with pytest.raises(CalcMapError, match="other images"):
        load_clusters(cad_report(tmp_path / "other.dcm", "1.2.3", *codes), image)


def test_saved_marks_that_cannot_be_read_are_set_aside_and_not_overwritten(home):
    remember_marks(marks := marks_of(IMAGE, (CLUSTER,)), marks_of(IMAGE, ()))
    assert recall_marks(IMAGE.fingerprint) == marks
    (saved,) = (home / "marks").iterdir()
    saved.write_text(json.dumps({"format": "calcmap-marks", "version": 2}))
    with pytest.raises(CalcMapError, match="newer"):
        recall_marks(IMAGE.fingerprint)
    remember_marks(marks, marks)
    assert len(list((home / "marks").iterdir())) == 2


@needs_data
def test_real_osirix_marks_find_their_own_scale():
    image = open_image(DATA / "inbreast" / "images" / "24055600.png", 0.1396)
    with pytest.raises(OtherScaleError) as refusal:
        load_clusters(DATA / "marks" / "osirix" / "24055600.xml", image)
    assert refusal.value.scale[0] == pytest.approx(2048 / 4084, rel=0.003)
    with pytest.raises(CalcMapError, match="belong to image 22580244"):
        load_clusters(DATA / "marks" / "osirix" / "22580244.xml", image)


@needs_data
def test_a_real_overlay_lands_on_its_lesion_once_halved():
    image, path = (
        open_image(DATA / "ddsm-films" / "C_0238_1.LEFT_CC.jpg", 0.1),
        DATA / "ddsm-films" / "C_0238_1.LEFT_CC.OVERLAY",
    )
    with pytest.raises(OtherScaleError) as refusal:
        load_clusters(path, image)
    assert load_clusters(path, image, refusal.value.scale)[0].region.box.overlap(Box(52, 1772, 216, 2052)) > 0.95


@needs_data
def test_every_real_sample_is_read():
    paths = [path for path in (DATA / "marks").rglob("*.*") if path.suffix != ".ics"]
    texts = {path: path.read_text().lower() for path in paths if path.suffix in (".xml", ".OVERLAY")}
    mass_only = [path for path, text in texts.items() if "mass" in text and "calcification" not in text]
    assert 0 < len(mass_only) < len(texts)
    assert len(paths) == 14 and all(read_drawing(path, IMAGE).clusters for path in paths if path not in mass_only)
    for path in mass_only:
        with pytest.raises(CalcMapError, match="no calcification"):
            read_drawing(path, IMAGE)


def test_points_that_miss_every_calcification_are_taken_only_when_the_user_insists(tmp_path):
    np.savetxt(tmp_path / "points.csv", POINTS, delimiter=",", header="x,y", comments="")
    other = image_of(speckled(specks=[], seed=2))
    with pytest.raises(OtherScaleError, match="may be another"):
        load_clusters(tmp_path / "points.csv", other)
    assert len(load_clusters(tmp_path / "points.csv", other, (1, 1))[0].calcifications) == 8


def test_a_new_format_is_one_entry_of_the_registry(tmp_path, monkeypatch):
    def read(path, _image):
        return Drawing((DrawnCluster(points=np.load(path)),))

    monkeypatch.setattr(registry, "FORMATS", [*registry.FORMATS, MarksFormat("NumPy points", ("*.npy",), read)])
    np.save(path := tmp_path / "points.npy", POINTS)
    assert_the_specks(load_clusters(path, IMAGE))
    assert registry.is_named_as_marks(path) and registry.patterns_by_format()["NumPy points"] == ("*.npy",)
    (tmp_path / "letter").write_bytes(b"")
    with pytest.raises(CalcMapError, match=r"letter: not marks that CalcMap reads: CalcMap JSON, .*, NumPy points$"):
        load_clusters(tmp_path / "letter", IMAGE)
    np.save(path, POINTS * np.nan)
    with pytest.raises(CalcMapError, match="not numbers"):
        load_clusters(path, IMAGE)


def test_only_names_that_cannot_be_an_images_are_taken_for_marks(tmp_path):
    names = ["a.JSON", "a.overlay", "RoiSet (2).zip", "a.xls", "study.zip", "mask.png", "a.dcm", "IM0001"]
    assert [name for name in names if registry.is_named_as_marks(tmp_path / name)] == names[:4]
