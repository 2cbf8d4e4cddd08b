"""What is recorded about a case, and how it is read from the words that people type."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Self

import msgspec

from calcmap.core.errors import CalcMapError, blaming
from calcmap.core.lexicon import (
    Acquisition,
    Axis,
    Pathology,
    is_blank,
    parse_acquisition,
    parse_pathology,
    parse_terms,
    plain,
    spoken,
)
from calcmap.core.library.free_text import diagnosis_only, without_identifiers

LABEL_COLUMNS = (
    *("pathology", "histology", "proof", "acquisition", "morphology", "distribution"),
    *("side", "view", "assessment", "density", "age"),
)
# How suspicious each BI-RADS assessment is. 0 (incomplete) and 6 (known cancer) say nothing of the look.
SUSPICION = {"1": 0.0, "2": 0.0, "3": 1 / 3, "4": 2 / 3, "4A": 0.55, "4B": 2 / 3, "4C": 0.8, "5": 1.0}
_SIDES = {"l": "L", "left": "L", "lt": "L", "r": "R", "right": "R", "rt": "R"}
_DENSITIES = dict(zip("1234abcd", "abcdabcd", strict=True)) | {"0": ""}  # DDSM writes 0 for unknown
MAX_TEXT = 500


@dataclass(frozen=True)
class Labels:
    """Empty means unknown."""

    pathology: Pathology | None = None
    histology: str = ""
    proof: str = ""
    acquisition: Acquisition | None = None
    morphology: tuple[str, ...] = ()
    distribution: tuple[str, ...] = ()
    wording: str = ""  # the source's own words for the terms
    suggested: tuple[str, ...] = ()  # terms accepted from a suggestion: shown, but never learned from
    side: str = ""
    view: str = ""
    assessment: str = ""
    density: str = ""
    age: str = ""
    notes: tuple[tuple[str, str], ...] = ()  # other columns that the user chose to keep

    @property
    def terms(self) -> tuple[str, ...]:
        return self.morphology + self.distribution

    @classmethod
    def parse(cls, cells: Mapping[str, str], keep: tuple[str, ...] = ()) -> Self:
        """From the cells of a cases table, by column."""
        text = {name: "" if is_blank(cells.get(name, "")) else cells[name].strip() for name in LABEL_COLUMNS + keep}
        if long := [name for name, value in text.items() if len(value) > MAX_TEXT]:
            raise CalcMapError(f"{long[0]} is longer than {MAX_TEXT} characters")
        return cls(
            pathology=parse_pathology(text["pathology"]),
            histology=text["histology"],
            proof=text["proof"],
            acquisition=parse_acquisition(text["acquisition"]),
            morphology=parse_terms(text["morphology"], Axis.MORPHOLOGY),
            distribution=parse_terms(text["distribution"], Axis.DISTRIBUTION),
            wording="; ".join(filter(None, (text["morphology"], text["distribution"]))),
            side=_one_of("side", text["side"], _SIDES, "left or right"),
            view=text["view"].upper(),
            assessment=_assessment(text["assessment"]),
            density=_one_of("density", _whole(text["density"]), _DENSITIES, "1 to 4 or a to d"),
            age=_age(text["age"]),
            notes=tuple((name, text[name]) for name in keep if text[name]),
        )

    def cells(self) -> dict[str, str]:
        """The reverse of `parse`."""
        terms = {"morphology": self.morphology, "distribution": self.distribution}
        plainly = {name: str(getattr(self, name) or "") for name in LABEL_COLUMNS}
        return plainly | {name: "; ".join(map(spoken, own)) for name, own in terms.items()} | dict(self.notes)

    def without_identifiers(self, known: Iterable[str] = ()) -> Self:
        """Its free text is often pasted from a report. `known` are the patient's name and ids."""
        histology, proof = (without_identifiers(text, tuple(known)) for text in (self.histology, self.proof))
        return replace(self, histology=histology, proof=proof)

    def for_a_lesson(self) -> Self:
        """Kept columns stay behind, and so does every word of its free text that is not one of pathology."""
        return replace(self, histology=diagnosis_only(self.histology), proof=diagnosis_only(self.proof), notes=())

    def to_text(self) -> str:
        return json.dumps({name: value for name, value in vars(self).items() if value})

    @classmethod
    def from_text(cls, text: str) -> Self:
        with blaming("its labels", "cannot be read"):
            return msgspec.json.decode(text, type=cls)


def _whole(text: str) -> str:
    """A spreadsheet may save 4 as 4.0, and a reader may write the scale's name before it."""
    return re.sub(r"^(?:bi-?rads|acr)\s*|[.,]0+$", "", text, flags=re.IGNORECASE)


def _one_of(column: str, text: str, known: Mapping[str, str], expected: str) -> str:
    if text and plain(text) not in known:
        raise CalcMapError(f"{column} {text!r} is not {expected}")
    return known.get(plain(text), "")


def _assessment(text: str) -> str:
    category = _whole(text).upper().replace(" ", "")
    if category not in ("", "0", "6", *SUSPICION):
        raise CalcMapError(f"assessment {text!r} is not a BI-RADS category from 0 to 6")
    return category


def _age(text: str) -> str:
    years = re.fullmatch(r"(\d{1,3})(?:[.,]\d*)?\s*(?:\+|y|yrs?|years?)?", text, re.IGNORECASE)
    if text and not years:
        raise CalcMapError("age is not a number of years")  # not quoted: it may be a birth date
    return "" if not years else "90+" if int(years[1]) > 89 else str(int(years[1]))
