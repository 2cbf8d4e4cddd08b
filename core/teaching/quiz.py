"""A student's way through a lesson's cases as unknowns. It is saved after every answer."""

import hashlib
from dataclasses import dataclass, replace

import numpy as np

from calcmap.core.errors import CalcMapError, accessing
from calcmap.core.files.atomic import write_atomically
from calcmap.core.files.documents import from_document, to_document
from calcmap.core.files.folders import data_folder
from calcmap.core.library.library import Library
from calcmap.core.teaching.generated import case_step
from calcmap.core.teaching.grades import Answer, Grade, grade
from calcmap.core.teaching.lesson import Lesson
from calcmap.core.teaching.steps import AnswerKey, Step

_COMES_BACK_AFTER = 3  # other cases
_MOST_TRIES = 3


@dataclass(frozen=True)
class Question:
    step: str  # the name of its image and cluster, which outlasts a reordering of the lesson
    look_alike: int | None = None  # if set, the id of a neighbour of that step, which is asked in its place


@dataclass(frozen=True)
class Attempt:
    question: Question
    answer: Answer
    key: AnswerKey
    grade: Grade
    simulated: bool


@dataclass(frozen=True)
class QuizRecord:
    student: str
    lesson: str
    waiting: tuple[Question, ...]
    attempts: tuple[Attempt, ...] = ()


def _name(step: Step) -> str:
    return f"{step.panes[step.active].image} {step.cluster.region.box if step.cluster else ''}"


class Quiz:
    def __init__(self, lesson: Lesson, student: str) -> None:
        """Goes on where this student stopped. Earlier answers are graded anew, as a key may have been corrected."""
        self.lesson = lesson
        self._steps = {_name(step): step for step in lesson.outline.steps if step.key.can_be_asked}
        if not self._steps:
            raise CalcMapError("No step of this lesson has an answer key, so there is nothing to ask.")
        digest = hashlib.sha256(f"{lesson.outline.id} {' '.join(student.casefold().split())}".encode()).digest()
        self._path = data_folder() / "quizzes" / f"{digest[:12].hex()}.json"
        old = (
            from_document("quiz", QuizRecord, self._path.read_bytes(), self._path)
            if self._path.exists()
            else QuizRecord(student, "", ())
        )
        met = {question.step for question in (*old.waiting, *(attempt.question for attempt in old.attempts))}
        new = [
            Question(name)
            for name in np.random.default_rng(list(digest)).permutation(list(self._steps)).tolist()
            if name not in met
        ]
        present = set(lesson.store.case_ids())
        waiting = [q for q in old.waiting if q.step in self._steps and q.look_alike in (None, *present)]
        self.record = QuizRecord(
            old.student, lesson.outline.title, (*waiting, *new), tuple(map(self._regraded, old.attempts))
        )

    def _regraded(self, attempt: Attempt) -> Attempt:
        step = None if attempt.question.look_alike else self._steps.get(attempt.question.step)
        key = step.key if step else attempt.key
        return replace(attempt, key=key, grade=replace(grade(attempt.answer, key), found=attempt.grade.found))

    def next_step(self) -> Step | None:
        if not self.record.waiting:
            return None
        question = self.record.waiting[0]
        if not question.look_alike:
            return self._steps[question.step]
        # A look-alike has no step of its own, so its neighbours are found among the lesson's other cases.
        return case_step(self.lesson, Library(self.lesson.store.folder), question.look_alike)

    def answer(self, step: Step, answer: Answer, simulated: bool, whole_image: bool) -> Attempt:
        """A missed case comes back a little later, and before it the case most like it."""
        question, *waiting = self.record.waiting
        lesion = step.cluster.box if whole_image and step.cluster else None
        attempt = Attempt(question, answer, step.key, grade(answer, step.key, lesion), simulated)
        asked = [each.question for each in (*self.record.attempts, attempt)]
        if not attempt.grade.right and asked.count(question) < _MOST_TRIES:
            met = {each.look_alike for each in (*asked, *waiting)}
            alike = (n.case for n in (step.findings.neighbours if step.findings and not question.look_alike else ()))
            fresh = [
                Question(question.step, case.id)
                for case in alike
                if case.id not in met and AnswerKey.of(case.labels).can_be_asked
            ]
            waiting[_COMES_BACK_AFTER:_COMES_BACK_AFTER] = [*fresh[:1], question]
        self._keep(replace(self.record, waiting=tuple(waiting), attempts=(*self.record.attempts, attempt)))
        return attempt

    def _keep(self, record: QuizRecord) -> None:
        with accessing(self._path.parent, "progress cannot be saved there"):
            self._path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(self._path, to_document("quiz", record))
        self.record = record
