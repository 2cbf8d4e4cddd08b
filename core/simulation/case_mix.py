"""Which descriptions the library holds, and how many lesions of each."""

from dataclasses import dataclass


@dataclass(frozen=True)
class LesionKind:
    """BI-RADS terms. The first morphology is the most suspicious, and sets the outcome."""

    morphology: tuple[str, ...]
    distribution: str | None


_COUNTS: dict[tuple[str, ...], dict[str | None, int]] = {
    ("amorphous",): {"grouped": 22, "regional": 5, "linear": 4, "segmental": 4, "diffuse": 3},
    ("amorphous", "punctate"): {"grouped": 5},
    ("coarse-heterogeneous",): {"grouped": 17, "regional": 2, "linear": 3, "segmental": 2},
    ("fine-pleomorphic",): {"grouped": 32, "regional": 5, "linear": 10, "segmental": 9},
    ("fine-pleomorphic", "amorphous"): {"grouped": 6},
    ("fine-linear",): {"grouped": 12, "linear": 14, "segmental": 8},
    ("fine-linear", "fine-pleomorphic"): {"grouped": 8, "linear": 4, "segmental": 6},
    ("punctate",): {"grouped": 11, "regional": 3, "linear": 2, "diffuse": 4},
    ("round",): {"grouped": 9, "regional": 3, "diffuse": 4},
    ("coarse",): {None: 14},
    ("rim",): {None: 14},
    ("vascular",): {None: 14},
    ("skin",): {"grouped": 13},
    ("suture",): {None: 12},
    ("rod-like",): {"linear": 4, "segmental": 5, "diffuse": 4},
    ("layering",): {"grouped": 11, "regional": 3},
}

CASE_MIX = tuple(
    LesionKind(morphology, distribution)
    for morphology, counts in _COUNTS.items()
    for distribution, count in counts.items()
    for _ in range(count)
)
LIBRARY_SIZE: int = len(CASE_MIX)

# Coprime with the library's size, so that every slot comes up once and any run of numbers is varied.
_STRIDE = 121


def slot_of(number: int) -> int:
    """The place of a lesion's description in `CASE_MIX`."""
    return number * _STRIDE % LIBRARY_SIZE
