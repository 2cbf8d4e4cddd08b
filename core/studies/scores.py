"""Readers' scores: as files, as CSV, and merged into the organiser's library."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from calcmap.core.errors import CalcMapError, accessing
from calcmap.core.files.atomic import write_atomically
from calcmap.core.files.documents import from_document, to_document
from calcmap.core.files.tables import Row, csv_bytes, read_table
from calcmap.core.library.case_file import CaseFile
from calcmap.core.studies.study import Study

SUFFIX = ".calcscores"
_LATEST_TIME = 1e10


@dataclass(frozen=True)
class Score:
    pair: int  # its place in the study's pairs
    showing: int  # 0, or 1 for the repeat
    value: float
    time: float = 0.0  # of two scores of one showing, the later stands


@dataclass(frozen=True)
class ScoreSheet:
    study: str
    reader: str
    scores: tuple[Score, ...] = ()

    def merged(self, others: Iterable[Score]) -> "ScoreSheet":
        """The result is the same in whatever order, and however often, the scores arrive."""
        ordered = sorted((*self.scores, *others), key=lambda score: (score.time, score.value))
        latest = {(score.pair, score.showing): score for score in ordered}
        return replace(self, scores=tuple(latest[key] for key in sorted(latest)))


def reader_key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def save_sheet(path: Path, sheet: ScoreSheet) -> None:
    write_atomically(path, to_document("scores", sheet))


def read_sheet(path: Path) -> ScoreSheet:
    with accessing(path, "cannot be read"):
        return from_document("scores", ScoreSheet, path.read_bytes(), path)


def sheets_in(library: CaseFile, study: Study) -> list[ScoreSheet]:
    names = sorted(library.attachments(f"scores/{study.id}/"))
    return [from_document("scores", ScoreSheet, library.attachment(name), library.folder) for name in names]


def merge_file(library: CaseFile, study: Study, path: Path) -> int:
    """Take in a reader's file, or a CSV of any readers: all of it or none. Gives how many scores were new."""
    with accessing(path, "cannot be read as scores"):
        return merge(
            library, study, [read_sheet(path)] if path.suffix.lower() == SUFFIX else _from_table(path, library, study)
        )


def merge(library: CaseFile, study: Study, sheets: Iterable[ScoreSheet]) -> int:
    known = {reader_key(sheet.reader): sheet for sheet in sheets_in(library, study)}
    merged = dict(known)
    for sheet in sheets:
        _check(sheet, study)
        key = reader_key(sheet.reader)
        merged[key] = merged.get(key, replace(sheet, scores=())).merged(sheet.scores)
    for key, sheet in merged.items():
        if sheet != known.get(key):
            library.attach(f"scores/{study.id}/{key}", to_document("scores", sheet))
    return sum(len(set(sheet.scores) - set(known[key].scores if key in known else ())) for key, sheet in merged.items())


def _check(sheet: ScoreSheet, study: Study) -> None:
    if sheet.study != study.id:
        raise CalcMapError(f"these scores are from another study than “{study.title}”")
    if not sheet.reader.strip():
        raise CalcMapError("the reader has no name")
    for score in sheet.scores:
        if not 0 <= score.value <= 10:
            raise CalcMapError(f"{sheet.reader} gave pair {score.pair + 1} a score of {score.value:g}, outside 0 to 10")
        if not (0 <= score.pair < len(study.pairs) and score.showing in range(1 + (score.pair in study.repeats))):
            raise CalcMapError(f"the study has no pair {score.pair + 1} with showing {score.showing + 1}")


def _case_names(library: CaseFile) -> dict[int, str]:
    with library.reading() as tables:
        return dict(tables.select("cases", "id", "case_id"))


def save_scores_table(path: Path, library: CaseFile, study: Study, sheets: Iterable[ScoreSheet]) -> None:
    names = _case_names(library)
    rows = [
        (
            f"id:{study.id}",
            sheet.reader,
            s.pair + 1,
            s.showing + 1,
            *(names.get(case, "") for case in study.pairs[s.pair]),
            s.value,
            round(s.time),
        )
        for sheet in sheets
        for s in sheet.scores
    ]
    write_atomically(
        path, csv_bytes([("study", "reader", "pair", "showing", "case_a", "case_b", "score", "time"), *rows])
    )


def _from_table(path: Path, library: CaseFile, study: Study) -> list[ScoreSheet]:
    names = _case_names(library)
    places = {frozenset(names.get(case) for case in pair): place for place, pair in enumerate(study.pairs)}
    known = {
        (reader_key(sheet.reader), s.pair, s.showing): s for sheet in sheets_in(library, study) for s in sheet.scores
    }
    sheets: dict[tuple[str, str], list[Score]] = {}
    for row in read_table(path, ["reader", "score", "pair"], ["reader", "score", "case_a", "case_b"]).rows:
        with accessing(row.where, "cannot be read"):
            if (value := row.number("score")) is None:
                continue
            reader, pair, showing = row.unquoted("reader"), _place_of(row, places), int(row.number("showing") or 1) - 1
            old = known.get((reader_key(reader), pair, showing))
            # The later score stands, so a corrected cell must seem later than the score that was exported.
            time = (row.number("time") or (old.time if old else 0)) + 1
            if time > _LATEST_TIME:  # a score from the far future could never be corrected
                raise CalcMapError(f"time {row.text('time')!r} is not in seconds since 1970; correct or remove it")
            if old and 0 <= old.time - time < 0.5:  # the same cell, corrected once more
                time = old.time + 1e-3
            score = old if old and old.value == value else Score(pair, showing, value, time)
            sheets.setdefault((row.text("study").lower().removeprefix("id:") or study.id, reader), []).append(score)
    if not sheets:
        raise CalcMapError("the table holds no scores")
    for (_, reader), scores in sheets.items():
        if len({(s.pair, s.showing) for s in scores}) < len({(s.pair, s.showing, s.value) for s in scores}):
            raise CalcMapError(f"{reader} has two scores for one pair; give the repeat a 2 in a column called showing")
    return [ScoreSheet(*whose, tuple(scores)) for whose, scores in sheets.items()]


def _place_of(row: Row, places: dict[frozenset[str | None], int]) -> int:
    cases = frozenset(row.unquoted(column) for column in ("case_a", "case_b"))
    if "" in cases:
        return int(row.number("pair") or 0) - 1
    if cases not in places:
        raise CalcMapError(f"the study has no pair of the cases {' and '.join(map(repr, sorted(cases)))}")
    return places[cases]
