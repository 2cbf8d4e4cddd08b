import json
import shutil
import subprocess
import sys

import cv2
import numpy as np
import pytest
from safetensors.numpy import load_file
from scipy.special import erf, softmax

from calcmap.core.api import (
    Box,
    CalcMapError,
    Library,
    Options,
    Query,
    Spacing,
    from_array,
    get_encoder,
    import_table,
    mark_region,
    search,
)
from calcmap.core.encoder.running import encoder_file, tokens_of
from calcmap.core.features.catalogue import ENCODING_LENGTH, FEATURES
from calcmap.core.library import describing
from calcmap.core.library.exchange import export_library, unpack_library
from calcmap.core.progress import Cancelled
from calcmap.core.similarity import MEASURES, READERS
from calcmap.core.simulation import simulate_lesion
from calcmap.core.sources.download import Patience
from calcmap.core.teaching.lesson import Lesson
from support.cases import read_rows, rows_from_anywhere, write_rows
from support.encoder import hub, weights_file


def literal_dinov2(weights, picture):
    """The transformer as its paper gives it, in floating point and on three colours."""

    def linear(x, name):
        return x @ weights[f"{name}.weight"].reshape(-1, x.shape[1]).T + weights[f"{name}.bias"]

    def normal(x, name):
        x = (x - x.mean(axis=1, keepdims=True)) / np.sqrt(x.var(axis=1, keepdims=True) + 1e-6)
        return x * weights[f"{name}.weight"] + weights[f"{name}.bias"]

    rows, columns = (side // 14 for side in picture.shape)
    colours = (picture[..., None] - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    patches = colours.reshape(rows, 14, columns, 14, 3).transpose(0, 2, 4, 1, 3).reshape(rows * columns, -1)
    places = weights["embeddings.position_embeddings"][0]
    planes = [cv2.resize(p.reshape(37, 37), (columns, rows), interpolation=cv2.INTER_CUBIC) for p in places[1:].T]
    x = linear(patches, "embeddings.patch_embeddings.projection") + np.reshape(planes, (384, -1)).T
    x, blocks = np.vstack([weights["embeddings.cls_token"][0] + places[0], x]), []
    for name in (f"encoder.layer.{number}" for number in range(12)):
        q, k, v = (
            linear(normal(x, f"{name}.norm1"), f"{name}.attention.attention.{part}").reshape(-1, 6, 64).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        heard = (softmax(q @ k.swapaxes(1, 2) / 8, axis=2) @ v).swapaxes(0, 1).reshape(-1, 384)
        x = x + weights[f"{name}.layer_scale1.lambda1"] * linear(heard, f"{name}.attention.output.dense")
        wide = linear(normal(x, f"{name}.norm2"), f"{name}.mlp.fc1")
        x = x + weights[f"{name}.layer_scale2.lambda1"] * linear(wide * (1 + erf(wide / 2**0.5)) / 2, f"{name}.mlp.fc2")
        blocks.append(normal(x, "layernorm"))
    return blocks[11][0], blocks[7][1:]


def query_of(number=0, change=lambda pixels: pixels, box=None):
    view = simulate_lesion(number, seed=11).views[0]
    image = from_array(change(view.pixels), "query", Spacing(view.spacing_mm, view.spacing_mm))
    return Query.of([(image, mark_region(image, box or image.bounds))])


def found_by(query, library, **options):
    return [n.case.case_id for n in search(query, library, Options(**options)).neighbours]


@pytest.fixture
def small(cases_table, tmp_path):
    """A library of 30 views, made before any test puts the encoder in place."""
    import_table(write_rows(tmp_path / "small.csv", rows_from_anywhere(cases_table)[:30]), tmp_path / "small")
    return Library(tmp_path / "small")


def test_the_graph_agrees_with_the_published_network(encoder):
    picture = cv2.GaussianBlur(np.random.default_rng(0).random((84, 126), np.float32), (0, 0), 1.2) * 2 - 0.6
    for ours, literal in zip(tokens_of(picture), literal_dinov2(load_file(weights_file()), picture), strict=True):
        assert np.linalg.norm(ours - literal) < 0.2 * np.linalg.norm(literal)  # what 8 bits leave


@pytest.mark.parametrize("change", [np.fliplr, np.flipud, lambda pixels: pixels // 3])
def test_mirroring_and_the_grey_scale_hardly_move_an_encoding(encoder, change):
    first, changed, other = (
        query.features[0, len(FEATURES) :] for query in (query_of(), query_of(change=change), query_of(1))
    )
    assert np.linalg.norm(changed - first) < 0.3 * np.linalg.norm(other - first)


@pytest.mark.parametrize("box", [Box(50, 50, 50, 50), Box(0, 60, 250, 60), Box(40, 0, 42, 250)])
@pytest.mark.parametrize("change", [np.copy, np.ones_like])
def test_any_region_has_a_finite_encoding(encoder, box, change):
    features = query_of(change=change, box=box).features
    assert features.shape == (1, len(FEATURES) + ENCODING_LENGTH) and np.isfinite(features).all()


def test_a_library_takes_up_the_encoder_and_still_opens_without_it(small, request, run, home):
    old_query = query_of()
    before = found_by(old_query, small)
    assert "calcmap encoder get" in run("library", "encode", "--library", small.folder)[2]

    request.getfixturevalue("encoder")
    assert found_by(query_of(), small) == before
    assert json.loads(run("library", "encode", "--library", small.folder, "--json")[1]) == {"encoded": 30}
    assert search(query_of(), small).encoder == "facebook/dinov2-small"
    assert found_by(query_of(), small) != before
    with pytest.raises(CalcMapError, match="make it again"):
        search(old_query, small)

    shutil.rmtree(home / "encoder")
    assert found_by(query_of(), small) == before
    assert not search(query_of(), small).encoder
    assert "facebook/dinov2-small" in run("library", "info", "--library", small.folder)[1]


def test_a_copy_of_a_case_finds_it_first_under_every_measure_and_balance(small, encoder):
    small.encode()
    image, cluster = small.crop(7).as_image("copy")
    query = Query(Query.of([(image, cluster)]).views)
    choices = [{"measure": name} for name in MEASURES if name not in READERS] + [{"balance": b} for b in (-1, 0.5)]
    for options in choices:
        best = search(query, small, Options(**options)).neighbours[0]
        assert (best.case.id, best.similarity) == (7, pytest.approx(10, abs=0.05)), options


def test_encoding_goes_on_where_it_was_stopped(small, encoder):
    def stop(_activity, done, _total):
        if done:
            raise Cancelled

    with pytest.raises(Cancelled):
        small.encode(stop)
    assert not small.encoded and found_by(query_of(), small)
    assert 0 < small.encode() < 30 and small.encoded and small.encode() == 0


def test_encodings_travel_with_an_export(small, encoder, tmp_path):
    small.encode()
    export_library(small, tmp_path / "out.calcmap")
    received = unpack_library(tmp_path / "out.calcmap")
    assert received.encoded and found_by(query_of(), received) == found_by(query_of(), small)


def test_nothing_is_downloaded_without_a_yes(run, monkeypatch, _encoder_file):
    with hub(monkeypatch, weights_file().read_bytes()) as asked:
        status, _, complaint = run("encoder", "get")
        assert status and "Apache 2.0" in complaint and not asked and not encoder_file()
        assert run("encoder", "get", "--yes")[0] == 0
    assert len(asked) == 1 and encoder_file().read_bytes() == _encoder_file.read_bytes()


def test_other_weights_are_refused(monkeypatch, run, tmp_path):
    with hub(monkeypatch, b"<html>Log in</html>") as asked, pytest.raises(CalcMapError, match="this is not the model"):
        get_encoder(patience=Patience(5, (0.01,)))
    assert len(asked) == 2
    assert "holds no model.safetensors" in run("encoder", "get", "--from", tmp_path)[2]
    (tmp_path / "model.safetensors").write_bytes(b"another model")
    assert "model.safetensors: this is not" in run("encoder", "get", "--from", tmp_path)[2] and not encoder_file()


def test_a_damaged_encoder_is_named(encoder):
    encoder.write_bytes(encoder.read_bytes()[:100_000])
    with pytest.raises(CalcMapError, match=r"dinov2-small-1\.onnx: the image encoder cannot be loaded; get it again"):
        query_of()


def test_the_runtime_is_told_not_to_report_before_it_loads(encoder, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    program = """
import os, sys
def watch(event, arguments):
    if event == "import" and arguments[0] in ("onnxruntime", "torch"):
        print(arguments[0], os.environ.get("ORT_DISABLE_TELEMETRY"))
sys.addaudithook(watch)
from calcmap.core.api import Query, mark_region, sample_case
image, box = sample_case()
Query.of([(image, mark_region(image, box))])
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == ["onnxruntime", "1"]


def test_the_models_stand_until_the_last_case_is_encoded(small, encoder):
    revisions = [small.snapshot().revision]
    small.encode(lambda *_: revisions.append(small.snapshot().revision))
    assert len(revisions) > 2 and set(revisions) == {small.snapshot().revision - 1}


def test_a_case_that_changes_while_it_is_encoded_keeps_the_change(small, encoder, monkeypatch):
    newer, in_parallel = bytes(4 * len(FEATURES)), describing.in_parallel

    def meanwhile(work, items):
        with small.changing() as db:
            db.execute("UPDATE cases SET features = ? WHERE id = 1", [newer])
        return in_parallel(work, items)

    monkeypatch.setattr(describing, "in_parallel", meanwhile)
    small.encode()
    assert not small.snapshot().index.examples.features[0].any() and not small.encoded


def test_a_damaged_crop_is_named_and_stops_no_import(small, encoder, tmp_path):
    name = small.cases([3])[0].case_id
    with small.changing() as db:
        db.execute("UPDATE crops SET pixels = substr(pixels, 1, 200) WHERE id = 3")
    report = import_table(tmp_path / "small.csv", small.folder)
    assert report.already_there == 30 and f"case {name!r}: its crop is damaged" in report.notices[-1]
    small.delete([3])
    assert small.encoded


def test_correcting_a_label_without_the_encoder_keeps_the_encodings(small, encoder, tmp_path):
    small.encode()
    encoder.unlink()
    rows = read_rows(tmp_path / "small.csv")
    rows[0]["histology"] = "DCIS"
    assert import_table(write_rows(tmp_path / "small.csv", rows), small.folder, update_labels=True).relabelled == 1
    assert small.encoded


def test_a_library_file_is_encoded_as_it_is_imported(small, encoder, run, tmp_path):
    export_library(small, tmp_path / "plain.calcmap")
    run("library", "import", tmp_path / "plain.calcmap", "--library", tmp_path / "received")
    assert Library(tmp_path / "received").encoded


def test_a_lesson_knows_its_cases_again_after_they_are_encoded(small, encoder):
    lesson, findings = Lesson.create("A lesson"), search(query_of(), small)
    before = [n.case.id for n in lesson.carry(findings, small).neighbours]
    small.encode()
    assert [n.case.id for n in lesson.carry(findings, small).neighbours] == before
