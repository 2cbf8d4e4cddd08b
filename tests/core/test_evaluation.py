import shutil

import numpy as np
import pytest
from sklearn.metrics import average_precision_score, f1_score, roc_auc_score

from benchmarks import retrieval as benchmark
from calcmap.core.api import Library, Options, Query, evaluate, import_table, search
from calcmap.core.evaluation.bootstrap import Bootstrap, figure
from calcmap.core.lexicon import Pathology, term_agreement
from calcmap.core.library.labels import Labels
from support.data import DATA, needs_data

RNG = np.random.default_rng(0)
TRUTH = (RNG.random(120) < 0.4).astype(float)
SCORES = np.round(TRUTH + RNG.standard_normal(120), 1)  # with ties


def test_each_resample_agrees_with_scikit_learn():
    bootstrap = Bootstrap.over(np.arange(120) // 2)
    ours = (
        bootstrap.auc(TRUTH, SCORES),
        bootstrap.average_precision(TRUTH, SCORES),
        bootstrap.f_measure(TRUTH, SCORES > 0.5),
    )
    for resample in (0, 1, 77):
        weight = {"sample_weight": bootstrap.weights[resample]}
        oracle = (
            roc_auc_score(TRUTH, SCORES, **weight),
            average_precision_score(TRUTH, SCORES, **weight),
            f1_score(TRUTH, SCORES > 0.5, **weight),
        )
        assert [statistic[resample] for statistic in ours] == pytest.approx(oracle)


def test_more_views_of_the_same_patients_do_not_narrow_an_interval():
    once = figure(Bootstrap.over(np.arange(120)).mean(SCORES))
    fivefold = figure(Bootstrap.over(np.arange(120).repeat(5)).mean(SCORES.repeat(5)))
    assert (once.low, once.high) == pytest.approx((fivefold.low, fivefold.high))
    assert once.high - once.low == pytest.approx(2 * 1.96 * SCORES.std() / np.sqrt(120), rel=0.15)


def test_the_figures_are_those_of_the_search_that_users_get(site):
    figures, snapshot = evaluate(site, quick=True).to_json()["measures"]["learned"], site.snapshot()
    match, agreement = [], []
    for row in range(len(snapshot.index)):
        own = snapshot.index.labels_at(row)
        top = [n.case.labels for n in search(Query.of_row(snapshot, row), site, Options(top=5)).neighbours]
        match += [labels.pathology == own.pathology for labels in top]
        agreement += [term_agreement(labels.terms, own.terms) for labels in top]
    assert (figures["top5_match"]["value"], figures["term_agreement"]["value"]) == pytest.approx(
        (np.mean(match), np.mean(agreement)), abs=1e-4
    )


def test_labels_drawn_by_lot_score_no_better_than_chance(site):
    rng = np.random.default_rng(4)
    for patient in range(72):
        labels = Labels(
            [Pathology.BENIGN, Pathology.MALIGNANT][rng.integers(2)], morphology=(f"term-{rng.integers(3)}",)
        )
        for case in (2 * patient + 1, 2 * patient + 2):
            site.relabel(case, labels)
    figures = evaluate(site, quick=True).to_json()
    assert figures["pathology"]["estimate"]["auc"]["low"] < 0.5
    assert figures["measures"]["learned"]["top5_match"]["low"] < 0.5
    assert figures["term_models"]["learned"]["map"]["value"] < 0.45


def test_a_library_with_no_labels_at_all(site):
    for case in range(1, 145):
        site.relabel(case, Labels())
    figures = evaluate(site).to_json()
    assert figures["pathology"]["estimate"]["auc"]["value"] is None
    assert figures["measures"]["learned"]["other_view_in_top10"]["value"] > 0.5


@needs_data
def test_the_default_keeps_its_accuracy_on_real_cases(cbis):
    report = evaluate(cbis, quick=True).to_json()
    ours, chance = report["measures"]["learned"], report["measures"]["chance"]
    assert all(
        ours[key]["low"] > chance[key]["value"] for key in ("top5_match", "term_agreement", "other_view_in_top10")
    )
    found = {key: figure["value"] for key, figure in (ours | report["term_models"]["learned"]).items()}
    floors = {"top5_match": 0.69, "term_agreement": 0.39, "other_view_in_top10": 0.45, "map": 0.40}
    floors |= {"first_recall": 0.37, "first_right": 0.5}
    assert {key: found[key] for key, floor in floors.items() if found[key] < floor} == {}
    assert found["worst_hub"] <= 0.2 and report["pathology"]["estimate"]["auc"]["value"] >= 0.81


@needs_data
def test_the_answer_is_stable(cbis):
    kept = benchmark.stability(cbis)
    assert min(kept["more noise"], kept["sharpened"], kept["JPEG at 75"], kept["finer pixels"]) >= 8
    assert kept["3 mm larger"] >= 8 and min(kept["turned"], kept["mirrored"], kept["multiplied"]) >= 9.5


@needs_data
def test_digital_queries_find_film_cases_too(cbis, tmp_path):
    import_table(DATA / "inbreast" / "cases.csv", mixed := shutil.copytree(cbis.folder, tmp_path / "mixed"))
    assert benchmark.digital_share(Library(mixed))[0] <= 0.35
