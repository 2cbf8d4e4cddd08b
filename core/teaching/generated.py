"""Lessons made from a library in one go."""

import shutil
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from calcmap.core.errors import CalcMapError
from calcmap.core.lexicon import spoken
from calcmap.core.library.library import Library
from calcmap.core.progress import Progress, silent
from calcmap.core.search.wording import outcome_text
from calcmap.core.teaching.glossary import definition_of
from calcmap.core.teaching.lesson import Lesson
from calcmap.core.teaching.stages import Stage
from calcmap.core.teaching.steps import Step

PROMPT = "How would you describe this, and would you biopsy it?"


def case_step(lesson: Lesson, library: Library, case: int, progress: Progress = silent) -> Step:
    """An unknown that ends on its recorded description, with what those terms mean."""
    step = lesson.step_of_case(library, case, progress)
    labels = step.key.recorded
    title = (
        f"{', '.join(map(spoken, labels.terms)) or 'no terms recorded'}: {outcome_text(labels.pathology)}".capitalize()
    )
    notes = "\n".join(
        f"{spoken(term).capitalize()}: {definition_of(term)}" for term in labels.terms if definition_of(term)
    )
    return replace(step, title=title, notes=notes, prompt=PROMPT, stage=Stage.IMAGE)


def lesson_of_cases(title: str, library: Library, cases: Sequence[int], progress: Progress = silent) -> Lesson:
    if not cases:
        raise CalcMapError("The library has no such cases.")
    lesson = Lesson.create(title)
    steps: list[Step] = []
    try:
        for case in cases:
            progress("Making the lesson", len(steps), len(cases))
            steps.append(case_step(lesson, library, case))
    except BaseException:  # after a Cancel too, so that no patient's image stays in an unfinished lesson
        shutil.rmtree(lesson.store.folder)
        raise
    lesson.save(replace(lesson.outline, steps=tuple(steps)))
    return lesson


def lesson_of_pairs(
    title: str, library: Library, pairs: Sequence[tuple[int, int]], progress: Progress = silent
) -> Lesson:
    """Each pair one case after the other, in an order that does not tell which is malignant; then both side by side."""
    rng = np.random.default_rng()
    lesson = lesson_of_cases(
        title, library, [case for pair in pairs for case in rng.permutation(pair).tolist()], progress
    )
    steps: list[Step] = []
    for first, second in zip(lesson.outline.steps[::2], lesson.outline.steps[1::2], strict=True):
        left, right = (outcome_text(step.key.recorded.pathology) for step in (first, second))
        notes = "Appearance alone could not tell these two apart."
        together = Step(first.panes + second.panes, title=f"Left: {left}. Right: {right}.", notes=notes)
        steps += [first, second, together]
    lesson.save(replace(lesson.outline, steps=tuple(steps)))
    return lesson
