"""Whom an id in a header or a table names."""

import re
from dataclasses import dataclass
from datetime import date

from calcmap.core.lexicon import is_blank, plain

# What anonymisers write for every patient alike. With a number after it, as in ANON0173, it does name someone.
_PLACEHOLDER = re.compile(
    r"(patient|pat|subject|no)? ?(id)? ?"
    r"(anon(ym[a-z]*)?|de ?id(entified)?|removed|redacted|withheld|hidden|masked|deleted|blank|empty|unspecified"
    r"|not (available|specified)|dummy|default|demo|sample|test|research|teaching|x+|0+|9{4,}|1234(56?)?(789?0?)?)?"
    r" ?(patient|subject)? ?(id)?"
)


def is_placeholder(patient_id: str) -> bool:
    return is_blank(patient_id) or bool(_PLACEHOLDER.fullmatch(plain(patient_id)))


@dataclass(frozen=True)
class Visit:
    """Who was imaged, and when. It is shown on screen, and never stored."""

    patient_id: str = ""
    patient_name: str = ""
    study_uid: str = ""
    image_uid: str = ""
    day: date | None = None

    @property
    def patient(self) -> tuple[str, str]:
        """The id with the name, as two hospitals may give one id to different people. Neither is a placeholder."""
        return patient_of(self), "" if is_placeholder(self.patient_name) else self.patient_name.casefold()


def patient_of(visit: Visit) -> str:
    """Her id. Where an anonymiser has taken it, the examination stands for her; failing that, nothing does."""
    if not is_placeholder(visit.patient_id):
        return visit.patient_id
    return visit.study_uid and f"examination {visit.study_uid}"
