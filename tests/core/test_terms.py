"""Suggested terms: where they come from, the lexicon's measures, and their grounds on the cluster."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import recall_score

from calcmap.core.annotation.grounds import grounds_for
from calcmap.core.api import Box, Options, Query, evaluate, mark_region, open_image, search
from calcmap.core.features.comparison import Extent
from calcmap.core.lexicon import TERMS, Axis
from calcmap.core.search.terms import within_the_lexicon
from support.data import DATA, needs_data
from support.images import image_of, tissue

SPREADS = [name for name, term in TERMS.items() if term.axis is Axis.DISTRIBUTION]


def first(findings, axis):
    return next(term for term in findings.terms if term.axis is axis)


@given(st.lists(st.floats(0.02, 1), min_size=5, max_size=5), st.integers(1, 200), st.floats(0.2, 90))
def test_a_distribution_never_leads_against_its_measure(scores, count, length):
    fitted = within_the_lexicon({"round": 0.4, **dict(zip(SPREADS, scores, strict=True))}, Extent(count, length))
    assert fitted.pop("round") == 0.4 and 0 <= min(fitted.values()) <= max(fitted.values()) <= 1
    assert max(fitted, key=fitted.get) not in (("grouped",) if round(length) > 20 else ("regional", "diffuse"))


@needs_data
def test_a_short_line_is_not_regional(cbis):
    film = open_image(DATA / "ddsm-films" / "C_0239_1.LEFT_CC.jpg", 0.1)
    found = search(Query.of([(film, mark_region(film, Box(280, 1436, 376, 1632)))], "P_01186"), cbis)
    assert first(found, Axis.DISTRIBUTION).term in ("linear", "grouped")
    assert next(term.score for term in found.terms if term.term == "regional") < 0.02


@pytest.mark.parametrize("term", ["vascular", "rod-like", "rim"])
def test_a_term_that_the_library_lacks_is_suggested_by_simulation_and_says_so(site, term):
    snapshot = site.snapshot()
    rows = [row for row, terms in enumerate(snapshot.index.examples.descriptions) if term in terms]
    queries = [replace(Query.of_row(snapshot, row), fingerprints=()) for row in rows]
    site.delete(snapshot.index.examples.ids[rows].tolist())
    leading = [first(search(query, site, Options(top=5)), Axis.MORPHOLOGY) for query in queries]
    named = [each for each in leading if each.term == term]
    assert 2 * len(named) >= len(leading) > 0 and all(each.by_simulation for each in named)


def test_the_recall_of_the_first_morphology_is_scikit_learns(site):
    snapshot, figures = site.snapshot(), evaluate(site, quick=True).to_json()["term_models"]["learned"]
    examples = snapshot.index.examples
    named = [first(search(Query.of_row(snapshot, row), site), Axis.MORPHOLOGY).term for row in range(len(examples))]
    recalls = [
        recall_score(has, np.array(named) == term)
        for term, has in zip(examples.vocabulary, examples.terms.T, strict=True)
        if TERMS[term].axis is Axis.MORPHOLOGY and has.sum() >= 10
    ]
    assert figures["first_recall"]["value"] == pytest.approx(np.mean(recalls), abs=1e-4)


def dots_and_a_line():
    """Three dots, and a line of 1.6 mm that lies 12 mm from the first."""
    pixels, x, y = tissue()
    for at_x, at_y, length in ((8, 10, 0.3), (12, 12, 0.3), (15, 8, 0.3), (20, 10, 1.6)):
        pixels += 170 * 0.5 ** (((x - at_x) / 0.15) ** 2 + (2 * (y - at_y) / length) ** 4)
    image = image_of(pixels)
    return image, mark_region(image, Box(80, 80, 330, 220))


def test_the_grounds_of_fine_linear_are_the_line_alone():
    grounds = grounds_for("fine-linear", *dots_and_a_line())
    assert [round(0.07 * c.x) for c in grounds.calcifications] == [20]
    assert grounds.sentence == "1 of 4 is long and thin."


def test_the_grounds_of_a_distribution_are_its_extent():
    grounds = grounds_for("regional", *dots_and_a_line())
    assert sorted(round(0.07 * x) for x, _ in grounds.span) == [8, 20]
    assert grounds.sentence.startswith("4 over 12 × 4 mm") and grounds_for("chunky", *dots_and_a_line()) is None
