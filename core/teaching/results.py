"""Quiz results: a student's, and a class's pooled."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from calcmap.core.errors import CalcMapError, accessing
from calcmap.core.files.atomic import write_atomically
from calcmap.core.files.tables import csv_bytes, read_table
from calcmap.core.lexicon import Axis, plain, spoken
from calcmap.core.report import Figure, FigureTable, Report, counted
from calcmap.core.teaching.quiz import QuizRecord

COLUMNS = (
    *("student", "lesson", "case", "attempt", "simulated", "pathology", "assessment", "biopsy_right", "found_right"),
    *(f"{axis}{part}" for axis in Axis for part in ("", "_key", "_right")),
)
ResultRow = dict[str, str]  # one attempt, by column
_LOOK_ALIKE = "look-alike"
_WORDS = {True: "yes", False: "no", None: ""}


def results_of(record: QuizRecord) -> list[ResultRow]:
    tries: Counter[object] = Counter()
    results = []
    for attempt in record.attempts:
        tries[attempt.question] += 1
        question, answer, key, grade = attempt.question, attempt.answer, attempt.key, attempt.grade
        result = {
            "student": record.student,
            "lesson": record.lesson,
            "case": f"{_LOOK_ALIKE} {question.look_alike}"
            if question.look_alike
            else f"case {question.step[:6]} {question.step[21:]}".strip(),
            "attempt": str(tries[question]),
            "simulated": _WORDS[attempt.simulated],
            "pathology": key.recorded.pathology or "",
            "assessment": answer.assessment,
        }
        result |= {f"{part}_right": _WORDS[right] for part, right in vars(grade).items()}
        for axis in Axis:
            result |= {axis.value: getattr(answer, axis), f"{axis}_key": " or ".join(getattr(key, axis))}
        results.append(result)
    return results


def save_results(path: Path, results: Iterable[ResultRow]) -> None:
    write_atomically(path, csv_bytes([COLUMNS, *([result[column] for column in COLUMNS] for result in results)]))


def pool_results(paths: Iterable[Path]) -> list[ResultRow]:
    """A file that comes twice, or an earlier and a later file of one student, counts once."""
    pooled = {}
    spellings: dict[str, str] = {}
    for path in paths:
        for row in read_table(path, COLUMNS).rows:
            with accessing(f"{path}, {row.where}", "not a quiz result"):
                result = {column: row.unquoted(column) for column in COLUMNS}
                result |= {
                    c: plain(result[c]) for c in COLUMNS if c.endswith("_right") or c in ("simulated", "pathology")
                }
                if not (result["student"] and result["case"] and row.number("attempt")):
                    raise CalcMapError("the student, the case or the attempt is blank")
                result |= {
                    column: f"{row.number(column) or 0:g}" for column in ("attempt", "assessment") if result[column]
                }
                result["student"] = spellings.setdefault(plain(result["student"]), result["student"])
                if any(result[column] not in _WORDS.values() for column in COLUMNS if column.endswith("_right")):
                    raise CalcMapError("a grade is not yes, no or blank")
                pooled[plain(result["student"]), result["lesson"], result["case"], result["attempt"]] = result
    return list(pooled.values())


def _share(hits: Sequence[bool]) -> Figure:
    return Figure(sum(hits) / len(hits) if hits else float("nan"))


def _figures(results: Sequence[ResultRow]) -> dict[str, Figure]:
    figures = {"cases": Figure(len(results))}
    for part in ("found", *Axis, "biopsy"):
        figures[part] = _share([result[f"{part}_right"] == "yes" for result in results if result[f"{part}_right"]])
    real = [result for result in results if result["simulated"] == "no" and result["assessment"]]
    figures["sensitivity"] = _share([r["assessment"] in "45" for r in real if r["pathology"] == "malignant"])
    figures["specificity"] = _share([r["assessment"] not in "45" for r in real if r["pathology"].startswith("benign")])
    return figures


def summarise(results: Sequence[ResultRow]) -> Report:
    """On first attempts at the lesson's cases. A repeat, or a look-alike, has already been seen with its outcome."""
    first = [r for r in results if r["attempt"] == "1" and not plain(r["case"]).startswith(plain(_LOOK_ALIKE))]
    students = sorted({result["student"] for result in first})
    rows = {student: _figures([result for result in first if result["student"] == student]) for student in students}
    if len(students) > 1:
        rows["The whole class"] = _figures(first)
    columns = {
        "cases": "Cases",
        "found": "Found",
        "morphology": "Morphology",
        "distribution": "Distribution",
        "biopsy": "Biopsy decision",
    }
    note = (
        "The share of first answers that were right; repeats and look-alikes are practice, and do not count."
        " Calling for the biopsy of a suspicious cluster is right, whatever it proved to be."
    )
    if any(result["simulated"] == "no" for result in first):
        columns |= {"sensitivity": "Sensitivity", "specificity": "Specificity"}
        note += " Sensitivity and specificity are on real cases alone;"
        note += " in a teaching set, safe reading has a low specificity."
    confused = Counter(
        f"{' or '.join(map(spoken, result[f'{axis}_key'].split(' or ')))}, called {spoken(result[axis]) or 'nothing'}"
        for result in first
        for axis in Axis
        if result[f"{axis}_right"] == "no"
    )
    tables = [FigureTable("students", "Results", note, columns, rows)]
    if confused:
        often = {pair: {"times": Figure(times)} for pair, times in confused.most_common(8)}
        tables.append(FigureTable("confusions", "Terms most often confused", "", {"times": "Times"}, often))
    return Report(f"{counted(len(first), 'first answer')} by {counted(len(students), 'student')}.", tuple(tables))
