"""The words that describe a case: BI-RADS terms, outcomes and kinds of acquisition."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache

from calcmap.core.errors import CalcMapError


class Axis(StrEnum):
    MORPHOLOGY = "morphology"
    DISTRIBUTION = "distribution"


class Pathology(StrEnum):
    MALIGNANT = "malignant"
    HIGH_RISK = "high risk"
    BENIGN = "benign"
    BENIGN_WITHOUT_CALLBACK = "benign without callback"


class Acquisition(StrEnum):
    FILM = "film"
    DIGITAL = "digital"
    MAGNIFICATION = "magnification"
    TOMOSYNTHESIS = "tomosynthesis"
    SYNTHETIC = "synthetic"


@dataclass(frozen=True)
class Term:
    name: str
    axis: Axis
    wordings: tuple[str, ...] = ()
    suspicious: bool = False


_M, _D = Axis.MORPHOLOGY, Axis.DISTRIBUTION
TERMS = {
    term.name: term
    for term in (
        Term("amorphous", _M, ("indistinct",), suspicious=True),
        Term("coarse-heterogeneous", _M, ("heterogeneous coarse", "heterogeneous"), suspicious=True),
        Term("fine-pleomorphic", _M, ("fine heterogeneous",), suspicious=True),
        Term("pleomorphic", _M, ("pleomorphic or heterogeneous", "polymorphic", "polymorphous"), suspicious=True),
        Term("fine-linear", _M, ("fine and linear", "linear branching", "branching", "casting"), suspicious=True),
        Term("punctate", _M),
        Term("round", _M, ("round and regular", "round shaped", "small round")),
        Term("coarse", _M, ("dystrophic", "popcorn like", "popcornlike", "popcorn")),
        Term("rim", _M, ("lucent centered", "lucent centred", "lucent center", "eggshell", "egg shell", "oil cyst")),
        Term("vascular", _M),
        Term("skin", _M, ("dermal",)),
        Term("suture", _M, ("suture material",)),
        Term("rod-like", _M, ("large rod like", "large rodlike", "rodlike")),
        Term("layering", _M, ("milk of calcium",)),
        Term("grouped", _D, ("clustered", "cluster", "group")),
        Term("regional", _D),
        Term("linear", _D),
        Term("segmental", _D),
        Term("diffuse", _D, ("diffusely scattered", "diffuse scattered", "scattered")),
    )
}

# DDSM's "pleomorphic" was later split in two, and either of them matches it.
KINDS_OF_PLEOMORPHIC = ("fine-pleomorphic", "coarse-heterogeneous")

# BI-RADS' measures of a group. Anything longer is regional, unless it follows ducts.
FEWEST_GROUPED, LONGEST_GROUP_MM = 5, 20

_BLANKS = {"", "n a", "na", "nan", "none", "null", "unknown", "not known", "pending"}


def plain(text: str) -> str:
    """Lower-case words with single spaces: the form in which wordings are compared."""
    return " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold()))


def is_blank(text: str) -> bool:
    return plain(text) in _BLANKS


_WORDINGS = {
    axis: {plain(w): t.name for t in TERMS.values() if t.axis is axis for w in (t.name, *t.wordings)} for axis in Axis
}
# Longest first, so that "coarse heterogeneous" is never read as the benign "coarse".
_PATTERNS = {
    axis: re.compile(r"\b(?:" + "|".join(sorted(wordings, key=len, reverse=True)) + r")\b")
    for axis, wordings in _WORDINGS.items()
}
_FILLERS = {"and", "or", "but", "of", "the", "breast", "distribution", "generic", "calcified", "calcs"} | {
    f"{size}calcification{s}" for size in ("", "micro") for s in ("", "s")
}
_NEGATION = re.compile(r"\b(?:no|not|non|nor|neither|never|without|absent|absence|excluded|negative|rather than)\b")
_DOUBT = r"(?:irregular|granular|atypical|suspicious|malignant)"
# Where a comma or a slash does not part two terms: "fine, linear" is one, and "coarse, irregular" is not benign.
_NO_BREAK = re.compile(
    r"\b(fine(?=\W+(?:and\W+)?(?:linear|pleom|heterog))|and(?=\W+linear)|linear(?=\W+(?:branch|cast))"
    rf"|{_DOUBT}|\w+(?=[^\w;\n]+{_DOUBT}))\b[^\w\n]+"
)

# EMBED records a letter for each term, in columns with these headings.
CODED_COLUMNS = {"calcfind": Axis.MORPHOLOGY, "calcdistri": Axis.DISTRIBUTION}
_CODES = {
    Axis.MORPHOLOGY: "A amorphous, H coarse heterogeneous, I fine pleomorphic, K pleomorphic, F fine linear,"
    " B fine linear branching, P punctate, R round, C coarse popcorn-like, Q coarse, D dystrophic, E rim,"
    " O lucent centered, J oil cyst, V vascular, S skin, U suture, L large rod-like, M milk of calcium, G generic,"
    " 9 benign",
    Axis.DISTRIBUTION: "G grouped, C clustered, R regional, L linear, S segmental, D diffuse",
}


def spelled_out(heading: str, text: str) -> str:
    """Letters are read only below EMBED's own headings: elsewhere, a P may well mean pleomorphic and not punctate."""
    if heading not in CODED_COLUMNS or is_blank(text):
        return text
    codes = dict(entry.split(" ", 1) for entry in _CODES[CODED_COLUMNS[heading]].split(", "))
    return ", ".join(codes.get(part.strip().upper(), part.strip()) for part in text.split(","))


def parse_terms(text: str, axis: Axis) -> tuple[str, ...]:
    """The terms in a cell, as BI-RADS, DICOM, DDSM, EMBED or TOMPEI word them.

    Other words, and terms that are denied, are kept whole as a site's own term.
    """
    if is_blank(text):
        return ()
    text = re.sub(r"heterogen\w*us", "heterogeneous", text.casefold().replace("_", " "))
    phrases = list(map(plain, _phrases(_NO_BREAK.sub(r"\1 ", text))))
    stated = [phrase for phrase in phrases if not _NEGATION.search(phrase)]
    if any(re.search(r"(?<!coarse )heterogeneous", phrase) for phrase in stated):  # however far apart, they are one
        phrases = [re.sub(r"\bcoarse\b(?! popcorn)", "heterogeneous", p) if p in stated else p for p in phrases]
    return tuple(dict.fromkeys(term for phrase in phrases for term in _terms_in(phrase, axis)))


def _phrases(text: str) -> Iterator[str]:
    for clause in re.split(r"[;|\n]|\bbut\b", text):
        start = denial.start() if (denial := _NEGATION.search(clause)) else len(clause)
        *phrases, last = re.split(r"[,/+&]", clause[:start])
        # "No a, b or c" and "no a/b" deny all of them, but "not a, b" denies only the first.
        denied, *rest = [clause[start:]] if re.search(r"\bn?or\b", clause[start:]) else clause[start:].split(",", 1)
        # "A, not b" stands even without its comma, whereas "a not seen" does not.
        names_a_term = any(pattern.search(plain(denied)) for pattern in _PATTERNS.values())
        yield from (*phrases, last, denied) if names_a_term else (*phrases, last + denied)
        for remainder in rest:
            yield from _phrases(remainder)


def _terms_in(words: str, axis: Axis) -> list[str]:
    named = [_WORDINGS[axis][wording] for wording in _PATTERNS[axis].findall(words)]
    if set(_PATTERNS[axis].sub("", words).split()) <= _FILLERS or is_blank(words):
        return named
    # An unknown word may take away what is benign in a term, but "faint amorphous" is still amorphous.
    suspicious = [] if _NEGATION.search(words) else [term for term in named if TERMS[term].suspicious]
    return suspicious or [words.replace(" ", "-")]


def parse_pathology(text: str) -> Pathology | None:
    if is_blank(text):
        return None
    words = plain(text)
    if (named := {"b": "benign", "m": "malignant"}.get(words, words)) not in list(Pathology):
        raise CalcMapError(f"pathology {text!r} is not one of: {', '.join(Pathology)}, or blank")
    return Pathology(named)


def parse_acquisition(text: str) -> Acquisition | None:
    if is_blank(text):
        return None
    if plain(text) not in list(Acquisition):
        raise CalcMapError(f"acquisition {text!r} is not one of: {', '.join(Acquisition)}, or blank")
    return Acquisition(plain(text))


@lru_cache(maxsize=1024)
def is_suspicious(term: str) -> bool:
    """A library may have stored such a wording as a site's own term, as in "fine-linear-casting"."""
    return any(TERMS[known].suspicious for known in parse_terms(term, Axis.MORPHOLOGY) if known in TERMS)


def is_typically_benign(term: str) -> bool:
    return term in TERMS and TERMS[term].axis is Axis.MORPHOLOGY and not TERMS[term].suspicious


def term_agreement(first: Iterable[str], second: Iterable[str]) -> float:
    """The Jaccard index of two descriptions, where "pleomorphic" matches either of its successors."""
    a, b = set(first), set(second)
    if "pleomorphic" in a | b:
        a, b = ({"pleomorphic" if t in KINDS_OF_PLEOMORPHIC else t for t in terms} for terms in (a, b))
    return len(a & b) / len(a | b) if a | b else 0.0


def spoken(term: str) -> str:
    """A term as it is written in a report."""
    return term if term == "rod-like" else term.replace("-", " ")
