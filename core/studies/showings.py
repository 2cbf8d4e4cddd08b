"""One reader working through a study. Every score is on disk before the next pair shows."""

import hashlib
import time
from collections.abc import Container
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from calcmap.core.errors import accessing
from calcmap.core.files.folders import data_folder
from calcmap.core.studies.scores import SUFFIX, Score, ScoreSheet, read_sheet, reader_key, save_sheet
from calcmap.core.studies.study import Pair, Study


@dataclass(frozen=True)
class Showing:
    pair: int
    showing: int
    cases: Pair  # left, then right


def _digest(*parts: str) -> bytes:
    return hashlib.sha256("\0".join(parts).encode()).digest()[:12]


def _folder(study: Study) -> Path:
    return data_folder() / "scores" / _digest(study.id).hex()


def local_sheets(study: Study) -> list[ScoreSheet]:
    """Of those who have read this study on this machine."""
    return [read_sheet(path) for path in sorted(_folder(study).glob(f"*{SUFFIX}"))]


def showings(study: Study, reader: str) -> list[Showing]:
    """Shuffled for this reader, round by round, so that a new round leaves the earlier ones as they were."""
    rng, order = np.random.default_rng(list(_digest(study.id, reader_key(reader)))), []
    for start, end in zip((0, *study.rounds), study.rounds, strict=False):
        times = dict(zip(((pair, 0) for pair in range(start, end)), rng.random(end - start), strict=True))
        for pair in (pair for pair in study.repeats if start <= pair < end):
            # A third of the round or more lies between the two, so that the reader has forgotten the first.
            times[pair, 0], times[pair, 1] = sorted((times[pair, 0], (times[pair, 0] + rng.uniform(1 / 3, 2 / 3)) % 1))
        for pair, showing in sorted(times, key=times.__getitem__):
            a, b = study.pairs[pair]
            order.append(Showing(pair, showing, (a, b) if rng.random() < 0.5 else (b, a)))
    return order


class Reading:
    def __init__(self, study: Study, reader: str, present: Container[int]) -> None:
        """Goes on where this reader stopped. Pairs with a case that is not `present` are passed over."""
        self._path = _folder(study) / f"{_digest(reader_key(reader)).hex()}{SUFFIX}"
        self.sheet = read_sheet(self._path) if self._path.exists() else ScoreSheet(study.id, reader.strip())
        self.order = [each for each in showings(study, reader) if all(case in present for case in each.cases)]
        self.position = self.first_unscored

    @property
    def first_unscored(self) -> int:
        scored = {(score.pair, score.showing) for score in self.sheet.scores}
        return next(
            (n for n, each in enumerate(self.order) if (each.pair, each.showing) not in scored), len(self.order)
        )

    @property
    def current(self) -> Showing | None:
        return self.order[self.position] if self.position < len(self.order) else None

    @property
    def given(self) -> float | None:
        """The score that the current pair already has, after going back."""
        here = (self.current.pair, self.current.showing) if self.current else None
        return next((score.value for score in self.sheet.scores if (score.pair, score.showing) == here), None)

    def score(self, value: float) -> None:
        if current := self.current:
            latest = max((score.time for score in self.sheet.scores), default=0)  # the clock may have been set back
            sheet = self.sheet.merged([Score(current.pair, current.showing, value, max(time.time(), latest + 0.001))])
            with accessing(self._path.parent, "scores cannot be saved there"):
                self._path.parent.mkdir(parents=True, exist_ok=True)
            save_sheet(self._path, sheet.merged(read_sheet(self._path).scores) if self._path.exists() else sheet)
            self.sheet, self.position = sheet, self.position + 1

    def step(self, steps: int) -> None:
        self.position = min(max(self.position + steps, 0), self.first_unscored)
