"""A study's pairs, and the one file in which they go to a reader."""

import uuid
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from calcmap.core.errors import CalcMapError
from calcmap.core.files.documents import from_document, to_document
from calcmap.core.learning.examples import Examples
from calcmap.core.library.case_file import CaseFile
from calcmap.core.library.exchange import copy_cases, packing, unpack
from calcmap.core.library.models import EVERYONE
from calcmap.core.library.snapshot import Snapshot
from calcmap.core.progress import Progress, silent
from calcmap.core.similarity import DEFAULT_MEASURE, MEASURES
from calcmap.core.similarity.pairs import PAPER_GROUPS, PAPER_PAIRS, draw_pairs

SUFFIX = ".calcstudy"
ANCHOR_SCORES = (1, 3, 5, 7, 9)
PAPER_REPEATS = 30
MAX_PAIRS = 5_000

Pair = tuple[int, int]  # ids of cases


@dataclass(frozen=True)
class Study:
    id: str
    title: str
    anchors: tuple[Pair, ...]  # one for each of ANCHOR_SCORES
    pairs: tuple[Pair, ...]
    repeats: tuple[int, ...]  # places in `pairs` that are shown twice
    rounds: tuple[int, ...]  # how many pairs there were after each round
    simulated: bool = False

    def __post_init__(self) -> None:
        whole = self.rounds and self.rounds[-1] == len(self.pairs) and list(self.rounds) == sorted(self.rounds)
        if not (
            whole and len(self.anchors) == len(ANCHOR_SCORES) and all(0 <= r < self.rounds[0] for r in self.repeats)
        ):
            raise CalcMapError("the study’s pairs, repeats and anchors do not fit together")
        if len(self.pairs) > MAX_PAIRS:
            raise CalcMapError(f"a study holds at most {MAX_PAIRS:,} pairs")

    @property
    def cases(self) -> list[int]:
        return sorted({case for pair in self.anchors + self.pairs for case in pair})

    def extended(self, pairs: list[Pair]) -> "Study":
        return replace(self, pairs=self.pairs + tuple(pairs), rounds=(*self.rounds, len(self.pairs) + len(pairs)))


def design_study(
    snapshot: Snapshot,
    title: str,
    anchors: list[Pair],
    pairs: int = PAPER_PAIRS,
    groups: int = PAPER_GROUPS,
    repeats: int = PAPER_REPEATS,
) -> Study:
    examples, rng = _examples(snapshot), np.random.default_rng(0)
    rows = draw_pairs(examples, pairs, groups, excluding=np.searchsorted(examples.ids, anchors))
    if len(rows) < pairs:
        raise CalcMapError(f"this library gives only {len(rows)} such pairs; ask for fewer pairs or groups")
    if repeats > pairs:
        raise CalcMapError("there cannot be more repeats than pairs")
    drawn = tuple((a, b) for a, b in examples.ids[rng.permutation(rows)].tolist())
    repeated = tuple(rng.choice(pairs, repeats, replace=False).tolist())
    return Study(uuid.uuid4().hex, title, tuple(anchors), drawn, repeated, (pairs,), snapshot.simulated)


def anchor_candidates(snapshot: Snapshot) -> list[list[Pair]]:
    """For each anchor's score, pairs that the library's measure puts about there. The organiser has the last word."""
    examples = _examples(snapshot)
    points = snapshot.models.get(MEASURES[DEFAULT_MEASURE], EVERYONE).transform(examples.features, examples.folds)
    rows = draw_pairs(examples, 2000)
    farthest_first = examples.ids[rows[np.argsort(-np.linalg.norm(points[rows[:, 0]] - points[rows[:, 1]], axis=1))]]
    starts = [int(share * len(rows)) for share in (0.03, 0.3, 0.6, 0.85)]
    parts = [*(farthest_first[start:] for start in starts), farthest_first[::-1]]
    return [[(a, b) for a, b in part[:60].tolist()] for part in parts]


def _examples(snapshot: Snapshot) -> Examples:
    if snapshot.index.examples.patient_count < 10:
        raise CalcMapError("a reader study needs a library of at least 10 patients")
    return snapshot.models.training_examples(EVERYONE)


def save_study(library: CaseFile, study: Study) -> None:
    library.attach(f"study/{study.id}", to_document("study", study))


def studies_in(library: CaseFile) -> list[Study]:
    return [
        from_document("study", Study, library.attachment(name), library.folder)
        for name in library.attachments("study/")
    ]


def export_study(library: CaseFile, study: Study, path: Path, progress: Progress = silent) -> None:
    """Pixels, outlines and what was computed from them: no label, id or score."""
    library.upgrade(progress)
    ids = sorted(set(study.cases) & set(library.case_ids()))

    def blinded(row: dict[str, object]) -> dict[str, object]:
        return dict.fromkeys(("case_id", "patient", "lesion"), str(row["id"])) | {
            "labels": "{}",
            "fingerprint": "",
            "fold": 0,
            "collection": "",
        }

    with packing(path, "study", study.title, study.simulated, library.fact("credit")) as packed:
        copy_cases(library, packed, ids, blinded, progress)
        save_study(packed, study)


def open_study(path: Path, progress: Progress = silent) -> tuple[CaseFile, Study]:
    store = CaseFile(unpack(path, "study", "studies", progress))
    store.upgrade(progress)
    if len(studies := studies_in(store)) != 1:
        raise CalcMapError(f"{path}: holds no study")
    return store, studies[0]
