"""Findings in words. The window, the command line and the PDF all say the same."""

from calcmap.core.imaging.mammogram import Mammogram
from calcmap.core.lexicon import TERMS, Axis, Pathology, spoken
from calcmap.core.library.case import Case
from calcmap.core.library.labels import Labels
from calcmap.core.marks.model import Cluster
from calcmap.core.report import counted
from calcmap.core.search.findings import Findings, Malignancy

CASE_MIX = "The library’s case mix, not a clinical risk."
WITHOUT_KEY = (
    "This machine lacks the library’s key, so a tenth of its patients are left out, to be sure that this one is."
    " Ask the library’s owner for its key file, and open it."
)
INTENDED_USE = "For education and research. CalcMap is not a medical device."
_SIDES = {"L": "Left breast", "R": "Right breast"}


def extent_text(count: int, size_mm: tuple[float, float]) -> str:
    length, breadth = (f"{side:.0f}" if size_mm[0] >= 3 and side >= 1 else f"{side:.1f}" for side in size_mm)
    return f"{counted(count, 'calcification')}, {length} × {breadth} mm" if count else "No calcification marked"


def length_text(length_mm: float) -> str:
    return f"{length_mm:.0f} mm" if length_mm >= 3 else f"{length_mm:.1f} mm"


def cluster_text(image: Mammogram, cluster: Cluster) -> str:
    return extent_text(len(cluster.calcifications), cluster.size_mm(image.known_spacing()))


def outcome_text(pathology: Pathology | None) -> str:
    return "benign, not biopsied" if pathology is Pathology.BENIGN_WITHOUT_CALLBACK else pathology or "outcome unknown"


def terms_text(case: Case) -> str:
    labels = case.labels
    return ", ".join(spoken(term) + (" (suggested)" if term in labels.suggested else "") for term in labels.terms)


def case_facts(case: Case, terms: bool = True, outcome: bool = True, notes: bool = True) -> list[str]:
    """Lines about a case. Its id, assessment and notes can each give the outcome away, so they go with it."""
    labels = case.labels
    about = (
        f"{labels.side} {labels.view}".strip(),
        labels.acquisition,
        labels.density and f"density {labels.density}",
        labels.age and f"age {labels.age}",
        case.collection,
    )
    result = (outcome_text(labels.pathology).capitalize(), labels.histology, labels.proof)
    lines = [
        outcome and terms and case.case_id,
        case.simulated and "Simulated case",
        outcome and ", ".join(filter(None, result)),
        terms and terms_text(case).capitalize(),
        outcome and labels.assessment and f"BI-RADS {labels.assessment}",
        extent_text(case.count, case.size_mm) + (" (edited)" if case.edited else ""),
        ", ".join(filter(None, about)),
        *(outcome and terms and notes and f"{name}: {value}" for name, value in labels.notes),
    ]
    return [line for line in lines if isinstance(line, str) and line]


def recorded_text(labels: Labels, terms: bool = True, outcome: bool = True) -> str:
    """What a case was recorded as, as far as it is revealed."""
    parts = (
        terms and ", ".join(map(spoken, labels.terms)),
        outcome and labels.assessment and f"BI-RADS {labels.assessment}",
        outcome and labels.pathology and ", ".join(filter(None, (outcome_text(labels.pathology), labels.histology))),
    )
    said = "; ".join(part for part in parts if isinstance(part, str) and part)
    return said and f"Recorded: {said}"


def counted_text(malignancy: Malignancy, simulated: bool = False) -> str:
    """What follows "7 of 10"."""
    high_risk = f", and {malignancy.high_risk} high risk" if malignancy.high_risk else ""
    return f"nearest {'simulated ' * simulated}patients were malignant{high_risk}"


def count_text(malignancy: Malignancy) -> str:
    high_risk = f", {malignancy.high_risk} high risk" if malignancy.high_risk else ""
    return f"{malignancy.malignant} of the {malignancy.patients} nearest patients malignant{high_risk}"


def base_rate_text(malignancy: Malignancy) -> str:
    return f"Whole library, this kind of image: {malignancy.base_rate:.0%}"


def estimate_text(malignancy: Malignancy) -> str:
    if (estimate := malignancy.estimate) is None:
        return f"No estimate: {malignancy.no_estimate_because}."
    value, low, high = (min(max(round(100 * share), 1), 99) for share in (estimate.value, estimate.low, estimate.high))
    return f"Estimate: {value}% (95% interval {low}–{high}%)"


def pathology_lines(findings: Findings) -> list[str]:
    if (count := findings.malignancy) is None:
        return [findings.no_malignancy_because]
    estimate = estimate_text(count).removesuffix(".")
    return [f"{count_text(count)}. {base_rate_text(count)}.", f"{estimate}.", count.caution or CASE_MIX]


def suggestions_text(findings: Findings, axis: Axis) -> str:
    terms = [term for term in findings.terms if term.axis is axis]
    ranked = (term for term in terms if term.is_ranked)
    best = [f"{spoken(term.term)} {term.score:.2f}{' by simulation' * term.by_simulation}" for term in ranked][:4]
    rare = ", ".join(spoken(term.term) for term in terms if not term.is_ranked)
    return f"{axis.capitalize()}: {', '.join(best) or 'none'}" + (rare and f" (too few examples: {rare})")


def report_sentence(image: Mammogram, cluster: Cluster) -> str:
    """The user's accepted finding. Nothing that CalcMap only suggests or estimates is in it."""
    accepted = [term.term for term in cluster.terms]
    spread = [term for term in accepted if term in TERMS and TERMS[term].axis is Axis.DISTRIBUTION]
    forms = " and ".join(spoken(term) for term in accepted if term not in spread)
    count, _, size = cluster_text(image, cluster).partition(", ")
    number, _, noun = count.partition(" ")
    lie = f" in a {' and '.join(spread)} distribution" if spread else ""
    where = ", ".join(filter(None, (_SIDES.get(image.side or ""), image.view and f"{image.view} view")))
    finding = f"{' '.join(filter(None, (number, forms, noun)))}{lie}{size and f', spanning {size}'}."
    return ("Simulated: " if image.simulated else "") + (f"{where}: {finding}" if where else finding)


def encoder_text(encoder: str) -> str:
    return encoder and f"Pictures are compared by {encoder}."
