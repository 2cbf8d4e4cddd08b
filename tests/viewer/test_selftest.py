import os

import imagecodecs
import numpy as np
from pydicom import uid

from calcmap.core.imaging.dicom import pixels
from calcmap.viewer.cli.selftest import image_checks, report


def test_the_self_test_passes_and_leaves_the_users_data_alone(run, home, tmp_path):
    status, said, _ = run("self-test", "--out", tmp_path / "out")
    assert status == 0 and said.endswith(" passed, 0 failed\n"), said
    assert {file.name for file in (tmp_path / "out").iterdir()} == {"window.png", "lesson.png", "plot.png"}
    assert not home.exists() and os.environ["CALCMAP_HOME"] == str(home)


def test_every_syntax_that_calcmap_decodes_is_tried(tmp_path):
    # JPEG 2000 Part 2 shares the decoder of Part 1, and is not used for single images.
    syntaxes = {*pixels._CODECS, *uid.UncompressedTransferSyntaxes, uid.RLELossless}
    syntaxes -= {uid.JPEG2000MC, uid.JPEG2000MCLossless}
    assert {f"DICOM, {syntax.name}" for syntax in syntaxes} <= set(image_checks(tmp_path))


def test_a_missing_decoder_and_a_wrong_one_are_both_named(tmp_path, monkeypatch, capsys):
    def missing(data):
        raise ImportError("no CharLS")

    monkeypatch.setattr(imagecodecs, "jpegls_decode", missing)
    monkeypatch.setattr(imagecodecs, "png_decode", lambda data: np.zeros((16, 24), np.uint8))
    assert report(image_checks(tmp_path)) == 1
    failures = [line for line in capsys.readouterr().out.splitlines() if line.startswith("FAILED")]
    assert len(failures) == 3 and "no CharLS" in failures[0] and "PNG" in failures[2] and "off by" in failures[2]
