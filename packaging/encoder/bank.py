"""The training pictures, drawn once and kept on disk, since drawing one takes longer than learning from it.

Each subject has three: its first view through two machines, and its second view through a third.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.random import Generator

from calcmap.core.arrays import Array
from encoder import teacher
from encoder.films import Film
from encoder.machines import photograph
from encoder.subjects import (
    DISTRIBUTIONS,
    MORPHOLOGIES,
    NORMAL,
    Subject,
    normal_subject,
    real_subject,
    simulated_subject,
)

SHARD_SIZE = 500
CLASSES = (*MORPHOLOGIES, NORMAL, *DISTRIBUTIONS)
LEVELS = 28  # to a unit of a picture's planes, which are kept in 8 bits
_REAL_SHARE, _NORMAL_SHARE = 0.2, 0.06
_TAUGHT_SHARE = 0.2  # of the simulated subjects: the teacher is slow


def draw_shard(folder: Path, number: int, lesions: list[Film], normal: list[Film]) -> None:
    rng = np.random.default_rng(number)
    subjects = [_subject(rng, lesions, normal) for _ in range(SHARD_SIZE)]
    pictures = [[photograph(rng, subject.views[view]) for view in (0, 0, 1)] for subject in subjects]
    planes = [[np.clip(np.rint(p.planes * LEVELS), -127, 127).astype(np.int8) for p in three] for three in pictures]
    taught = [index for index, subject in enumerate(subjects) if not subject.terms or rng.random() < _TAUGHT_SHARE]
    tokens = np.full((SHARD_SIZE, teacher.WIDTH), np.nan, np.float16)
    tokens[taught] = teacher.tokens_of([subjects[index].views[0] for index in taught])
    np.save(folder / f"{number:04}.npy", np.array(planes))
    np.savez(
        folder / f"{number:04}.npz",
        pixel_mm=np.array([[picture.pixel_mm for picture in three] for three in pictures], np.float32),
        classes=np.array([[term in subject.terms for term in CLASSES] for subject in subjects], np.float32),
        facts=np.array([subject.facts for subject in subjects], np.float32),
        tokens=tokens,
    )


def _subject(rng: Generator, lesions: list[Film], normal: list[Film]) -> Subject:
    if (draw := rng.random()) < _REAL_SHARE:
        return real_subject(rng, lesions[rng.integers(len(lesions))])
    if draw < _REAL_SHARE + _NORMAL_SHARE:
        return normal_subject(rng, normal)
    return simulated_subject(rng, normal if rng.random() < 0.25 else lesions)


@dataclass(frozen=True, eq=False)
class Bank:
    """What is not known of a subject is NaN."""

    shards: list[Array]  # each (SHARD_SIZE, 3, 3, SIDE, SIDE), mapped from disk
    pixel_mm: Array  # (n_subjects, 3)
    classes: Array  # (n_subjects, len(CLASSES)): 0 or 1, and all 0 for a real lesion
    facts: Array  # (n_subjects, len(FACTS))
    tokens: Array  # (n_subjects, teacher.WIDTH)

    @classmethod
    def read(cls, files: list[Path]) -> Self:
        labels = [dict(np.load(file)) for file in files]
        shards = [np.load(file.with_suffix(".npy"), mmap_mode="r") for file in files]
        return cls(shards, **{name: np.concatenate([each[name] for each in labels]) for name in labels[0]})

    def __len__(self) -> int:
        return len(self.classes)

    def planes(self, subjects: Array) -> Array:
        """(n_subjects, 3, 3, SIDE, SIDE), in 8 bits."""
        return np.stack([self.shards[subject // SHARD_SIZE][subject % SHARD_SIZE] for subject in subjects])
