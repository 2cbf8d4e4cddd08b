from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from calcmap.core.api import CalcMapError, Library, Options, Query, search
from calcmap.core.library.models import EVERYONE
from calcmap.core.similarity import MEASURES
from calcmap.core.studies import analysis, scores
from calcmap.core.studies.agreement import Panel, consensus, kendalls_w, reader_map, spearman
from calcmap.core.studies.showings import Reading, showings
from calcmap.core.studies.study import anchor_candidates, design_study, export_study, open_study, save_study
from support.readers import HIDDEN, simulated_sheets, worst_difference


@pytest.fixture
def study(site):
    snapshot = site.snapshot()
    save_study(
        site, made := design_study(snapshot, "Ours", [pairs[0] for pairs in anchor_candidates(snapshot)], pairs=300)
    )
    return made


def sheets_of(site, study, hidden=worst_difference):
    return simulated_sheets(study, site.snapshot().index.examples, hidden)


def test_the_design(site, study):
    assert (len({frozenset(pair) for pair in study.pairs + study.anchors}), len(set(study.repeats))) == (305, 30)
    with pytest.raises(CalcMapError, match="ask for fewer"):
        design_study(site.snapshot(), "Too many", list(study.anchors), pairs=5000)


def test_each_reader_has_an_order_and_sides_of_their_own_which_a_new_round_keeps(study):
    first, second = showings(study, "Ann"), showings(study, "Bo")
    assert first == showings(study, " ann") == showings(study.extended([(1, 9)]), "Ann")[:-1] != second
    assert {(s.pair, s.showing) for s in first} == {(s.pair, s.showing) for s in second} and len(first) == 330
    assert 0.4 < np.mean([s.cases == study.pairs[s.pair] for s in first]) < 0.6
    places = {(s.pair, s.showing): place for place, s in enumerate(first)}
    assert min(places[pair, 1] - places[pair, 0] for pair in study.repeats) > 60


def test_the_file_for_readers_holds_no_diagnosis(site, study, tmp_path):
    export_study(site, study, path := tmp_path / "study.calcstudy")
    content = path.read_bytes().lower()
    assert not [
        word
        for word in (b"malignant", b"benign", b"pleomorphic", b"grouped", b"assessment", b"000-cc")
        if word in content
    ]
    library, same = open_study(path)
    assert same == study and np.array_equal(
        library.crop(study.pairs[0][0]).patch.levels, site.crop(study.pairs[0][0]).patch.levels
    )


def test_no_score_is_lost_and_going_back_replaces_one(study):
    reading = Reading(study, "Ann", range(200))
    for value in (3, 4, 5):
        reading.score(value)
    reading.step(-2)
    assert reading.given == 4
    reading.score(9)
    resumed = Reading(study, "ANN", range(200))
    assert resumed.position == 3 and sorted(score.value for score in resumed.sheet.scores) == [3, 5, 9]


def test_merging_twice_or_by_csv_changes_nothing(site, study, tmp_path):
    sheet = replace(sheets_of(site, study)[0], reader="=Dr Å; B")
    scores.save_sheet(path := tmp_path / "a.calcscores", sheet)
    assert [scores.merge_file(site, study, path) for _ in range(2)] == [330, 0]
    merged = scores.sheets_in(site, study)
    scores.save_scores_table(table := tmp_path / "scores.csv", site, study, merged)
    assert "'=Dr" in table.read_text(encoding="utf-8") and scores.merge_file(site, study, table) == 0
    elsewhere = Library.create(tmp_path / "elsewhere")
    table.write_text("Reader;Pair;Score\nBo;2;7,5\n;;\nBo;3;\n")
    assert [scores.merge_file(elsewhere, study, table) for _ in range(2)] == [1, 0]
    assert scores.sheets_in(site, study) == merged


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("reader,pair,score\nBo,1,5\nBo,2,11", "outside 0 to 10"),
        ("reader,pair,score\nBo,1,5\nBo,999,1", "no pair 999"),
        ("reader,pair,score\nBo,1,5\nBo,1,6", "two scores for one pair"),
        ("reader,case_a,case_b,score\nBo,000-CC,nobody,5", "no pair of the cases '000-CC' and 'nobody'"),
        ("reader,pair,score,time\nBo,1,5,1700000000000", "line 2: time .* is not in seconds"),
        ("study,reader,pair,score\nid:abc,Bo,1,5", "another study"),
    ],
)
def test_a_bad_file_of_scores_is_refused_whole(site, study, tmp_path, lines, cause):
    (tmp_path / "bad.csv").write_text(lines)
    with pytest.raises(CalcMapError, match=f"bad.csv: .*{cause}"):
        scores.merge_file(site, study, tmp_path / "bad.csv")
    assert not scores.sheets_in(site, study)


def test_the_statistics_against_their_formulas():
    ratings = np.clip(np.rint(np.random.default_rng(0).normal(np.arange(20) / 8, 2, (5, 20))), 0, 4)  # with many ties
    ranks = stats.rankdata(ratings, axis=1) - 10.5
    w = np.square(ranks.sum(axis=0)).sum() / (5 * np.square(ranks).sum())
    assert kendalls_w(ratings) == pytest.approx((w, stats.chi2.sf(5 * 19 * w, 19)))
    assert kendalls_w(ratings[[0, 0]])[0] == pytest.approx(1) and np.isnan(kendalls_w(np.ones((3, 20)))).all()
    gappy = np.where(np.arange(20) < 4, np.nan, ratings[0])
    assert spearman(gappy, ratings[1])[0] == pytest.approx(np.corrcoef(stats.rankdata(ratings[:2, 4:], axis=1))[0, 1])


def test_a_generous_reader_who_stopped_early_does_not_lift_her_pairs():
    truth = np.tile([2.0, 4, 6], 10)
    means = consensus(np.array([truth - 1, np.where(np.arange(30) < 9, truth + 1, np.nan)]))
    assert means == pytest.approx(truth, abs=0.01)


@pytest.mark.parametrize("hidden", HIDDEN)
def test_the_guesser_is_singled_out_and_the_hidden_similarity_is_learned(site, study, hidden):
    sheets = sheets_of(site, study, hidden)
    sheets[1] = replace(sheets[1], scores=sheets[1].scores[30:110])  # stopped early, before any repeat
    panel = Panel.of(study, sheets)
    chosen = panel.most_consistent()
    assert len(chosen) == 4 and "simulated guesser" not in chosen
    places = {series.name: np.array([series.x[0], series.y[0]]) for series in reader_map(panel).series}
    assert max(panel.readers, key=lambda name: np.linalg.norm(places[name] - places["Mean"])) == "simulated guesser"
    errors = analysis.analyse(site.snapshot(), study, panel, chosen, train=True).to_json()["errors"]
    svr, tuned, present, mean, _ = (row["unseen_cases"]["value"] for row in errors.values())
    assert tuned < present < mean and svr < mean


@pytest.mark.parametrize("measure", ["readers", "readers-tuned"])
def test_adopting_and_going_back(site, study, measure):
    examples, query = site.snapshot().index.examples, Query.of_row(site.snapshot(), 10)
    before = search(query, site)

    def liking():
        rows = [
            (row, n.case.id - 1)
            for row in range(0, 144, 4)
            for n in search(Query.of_row(site.snapshot(), row), site, Options(5), draw_map=False).neighbours
        ]
        return worst_difference(examples, np.array(rows)).mean()

    unadopted = liking()
    analysis.adopt(site, study, consensus(Panel.of(study, sheets_of(site, study)[:4]).first), measure)
    assert "readers" in search(query, site).measure_title and liking() > unadopted
    analysis.go_back(site)
    assert search(query, site).to_json() == before.to_json()


@pytest.mark.parametrize(("measure", "seeds"), [("readers", 1), ("readers-tuned", 5)])
def test_random_scores_are_never_adopted(site, study, measure, seeds):
    for seed in range(seeds):
        guesses = np.random.default_rng(seed).uniform(0, 10, len(study.pairs))
        with pytest.raises(CalcMapError, match="no better than guessing their mean"):
            analysis.adopt(site, study, guesses, measure)
    assert measure not in site.snapshot().measures


def test_a_measure_that_does_worse_than_the_present_one_is_not_adopted(site, study):
    snapshot = site.snapshot()
    examples = snapshot.index.examples
    present = snapshot.models.get(MEASURES["learned"], EVERYONE).transform(examples.features, examples.folds)
    first, second = present[np.searchsorted(examples.ids, study.pairs).T]
    with pytest.raises(CalcMapError, match="the present measure predicts the scores clearly better"):
        analysis.adopt(site, study, 10 / (1 + np.square(first - second).sum(axis=1)), "readers")


def test_a_new_round_asks_only_new_pairs(site, study):
    means = consensus(Panel.of(study, sheets_of(site, study)[:4]).first)
    longer = analysis.next_round(site.snapshot(), study, means, 50)
    assert len({frozenset(pair) for pair in longer.pairs}) == 350 and longer.rounds == (300, 350)


def test_a_cell_of_the_scores_table_can_be_corrected_twice(site, study, tmp_path):
    for value in (7.5, 5, 4):
        (table := tmp_path / "scores.csv").write_text(f"reader,pair,score,time\nBo,1,{value},1000")
        assert scores.merge_file(site, study, table) == 1
        assert [score.value for score in scores.sheets_in(site, study)[0].scores] == [value]
