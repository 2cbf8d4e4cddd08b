"""A lesson: steps, with the images and cases that they show. It needs no library."""

import hashlib
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from calcmap.core.files.documents import from_document, to_document
from calcmap.core.files.folders import new_folder
from calcmap.core.library.case_file import CaseFile
from calcmap.core.library.exchange import copy_cases, packing, unpack, unpacked
from calcmap.core.library.labels import Labels
from calcmap.core.library.library import Library
from calcmap.core.progress import Progress, silent
from calcmap.core.search.engine import search
from calcmap.core.search.findings import Findings
from calcmap.core.search.query import Options, Query
from calcmap.core.storage.tables import Columns
from calcmap.core.teaching.images import copy_image, erase_text_in_old_images, store_image, without_erased
from calcmap.core.teaching.steps import AnswerKey, Pane, Step

SUFFIX = ".calclesson"
MAX_STEPS = 500
_NEIGHBOURS = 15  # few enough to be seen from the back of a room


@dataclass(frozen=True, eq=False)
class LessonOutline:
    id: str
    title: str
    steps: tuple[Step, ...] = ()
    notice: str = ""  # shown with every step


class Lesson:
    def __init__(self, store: CaseFile, progress: Progress = silent) -> None:
        self.store = store
        store.upgrade(progress)
        self.outline = from_document("lesson", LessonOutline, store.attachment("lesson"), store.fact("name"))
        if store.writable:
            self._take_out_names(progress)

    def _take_out_names(self, progress: Progress) -> None:
        """An older CalcMap copied free text as it was typed, and did not look for names on the breast."""
        clean = _relabelled(self.outline, Labels.without_identifiers)
        if erase_text_in_old_images(self.store, progress):
            clean = self._without_erased(clean)
        if clean is not self.outline:
            self.save(clean)

    def _without_erased(self, outline: LessonOutline) -> LessonOutline:
        return replace(outline, steps=tuple(without_erased(self.store, step) for step in outline.steps))

    @classmethod
    def create(cls, title: str, notice: str = "", folder: Path | None = None) -> Self:
        store = CaseFile.create(folder or new_folder("lessons", title), title)
        store.attach("lesson", to_document("lesson", LessonOutline(uuid.uuid4().hex, title, notice=notice)))
        return cls(store)

    @classmethod
    def unpack(cls, path: Path, progress: Progress = silent) -> Self:
        return cls(CaseFile(unpack(path, "lesson", "lessons", progress)), progress)

    def save(self, outline: LessonOutline) -> None:
        self.store.attach("lesson", to_document("lesson", outline))
        self.store.set_facts(name=outline.title)
        self.outline = outline

    @property
    def cases(self) -> list[int]:
        """Those that its steps show."""
        return sorted({case for step in self.outline.steps for case in _cases_of(step.findings)})

    def export(self, path: Path, progress: Progress = silent) -> None:
        """Only what the present steps show: a step that was deleted leaves nothing behind."""
        steps = self.outline.steps
        with packing(path, "lesson", self.outline.title, credit=self.store.fact("credit")) as packed:
            copy_cases(self.store, packed, self.cases, _with_labels_for_a_lesson, progress)
            for name in sorted({pane.image for step in steps for pane in step.panes}):
                copy_image(self.store, packed, name)
            leaving = _relabelled(self._without_erased(self.outline), Labels.for_a_lesson)
            packed.attach("lesson", to_document("lesson", leaving))

    def carry(self, findings: Findings, source: CaseFile) -> Findings:
        """The same findings, on copies of their cases under names that give nothing away."""
        if source.file == self.store.file:
            return findings

        def renamed(row: Columns) -> Columns:
            labels = _with_labels_for_a_lesson(row)
            digest = hashlib.sha256(row["measurements"] + labels["labels"].encode()).hexdigest()
            return labels | {"id": None, "case_id": f"Case {digest[:8]}"}

        ids = copy_cases(source, self.store, _cases_of(findings), renamed)
        self.store.add_credit(source.fact("credit"))
        copies = {case.id: case for case in self.store.cases(ids.values())}
        return findings.with_each(
            lambda n: replace(n, case=copies[ids[n.case.id]], other_views=tuple(ids[v] for v in n.other_views))
        )

    def step_of_case(self, source: Library, case_id: int, progress: Progress = silent) -> Step:
        """A library's case among its neighbours, with its recorded labels as the key."""
        source.upgrade(progress)
        snapshot, (case,) = source.snapshot(), source.cases([case_id])
        image, cluster = source.crop(case_id).as_image("case", case.labels, case.simulated)
        query = Query.of_row(snapshot, snapshot.index.row_of(case_id) or 0)
        findings = search(query, source, Options(top=_NEIGHBOURS), progress=progress)
        if source.file == self.store.file:  # a lesson's cases were picked, so a count among them would mislead
            findings = replace(
                findings,
                terms=(),
                malignancy=None,
                no_malignancy_because="These are the lesson’s own cases.",
                simulated=case.simulated,
            )
        pane = Pane(store_image(self.store, image, 0), (cluster,))
        return Step((pane,), findings=self.carry(findings, source), key=AnswerKey.of(case.labels.for_a_lesson()))


def _with_labels_for_a_lesson(row: Columns) -> Columns:
    return {"labels": Labels.from_text(row["labels"]).for_a_lesson().to_text()}


def _relabelled(outline: LessonOutline, change: Callable[[Labels], Labels]) -> LessonOutline:
    """With every copy of a case's labels changed. The same object, if that changes nothing."""

    def of_step(step: Step) -> Step:
        key, neighbours = step.key, step.findings.with_further if step.findings else ()
        if all(change(labels) == labels for labels in (key.recorded, *(n.case.labels for n in neighbours))):
            return step
        findings = step.findings and step.findings.with_each(
            lambda n: replace(n, case=replace(n.case, labels=change(n.case.labels)))
        )
        return replace(step, key=replace(key, recorded=change(key.recorded)), findings=findings)

    steps = tuple(map(of_step, outline.steps))
    return outline if steps == outline.steps else replace(outline, steps=steps)


def _cases_of(findings: Findings | None) -> Sequence[int]:
    return [case for n in findings.with_further for case in (n.case.id, *n.other_views)] if findings else []


def lessons_here() -> list[tuple[str, CaseFile]]:
    """The title and the store of each lesson in the data folder."""
    return [(str(store.fact("name")), store) for store in unpacked("lessons") if not store.fact("shipped")]
