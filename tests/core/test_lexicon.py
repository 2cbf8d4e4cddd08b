from itertools import product

import pytest
from pydicom.sr.codedict import codes

from calcmap.core.lexicon import TERMS, Axis, is_suspicious, is_typically_benign, parse_terms, spelled_out, spoken


def morphology(text):
    return " ".join(parse_terms(text, Axis.MORPHOLOGY))


def test_the_wordings_of_dicom():
    assert {code.meaning: morphology(code.meaning) for code in codes.cid6010.concepts.values()} == {
        "Amorphous calcification": "amorphous",
        "Calcified skin of breast": "skin",
        "Calcified suture material": "suture",
        "Coarse (popcorn-like) calcification": "coarse",
        "Dystrophic calcification": "coarse",
        "Eggshell calcification": "rim",
        "Fine linear, branching (casting) calcification": "fine-linear",
        "Fine, linear (casting) calcification": "fine-linear",
        "Fine pleomorphic calcification": "fine-pleomorphic",
        "Heterogeneous calcification": "coarse-heterogeneous",
        "Large rod-like calcification": "rod-like",
        "Lucent-centered calcification": "rim",
        "Macrocalcifications": "macrocalcifications",
        "Microcalcifications of the breast": "",
        "Milk of calcium calcification": "layering",
        "Punctate calcification": "punctate",
        "Round shaped calcification": "round",
        "Vascular calcification": "vascular",
    }
    meanings = sorted(code.meaning for code in codes.cid6012.concepts.values() if "mass" not in code.meaning)
    assert [parse_terms(meaning, Axis.DISTRIBUTION) for meaning in meanings] == [
        (term,) for term in ("diffuse", "grouped", "linear", "regional", "segmental")
    ]


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("Small Round Calcification", "round"),
        ("Amorphous and indistinct calcification", "amorphous"),
        ("Amorphous/Fine and linear calcification", "amorphous fine-linear"),
        ("Fine linear-branching (casting),Coarse heterogenous", "fine-linear coarse-heterogeneous"),
        ("Coarse popcornlike,Oil cyst,Generic", "coarse rim"),
        ("heterogeneous, coarse", "coarse-heterogeneous"),
        ("coarse calcifications, somewhat heterogeneous", "coarse-heterogeneous"),
        ("coarse; coarse heterogeneous", "coarse coarse-heterogeneous"),
        ("coarse, irregular", "coarse-irregular"),
        ("faint amorphous", "amorphous"),
        ("not round", "not-round"),
        ("non-vascular/skin", "non-vascular-skin"),
        ("not coarse, round or rim", "not-coarse-round-or-rim"),
        ("not vascular, pleomorphic", "not-vascular pleomorphic"),
        ("pleomorphic not punctate", "pleomorphic not-punctate"),
        ("round, no amorphous or fine linear", "round no-amorphous-or-fine-linear"),
        ("not rod-like but casting", "not-rod-like fine-linear"),
        ("pleomorphic not seen", "pleomorphic-not-seen"),
        ("not known", ""),
    ],
)
def test_other_wordings(text, terms):
    assert morphology(text) == terms
    assert morphology("; ".join(map(spoken, terms.split()))) == terms  # as the form that edits a case shows them


def test_letters_are_codes_only_below_embeds_headings():
    assert morphology(spelled_out("calcfind", "B,P,H")) == "fine-linear punctate coarse-heterogeneous"
    assert parse_terms(spelled_out("calcdistri", "S"), Axis.DISTRIBUTION) == ("segmental",)
    assert not is_typically_benign(morphology(spelled_out("morphology", "P")))


def test_a_suspicious_wording_is_never_benign_however_it_is_punctuated():
    wordings = [wording for t in TERMS.values() if t.suspicious for wording in (spoken(t.name), *t.wordings)]
    sentences = ["{}", "new {} calcifications", "{}, not vascular", "not round; {}", "({})"]
    for wording, gap, sentence in product(wordings, [" ", ", ", "-", "/", "_", "; "], sentences):
        terms = parse_terms(text := sentence.format(wording.replace(" ", gap)).upper(), Axis.MORPHOLOGY)
        assert any(map(is_suspicious, terms)) and not any(map(is_typically_benign, terms)), text


def test_a_suspicious_wording_that_was_stored_as_a_sites_term():
    assert is_suspicious("fine-linear-casting-calcification") and not is_suspicious("not-amorphous")
