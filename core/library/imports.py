"""Filling a library. Bad cases are listed and good ones go in, a batch at a time."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from calcmap.core.encoder.protocol import Encoder
from calcmap.core.errors import CalcMapError, accessing, log
from calcmap.core.imaging.geometry import Spacing
from calcmap.core.lexicon import TERMS, Pathology
from calcmap.core.library.case import UNNAMED, NewCase
from calcmap.core.library.library import Added, Library
from calcmap.core.library.records import PackedCase, pack
from calcmap.core.library.table import CasesTable, case_of_row
from calcmap.core.progress import Cancelled, Progress, in_processes, silent
from calcmap.core.report import counted

_BATCH, _MOST_NOTICES = 32, 20


@dataclass(frozen=True)
class Entry:
    """A case that is still to be read. It is sent to another process, so it is small and can be pickled."""

    where: str  # such as "cases.csv, line 7"
    load: Callable[[], NewCase | list[NewCase]]


@dataclass
class ImportReport:
    added: int = 0
    already_there: int = 0
    relabelled: int = 0
    problems: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        counts = (
            (self.already_there, "already there"),
            (self.relabelled, "relabelled"),
            (len(self.problems), "refused"),
        )
        return ", ".join([f"{self.added:,} added", *(f"{count:,} {what}" for count, what in counts if count)])


def import_table(
    table: str | PathLike[str] | CasesTable,
    folder: str | PathLike[str],
    spacing: Spacing | None = None,
    update_labels: bool = False,
    progress: Progress = silent,
    draft: bool = False,
) -> ImportReport:
    """Create or extend the library in `folder` from a cases table, and train it."""
    cases = table if isinstance(table, CasesTable) else CasesTable.read(Path(table))
    if not (rows := cases.rows):
        raise CalcMapError(f"{cases.path}: the table has no rows below its header")
    library = Library.create(folder)
    library.upgrade(progress)
    known = library.folder if library.case_ids() else None
    entries = (
        Entry(f"{cases.path}, {row.where}", partial(case_of_row, row, cases.path.parent, spacing, cases.keep, known))
        for row in rows
    )
    report = import_entries(library, entries, len(rows), update_labels, draft=draft, progress=progress)
    report.notices[:0] = filter(None, [cases.table.notice])
    if cases.dropped:
        report.notices.insert(0, f"Columns left out, as they may hold patient details: {', '.join(cases.dropped)}.")
    return report


def import_entries(
    library: Library,
    entries: Iterable[Entry],
    total: int,
    update_labels: bool = False,
    simulated: bool = False,
    progress: Progress = silent,
    collection: str = "",
    draft: bool = False,
    train: bool = True,
) -> ImportReport:
    """Without `train`, the models are left to be trained when they are first needed."""
    report = ImportReport(notices=library.upgrade(progress))
    doubts: defaultdict[str, list[str]] = defaultdict(list)
    results: dict[tuple[str, str, str], Pathology] = {}
    load = partial(_load, library.encoder, {"collection": collection, "draft": draft})
    for batch in _batches(_loaded(in_processes(load, entries, total), total, report, progress)):
        outcomes = library.add([case for _, case in batch], simulated, update_labels)
        for (where, case), outcome in zip(batch, outcomes, strict=True):
            record = case.record
            report.added += outcome is Added.NEW
            report.relabelled += outcome is Added.UPDATED
            report.already_there += outcome in (Added.ALREADY_THERE, Added.OTHER_LABELS)
            if outcome is Added.OTHER_PIXELS:
                report.problems.append(f"{where}: the library has a case {record.case_id!r} with other pixels")
            for doubt in _doubts(case, outcome):
                doubts[doubt].append(record.case_id)
            lesion, result = (record.patient_id, record.lesion_id, record.labels.side), record.labels.pathology
            if result and results.setdefault(lesion, result) != result:
                doubts["Another view with the same lesion_id has another pathology"].append(record.case_id)
    said = [f"{doubt}: {counted(len(ids), 'case')}, such as {ids[0]!r}." for doubt, ids in doubts.items()]
    report.notices += said[:_MOST_NOTICES]
    if train:
        library.train(progress)
    return report


def _doubts(case: PackedCase, outcome: Added) -> Iterator[str]:
    """What the user should know of a case, though it is no reason to refuse it."""
    record = case.record
    if outcome is Added.OTHER_LABELS:
        yield "Known already with other labels, marks or ids, which stay unless you ask otherwise (--update-labels)"
    if outcome is Added.NEW:
        yield from (f"What looked like patient details was taken out of {column}" for column in record.left_out)
        if record.patient_id.startswith(UNNAMED):
            yield "No patient id, so one patient’s images may retrieve each other"
        if not case.rows["previews"]["count"]:
            yield "No calcification was found"
        own_terms = (term for term in record.labels.terms if term not in TERMS)
        yield from (f"{term!r} is not in the lexicon, and is kept as your own term" for term in own_terms)


def _batches(loaded: Iterator[tuple[str, PackedCase]]) -> Iterator[list[tuple[str, PackedCase]]]:
    """When the work is cancelled or fails, the cases that are ready still go in."""
    batch: list[tuple[str, PackedCase]] = []
    try:
        for case in loaded:
            batch.append(case)
            if len(batch) == _BATCH:
                yield batch
                batch = []
    except (Cancelled, CalcMapError):
        yield batch
        raise
    yield batch


def _loaded(
    outcomes: Iterable[tuple[str, list[PackedCase] | str]], total: int, report: ImportReport, progress: Progress
) -> Iterator[tuple[str, PackedCase]]:
    for done, (where, outcome) in enumerate(outcomes, start=1):
        progress("Adding cases", done, total)
        if isinstance(outcome, str):
            report.problems.append(outcome)
        else:
            yield from ((where, case) for case in outcome)


def _load(encoder: Encoder, about: dict[str, Any], entry: Entry) -> tuple[str, list[PackedCase] | str]:
    """The cases, with `about` laid over their records, or what is wrong with the entry."""
    try:
        with accessing(entry.where, "cannot be imported"):
            loaded = entry.load()
            cases = loaded if isinstance(loaded, list) else [loaded]
            return entry.where, [pack(replace(case, record=replace(case.record, **about)), encoder) for case in cases]
    except CalcMapError as error:
        return entry.where, str(error)
    except Exception as error:  # a fault of the program, which must not cost the other cases their import
        log.exception("an import failed")
        return entry.where, f"{entry.where}: CalcMap met an unexpected {type(error).__name__}; please report it"
