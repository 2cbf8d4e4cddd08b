from dataclasses import replace
from itertools import permutations

import cv2
import numpy as np
import openpyxl
import pytest

from calcmap.core.api import Box, CalcMapError, Library, import_table, mark_region, open_image
from calcmap.core.imaging.breast import label_free_mask
from calcmap.core.lexicon import Axis, Pathology, parse_terms, term_agreement
from calcmap.core.library.builtin import fill_with_simulated
from calcmap.core.library.case import prepare_case
from calcmap.core.library.labels import Labels
from calcmap.core.library.records import pack
from support.cases import rows_from_anywhere, write_rows
from support.images import FILM_CLUSTER, image_of, labelled_film, save_dicom, speckled


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("ROUND_AND_REGULAR-LUCENT_CENTER-PUNCTATE", ("round", "rim", "punctate")),
        ("Coarse heterogeneous", ("coarse-heterogeneous",)),
        ("coarse-heterogeneous; Fine pleomorphic", ("coarse-heterogeneous", "fine-pleomorphic")),
        ("PLEOMORPHIC-FINE_LINEAR_BRANCHING", ("pleomorphic", "fine-linear")),
        ("fine linear or fine-linear branching", ("fine-linear",)),
        ("milk of calcium, large rod-like", ("layering", "rod-like")),
        ("coarse granular", ("coarse-granular",)),
        ("coarse, heterogeneous; Fine/linear, branching", ("coarse-heterogeneous", "fine-linear")),
        ("amorphous microcalcifications", ("amorphous",)),
        ("N/A", ()),
    ],
)
def test_terms_in_any_wording(text, terms):
    assert parse_terms(text, Axis.MORPHOLOGY) == terms


def test_pleomorphic_matches_either_successor_but_they_do_not_match_each_other():
    assert term_agreement(["pleomorphic", "grouped"], ["coarse-heterogeneous", "linear"]) == 1 / 3
    assert term_agreement(["fine-pleomorphic"], ["coarse-heterogeneous"]) == 0


def test_labels_as_people_type_them():
    labels = Labels.parse(
        {
            "pathology": "BENIGN_WITHOUT_CALLBACK",
            "side": "Left",
            "assessment": "BI-RADS 4a",
            "density": "3.0",
            "age": "93",
        }
    )
    assert labels == Labels(Pathology.BENIGN_WITHOUT_CALLBACK, side="L", assessment="4A", density="c", age="90+")
    with pytest.raises(CalcMapError, match="pathology '5'"):
        Labels.parse({"pathology": "5"})


def contents(folder):
    library = Library(folder)
    examples = library.snapshot().index.examples
    return (
        [(case.case_id, case.labels) for case in library.cases(examples.ids)],
        examples.features.measurements.tolist(),
        examples.patients.tolist(),
    )


def test_a_table_as_people_save_it_gives_the_same_library(cases_table, tmp_path):
    rows = rows_from_anywhere(cases_table)[:4]
    rows[0]["case_id"] = "007 é"
    import_table(write_rows(tmp_path / "clean.csv", rows), tmp_path / "clean")
    headings = [heading.replace("_", " ").title() for heading in rows[0]]
    cells = [[value.replace(".", ",") if "spacing" in key else value for key, value in row.items()] for row in rows]
    lines = [["Our cases, 2026"], [], headings, cells[0], [""] * len(headings), *cells[1:]]
    (tmp_path / "continental.csv").write_text(
        "\r\n".join(";".join(f'"{c}"' for c in line) for line in lines), "utf-8-sig"
    )
    book = openpyxl.Workbook()
    sheet = book.create_sheet("Cases")
    for line in [
        ["Our cases"],
        headings,
        *([float(v) if k in ("x0", "age", "spacing_x_mm") else v for k, v in r.items()] for r in rows),
    ]:
        sheet.append(line)
    book.save(tmp_path / "book.xlsx")
    for name in ("continental.csv", "book.xlsx"):
        assert not import_table(tmp_path / name, tmp_path / name[:4]).problems
        assert contents(tmp_path / name[:4]) == contents(tmp_path / "clean")


def test_bad_rows_are_listed_and_good_ones_go_in_once(cases_table, tmp_path):
    good, *others = rows_from_anywhere(cases_table)[:8]
    faults = [
        {"image": "missing.png"},
        {"pathology": "maybe"},
        {"x1": ""},
        {"spacing_x_mm": "", "spacing_y_mm": ""},
        {"x0": "9000", "x1": "9100"},
        {"spacing_x_mm": "70"},
        {"case_id": good["case_id"]},
    ]
    causes = [
        "missing.png",
        "'maybe'",
        "all of x0",
        "no pixel spacing",
        "outside the image",
        "outside 0.005",
        "other pixels",
    ]
    table = write_rows(
        tmp_path / "cases.csv", [good, *(row | fault for row, fault in zip(others, faults, strict=True))]
    )
    first, second = (import_table(table, tmp_path / "library") for _ in range(2))
    assert (first.added, second.added, second.already_there) == (1, 0, 1)
    for line, (problem, cause) in enumerate(zip(first.problems, causes, strict=True), start=3):
        assert f"cases.csv, line {line}: " in problem and cause in problem


def test_new_labels_for_a_known_case_are_reported_and_taken_only_when_asked(cases_table, site, tmp_path):
    table = write_rows(tmp_path / "new.csv", [rows_from_anywhere(cases_table)[0] | {"pathology": "high risk"}])
    assert "other labels" in import_table(table, site.folder).notices[0]
    assert site.cases([1])[0].labels.pathology is not Pathology.HIGH_RISK
    import_table(table, site.folder, update_labels=True)
    assert site.cases([1])[0].labels.pathology is Pathology.HIGH_RISK


def test_a_library_is_one_file_that_needs_no_source_and_identifies_no_one(tmp_path):
    source = save_dicom(
        tmp_path / "Lovelace" / "scan.dcm",
        labelled_film(),
        ImagerPixelSpacing=[0.1, 0.1],
        SOPInstanceUID="1.2.826.0.1.99887766",
    )
    row = {
        "image": "Lovelace/scan.dcm",
        "lesion_id": "MRN-774411-L",
        "name": "Augusta",
        **dict(zip(("x0", "y0", "x1", "y1"), FILM_CLUSTER, strict=True)),
    }
    report = import_table(write_rows(tmp_path / "cases.csv", [row]), tmp_path / "library")
    expected = mark_region(open_image(source), Box(*FILM_CLUSTER))
    source.unlink()
    (file,) = (tmp_path / "library").iterdir()
    for secret in (
        "lovelace",
        "augusta",
        "774411",
        "19511210",
        "acc990077",
        "99887766",
        "scan.dcm",
        str(tmp_path).lower(),
    ):
        assert secret.encode() not in file.read_bytes().lower()
    crop = Library(file.parent).crop(1)
    assert "name" in report.notices[0] and crop.cluster == expected
    assert crop.patch.box == Box(*FILM_CLUSTER).grown(10, crop.patch.spacing)
    lesion = Box(*FILM_CLUSTER).shifted(-crop.patch.box.x0, -crop.patch.box.y0)
    assert np.ptp(crop.patch.levels[lesion.slices] - labelled_film()[Box(*FILM_CLUSTER).slices].astype(int)) == 0
    assert labelled_film()[crop.patch.box.slices].max() == 4000 > crop.patch.levels.max() + 1000  # the name is gone
    assert not crop.locator[:, 60:].any()


def test_deleting_a_case_leaves_nothing_of_it(site):
    case, features = site.cases([5])[0], site.snapshot().index.examples.features.encodings[4].tobytes()
    site.delete([5])
    left = site.file.read_bytes()
    assert all(trace not in left for trace in (case.case_id.encode(), case.thumbnail[-300:], features))
    assert len(site.snapshot().index) == 143


def test_a_biopsy_result_reaches_every_view_and_a_second_window(site):
    other_window, (first, second) = Library(site.folder), site.cases([1, 2])
    other_window.snapshot()
    site.relabel(1, replace(first.labels, pathology=Pathology.HIGH_RISK, histology="ADH"), every_view=True)
    assert other_window.cases([2])[0].labels == replace(second.labels, pathology=Pathology.HIGH_RISK, histology="ADH")
    assert other_window.snapshot().index.labels_at(1).pathology is Pathology.HIGH_RISK


def test_simulated_and_real_cases_never_mix(site, tmp_path):
    with pytest.raises(CalcMapError, match="never share"):
        fill_with_simulated(site, 1)
    cv2.imwrite(str(tmp_path / "crop.png"), speckled())
    Library.create(tmp_path / "simulated", simulated=True)
    with pytest.raises(CalcMapError, match="never share"):
        import_table(
            write_rows(tmp_path / "t.csv", [{"image": "crop.png", "spacing_x_mm": 0.07}]), tmp_path / "simulated"
        )


def test_without_patient_ids_a_shared_image_or_lesion_makes_one_patient(cases_table, tmp_path):
    first, second, third = (
        {"image": row["image"], "spacing_x_mm": 0.07} for row in rows_from_anywhere(cases_table)[:3]
    )
    box = {"x0": 5, "y0": 5, "x1": 60, "y1": 60}
    rows = [first | {"lesion_id": "a"}, first | box | {"lesion_id": "b"}, second | {"lesion_id": "b"}, third]
    import_table(write_rows(tmp_path / "cases.csv", rows), tmp_path / "library")
    examples = Library(tmp_path / "library").snapshot().index.examples
    assert (examples.patients.tolist(), examples.lesions.tolist()) == ([0, 0, 0, 1], [0, 1, 1, 2])


def test_forgotten_patient_ids_are_mentioned_and_can_be_given_later(cases_table, tmp_path):
    rows = [row | {"lesion_id": "", "morphology": "chalky"} for row in rows_from_anywhere(cases_table)[:2]]
    notices = import_table(
        write_rows(tmp_path / "a.csv", [row | {"patient_id": "-"} for row in rows]), tmp_path / "library"
    ).notices
    assert "No patient id" in notices[0] and "'chalky' is not in the lexicon" in notices[1]
    assert import_table(write_rows(tmp_path / "a.csv", rows), tmp_path / "library", update_labels=True).relabelled == 2
    assert Library(tmp_path / "library").snapshot().index.examples.patient_count == 1


def test_a_files_own_spacing_stands_and_a_whole_mammogram_needs_a_box(tmp_path):
    save_dicom(tmp_path / "crop", speckled(), ImagerPixelSpacing=[0.05, 0.05])
    save_dicom(tmp_path / "whole", labelled_film(), ImagerPixelSpacing=[0.15, 0.15])
    report = import_table(
        write_rows(tmp_path / "a.csv", [{"image": name, "spacing_x_mm": 0.07} for name in ("crop", "whole")]),
        tmp_path / "library",
    )
    assert Library(tmp_path / "library").crop(1).patch.spacing.x == 0.05 and "needs a box" in report.problems[0]


def test_corrected_marks_replace_a_known_cases_only_when_asked(tmp_path):
    image, library = image_of(speckled()), Library.create(tmp_path / "mine")
    found = mark_region(image, Box(200, 200, 370, 380))
    counts = []
    for cluster, update in ((found, False), (fewer := found.removing(found.calcifications[0]), False), (fewer, True)):
        library.add([pack(prepare_case(image, cluster, Labels(), "a"), library.encoder)], update=update)
        counts.append((library.find("a").count, len(library.crop(1).cluster.calcifications)))
    assert counts == [(8, 8), (8, 8), (7, 7)]


def test_cases_that_name_no_patient_are_joined_in_any_order(cases_table, tmp_path):
    first, second = (row | {"patient_id": ""} for row in rows_from_anywhere(cases_table)[:2])
    rows = [first, second | {"case_id": "another lesion", "lesion_id": "B"}, second]
    for number, order in enumerate(permutations(rows)):
        import_table(write_rows(tmp_path / "cases.csv", order), tmp_path / str(number))
        assert len(set(contents(tmp_path / str(number))[2])) == 1


def test_one_lesion_number_in_both_breasts_is_two_lesions(cases_table, tmp_path):
    given = [("L", "malignant"), ("R", "benign"), ("R", "benign"), ("L", "benign")]
    rows = [
        row | {"patient_id": "P", "lesion_id": "1", "side": side, "pathology": pathology}
        for row, (side, pathology) in zip(rows_from_anywhere(cases_table), given, strict=False)
    ]
    report = import_table(write_rows(tmp_path / "cases.csv", rows), tmp_path / "library")
    a, b, c, d = Library(tmp_path / "library").snapshot().index.examples.lesions
    assert a == d != b == c and "another pathology: 1 case" in " ".join(report.notices)


@pytest.mark.parametrize("spacing", [0.1, 0.1 / 1.8])
def test_a_burned_in_name_is_masked_on_contact_and_magnified_views(spacing):
    image = image_of(labelled_film(), (spacing, spacing))
    mask = cv2.resize(label_free_mask(image.frame(), image.spacing).view(np.uint8), (1600, 1600))
    assert not mask[740:830, 980:1400].any() and mask[800, 820]
