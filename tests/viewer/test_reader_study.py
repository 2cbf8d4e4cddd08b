from calcmap.core.studies import scores
from calcmap.core.studies.study import anchor_candidates, design_study, save_study
from calcmap.viewer.studies.reader import ReaderWindow
from support.driver import texts_in
from support.readers import simulated_sheets, worst_difference


def test_design_send_read_merge_train_and_adopt(marked, launch, site, tmp_path, monkeypatch, home):
    marked.menu("Design a reader study…")
    marked.dialog.pairs.setValue(120)
    marked.push("Another pair")
    marked.push("Create the study")
    study = marked.dialog.study
    marked.push("Save the study for readers")
    assert marked.dialog.model.rowCount() == len(study.cases)
    marked.push("Export")
    marked.name_file(tmp_path / "sent")

    monkeypatch.setenv("CALCMAP_HOME", str(tmp_path / "the reader’s machine"))
    for keys, heading in (
        (["7", *["Right"] * 5, "3", "T", "Left", "9", "A", "2", "A"], "Pair 3 of 150"),
        (["0"], "Pair 4 of 150"),
    ):
        elsewhere = launch(site, [tmp_path / "sent.calcstudy"])
        elsewhere.dialog.entry.setText("Dr A")
        elsewhere.push("OK")
        reader = elsewhere.satellite(ReaderWindow)
        reader.press(*keys)
        assert heading in texts_in(reader.window) and "enign" not in texts_in(reader.window)
    reader.push("Save scores")
    reader.name_file(tmp_path / "a")
    assert sorted(score.value for score in scores.read_sheet(tmp_path / "a.calcscores").scores) == [0, 3, 9]

    monkeypatch.setenv("CALCMAP_HOME", str(home))
    for number, sheet in enumerate(simulated_sheets(study, site.snapshot().index.examples, worst_difference)):
        scores.save_sheet(tmp_path / f"{number}.calcscores", sheet)
    for path in [*sorted(tmp_path.glob("*.calcscores")), tmp_path / "a.calcscores"]:
        marked.drop(path)
    assert "0 new scores" in texts_in(marked.dialog) and not {"Dr A", "simulated guesser"} & set(marked.dialog.chosen)
    marked.push("Train and compare")
    assert [plot.key for plot in marked.dialog.report.plots] == ["readers", "mean_scores", "learning_curve"]
    marked.push("Adopt it")
    assert "This site’s readers" in marked.workspace.map.measure.text()
    marked.push("Go back")
    assert "CalcMap (learned)" in marked.workspace.map.measure.text()
    marked.push("Add the 100")
    assert len(marked.dialog.study.pairs) == 220


def test_a_study_of_guesses_is_not_adopted(app, site):
    snapshot = site.snapshot()
    study = design_study(snapshot, "Guesses", [pairs[0] for pairs in anchor_candidates(snapshot)], pairs=100)
    save_study(site, study)
    scores.merge(site, study, simulated_sheets(study, snapshot.index.examples, worst_difference, noises=[None]))
    app.menu("This library’s studies", "Guesses")
    app.push("simulated guesser")
    app.push("Adopt")
    assert "no better than guessing their mean" in texts_in(app.dialog)
    assert site.snapshot().default_measure == snapshot.default_measure
