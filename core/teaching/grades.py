"""Whether a student's reading of a case is right, and what to tell the student."""

from dataclasses import dataclass
from enum import Enum, auto

from calcmap.core.imaging.geometry import Box
from calcmap.core.lexicon import Axis, Pathology, is_suspicious, is_typically_benign, spoken, term_agreement
from calcmap.core.marks.model import Region
from calcmap.core.teaching.steps import AnswerKey, may_follow_a_duct

ASSESSMENTS = {"2": "benign", "3": "probably benign", "4": "suspicious", "5": "highly suggestive of malignancy"}
_ROUND = {"round", "punctate"}  # one category since the fifth edition of BI-RADS, parted only by size
_BENIGN_WHEN_DIFFUSE = {"amorphous", "coarse-heterogeneous"}
_AS_RECORDED = {"1": ("2", "3"), "2": ("2", "3"), "3": ("3",), "4": ("4",), "5": ("4", "5")}


@dataclass(frozen=True)
class Answer:
    morphology: str = ""
    distribution: str = ""
    assessment: str = ""
    box: Box | None = None

    @property
    def biopsy(self) -> bool:
        return self.assessment in ("4", "5")


@dataclass(frozen=True)
class Grade:
    """None where the thing was not asked."""

    morphology: bool | None
    distribution: bool | None
    biopsy: bool | None
    found: bool | None

    @property
    def right(self) -> bool:
        return False not in vars(self).values()


class _Verdict(Enum):
    RIGHT = auto()
    AS_RECORDED = auto()  # right only because the radiologist read it so
    AGAINST_OWN_TERMS = auto()
    WRONG = auto()


def grade(answer: Answer, key: AnswerKey, lesion: Box | None = None) -> Grade:
    """With `lesion`, the student was to find it on a whole image."""
    found = None
    if lesion:  # a box round half of the breast has found nothing
        found = bool(
            answer.box
            and answer.box.overlap(lesion) > 0.08
            and (Region.of(answer.box).contains(lesion.centre) or Region.of(lesion).contains(answer.box.centre))
        )
    biopsy = _verdict(answer, key) in (_Verdict.RIGHT, _Verdict.AS_RECORDED) if key.decisions else None
    return Grade(
        _accepted(answer.morphology, key.morphology), _accepted(answer.distribution, key.distribution), biopsy, found
    )


def _accepted(given: str, terms: tuple[str, ...]) -> bool | None:
    return any(term_agreement([given], [term]) or {given, term} == _ROUND for term in terms) if terms else None


def _verdict(answer: Answer, key: AnswerKey) -> _Verdict:
    accepted, consistent = answer.biopsy in key.decisions, answer.assessment in _assessments_for(answer)
    if accepted and consistent:
        return _Verdict.RIGHT
    if False not in (_accepted(answer.morphology, key.morphology), _accepted(answer.distribution, key.distribution)):
        if _follows_the_record(answer, key):
            return _Verdict.AS_RECORDED
        # The key itself pairs these terms with this decision, so the student had no other right answer.
        if key.morphology and key.decisions == (answer.biopsy,) and answer.assessment != "5":
            return _Verdict.RIGHT
    return _Verdict.WRONG if consistent else _Verdict.AGAINST_OWN_TERMS


def _assessments_for(answer: Answer) -> list[str]:
    """Those that the lexicon allows for the student's own terms."""
    form, diffuse = answer.morphology, answer.distribution == "diffuse"
    if is_suspicious(form) and not (diffuse and form in _BENIGN_WHEN_DIFFUSE):
        return ["4", "5"]
    if not is_typically_benign(form):
        return list(ASSESSMENTS)
    # A new or growing group of round calcifications may be biopsied.
    doubtful = (form in _ROUND and not diffuse) or may_follow_a_duct([form], [answer.distribution])
    return ["2", "3", "4"] if doubtful else ["2", "3"]


def _follows_the_record(answer: Answer, key: AnswerKey) -> bool:
    """The recorded assessment, or a less sure one with the same decision, unless the educator has overruled it."""
    followed = _AS_RECORDED.get(key.recorded.assessment[:1], ())
    return answer.assessment in followed and not key.overrules_the_record


def feedback(answer: Answer, key: AnswerKey, graded: Grade) -> str:
    said = (
        [] if graded.found is None else ["✓ You found it." if graded.found else "✗ The cluster is the one now boxed."]
    )
    for axis in Axis:
        if (right := getattr(graded, axis)) is not None:
            given, wanted = spoken(getattr(answer, axis)), " or ".join(map(spoken, getattr(key, axis)))
            said.append(f"✓ {given.capitalize()}." if right else f"✗ {wanted.capitalize()}, not {given}.")
    if graded.biopsy is not None:
        said.append(_on_the_decision(answer, key))
    return "   ".join(said)


def _on_the_decision(answer: Answer, key: AnswerKey) -> str:
    verdict, outcome = _verdict(answer, key), key.recorded.pathology
    need = "It needed a biopsy." if True in key.decisions else "It needed no biopsy."
    *first, last = allowed = _assessments_for(answer)
    rule = f"{spoken(answer.morphology).capitalize()} calcifications call for BI-RADS {', '.join(first)} or {last}"
    if verdict is _Verdict.WRONG:
        return f"✗ {need}"
    if verdict is _Verdict.AGAINST_OWN_TERMS:
        return f"✗ {rule}, not {answer.assessment}." + f" {need}" * (len(key.decisions) == 1)
    if verdict is _Verdict.AS_RECORDED:
        as_a_rule = "" if answer.assessment in allowed else f" As a rule, {rule[0].lower()}{rule[1:]}."
        missed = f" It proved {outcome}." if outcome in (Pathology.MALIGNANT, Pathology.HIGH_RISK) else ""
        return f"✓ The radiologist read it so too.{as_a_rule}{missed}"
    if len(key.decisions) > 1:
        return f"✓ {'Biopsy' if answer.biopsy else 'No biopsy'} is reasonable; readers differ on this case."
    if answer.biopsy:
        return "✓ Biopsy was right" + (", although it proved benign." if outcome is Pathology.BENIGN else ".")
    return f"✓ {need}"
