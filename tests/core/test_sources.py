import plistlib
from collections import Counter

import cv2
import pytest

from calcmap.core.api import CalcMapError, Library, Query, search
from calcmap.core.lexicon import TERMS
from calcmap.core.progress import Cancelled
from calcmap.core.sources import cbis
from calcmap.core.sources.cbis_archive import download_cbis
from calcmap.core.sources.registry import import_folder
from support import archive
from support.data import DATA, needs_data
from support.images import SPECKS_MM, save_dicom, speckled


def everything(library):
    index = library.snapshot().index
    cases = library.cases(index.examples.ids)
    return {case.case_id: (case.labels, library.crop(case.id).patch.spacing.x, case.count) for case in cases}


def assert_right(library, patients):
    index, found = library.snapshot().index, everything(library)
    assert len(found) == 2 * patients and index.examples.patient_count == len(index.examples.view_pairs()) == patients
    for patient in range(1, patients + 1):
        for view in ("CC", "MLO"):
            labels, spacing, count = found[archive.name_of(patient, view)]
            assert (labels.pathology, spacing) == (("malignant", 0.05) if patient % 2 else ("benign", 0.0435))
            assert (labels.terms, labels.view, labels.acquisition, labels.density) == (
                ("round", "pleomorphic"),
                view,
                "film",
                "",
            )
            assert count >= 3
    assert "CC BY 3.0" in library.snapshot().credit


def test_time_outs_errors_and_empty_zips_are_retried(tmp_path):
    faults = {
        "1.3.6.1.1": [500, "cut"],
        "1.3.6.1.2": ["stall", 429],
        "1.3.6.2.1": ["empty", "nothing"],
        "1.3.6.2.2": ["page"],
        cbis.TABLES[0]: ["cut"],
    }
    library = Library.create(tmp_path / "cbis")
    with archive.serving(archive.tables(3), faults) as (server, _):
        assert not download_cbis(library, server).problems
    assert_right(library, 3)
    assert [file.name for file in library.folder.iterdir()] == ["library.sqlite"]


def test_what_fails_for_good_is_listed_and_fetched_alone_next_time(tmp_path):
    library = Library.create(tmp_path / "cbis")
    with archive.serving(archive.tables(3), {"1.3.6.1.1": [404], "1.3.6.3.2": ["empty"] * 3}) as (server, requests):
        first = download_cbis(library, server)
        assert first.added == 4 and "Not Found" in first.problems[0] and "holds no image" in first.problems[1]
        assert download_cbis(library, server).added == 2
    assert requests["1.3.6.2.1"] == 1
    assert_right(library, 3)


def test_a_cancelled_download_is_searchable_and_goes_on_from_there(tmp_path):
    def cancel_midway(_, done, total):
        if done > total // 3 > 0:
            raise Cancelled

    library = Library.create(tmp_path / "cbis")
    with archive.serving(archive.tables(24)) as (server, requests):
        with pytest.raises(Cancelled):
            download_cbis(library, server, cancel_midway)
        assert (
            0 < len(library.snapshot().index) < 48 and search(Query.of_row(library.snapshot(), 0), library).neighbours
        )
        download_cbis(library, server)
    assert requests["1.3.6.2.1"] == 1
    assert_right(library, 24)


def test_an_archive_that_is_down_is_given_up_on(tmp_path):
    down = {archive.uid_of(patient, view): [503] * 9 for patient in range(1, 61) for view in ("CC", "MLO")}
    with (
        archive.serving(archive.tables(60), down) as (server, requests),
        pytest.raises(CalcMapError, match="run it again"),
    ):
        download_cbis(Library.create(tmp_path / "cbis"), server)
    assert len(requests) < 100


def test_the_command_shows_the_licence_and_asks_before_any_request(run, tmp_path, monkeypatch):
    with archive.serving(archive.tables(1)) as (server, requests):
        monkeypatch.setenv("CALCMAP_CBIS_MIRROR", server.series)
        status, _, said = run("library", "get-cbis", "--library", tmp_path / "cbis")
        assert status == 1 and "CC BY 3.0" in said and "30 GB" in said and not requests
        assert run("library", "get-cbis", "--library", tmp_path / "cbis", "--yes")[0] == 0
    assert_right(Library(tmp_path / "cbis"), 1)


@needs_data
def test_the_real_tables_whole(tmp_path):
    library = Library.create(tmp_path / "cbis")
    with archive.serving({name: (DATA / "cbis-tables" / name).read_bytes() for name in cbis.TABLES}) as (
        server,
        requests,
    ):
        report = download_cbis(library, server)
    index = library.snapshot().index
    assert (report.added, report.problems, index.examples.patient_count) == (1872, [], 753)
    assert max(Counter(index.examples.lesions.tolist()).values()) == 2 and max(requests.values()) == 1
    assert set(index.axes) <= set(TERMS)


@pytest.mark.parametrize("layout", ["retriever", "kaggle"])
def test_a_copy_that_is_already_on_disk(tmp_path, layout):
    root = tmp_path / "download"
    for patient in (1, 2):
        for view in ("CC", "MLO"):
            uid = archive.uid_of(patient, view)
            folder = (
                root / "jpeg" / uid
                if layout == "kaggle"
                else root
                / "CBIS-DDSM"
                / archive.name_of(patient, view)
                / "08-30-2017-DDSM-NA-09081"
                / "1.000000-ROI mask images-94682"
            )
            folder.mkdir(parents=True)
            for number, pixels in enumerate(archive.crop_and_mask(uid), start=1):
                if layout == "kaggle":
                    cv2.imwrite(
                        str(folder / f"{number}-072.jpg"),
                        cv2.normalize(pixels, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U),
                    )
                else:
                    (folder / f"1-{number}.dcm").write_bytes(archive.dicom_bytes(pixels, uid))
    with pytest.raises(CalcMapError, match="calc_case_description_train_set"):
        import_folder(root, tmp_path / "library")
    for name, table in archive.tables(3).items():
        ((root if layout == "kaggle" else tmp_path) / name).write_bytes(table)
    assert import_folder(root, tmp_path / "library").notices == ["2 of the tables’ views are not in this folder."]
    assert_right(Library(tmp_path / "library"), 2)


def test_inbreast_gives_clusters_and_no_pathology(tmp_path):
    root, rois = (
        tmp_path / "INbreast Release 1.0",
        [{"Name": "Calcification", "Point_px": [f"({x / 0.07}, {y / 0.07})"]} for x, y in [*SPECKS_MM, (2, 38)]],
    )
    (root / "AllXML").mkdir(parents=True)
    for seed, (number, marked) in enumerate(
        (("20586908", rois), ("20586934", rois), ("20586960", [{"Name": "Mass", "Point_px": ["(1, 1)"]}]))
    ):
        save_dicom(
            root / "AllDICOMs" / f"{number}_6c613a14b80a8591_MG_R_CC_ANON.dcm",
            speckled(seed=seed),
            ImagerPixelSpacing=None,
            PatientID=f"of image {seed}",  # only the files' names tell that they are one patient's
        )
        (root / "AllXML" / f"{number}.xml").write_bytes(plistlib.dumps({"Images": [{"ROIs": marked}]}))
    (root / "INbreast.csv").write_text(
        "Patient ID;Patient age;Laterality;View;Acquisition date;File Name;ACR;Bi-Rads\n"
        "removed;removed;R;CC;201001;20586908;  ;5\n"
    )
    assert not import_folder(root, tmp_path / "library").problems
    (root / "AllXML" / "20586960.xml").write_text("<plist><dict>")
    (problem,) = import_folder(root, tmp_path / "library").problems
    assert "20586960.xml: cannot be read as marks" in problem
    library = Library(tmp_path / "library")
    found = everything(library)
    labels, spacing, count = found["INbreast-20586908-1"]
    assert (len(found), library.snapshot().index.examples.patient_count, spacing, count) == (2, 1, 0.07, 8)
    assert (labels.pathology, labels.assessment, labels.side, labels.notes) == (
        None,
        "",
        "R",
        (("BI-RADS of the image", "5"),),
    )
