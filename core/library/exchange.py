"""Libraries, lessons and studies as single files.

Nothing is copied as a file. Rows are moved one by one into a new database, so a stranger's schema never
arrives, and nothing that was deleted or left out can linger in what leaves.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from calcmap.core.errors import CalcMapError, accessing
from calcmap.core.files.atomic import move_into_place
from calcmap.core.files.folders import data_folder, new_folder, scratch_folder
from calcmap.core.library.case import Case
from calcmap.core.library.case_file import CaseFile
from calcmap.core.library.keys import NAMELESS, PatientKey
from calcmap.core.library.library import Library
from calcmap.core.library.revisions import MODELS_FROM
from calcmap.core.library.upgrade import set_aside_text
from calcmap.core.progress import Progress, silent
from calcmap.core.storage import database
from calcmap.core.storage.tables import CHECKSUM, Columns

SUFFIX = ".calcmap"
MAX_CASES = 500_000


def copy_cases(
    source: CaseFile,
    target: CaseFile,
    ids: Sequence[int],
    change: Callable[[Columns], Columns] = lambda row: {},
    progress: Progress = silent,
) -> dict[int, int]:
    """Copy cases, with `change` laid over each row of `cases`. Gives each one's id in the target.

    Patients and lesions are hashed again, under the target's own salt, so no library's key can tell anything of them.
    """
    new_ids, salt, encoder = {}, PatientKey(str(target.fact("salt"))), source.encoder.id
    with target.changing() as into:
        for done, case in enumerate(map(int, ids)):
            progress("Copying cases", done, len(ids))
            with source.reading() as tables:
                row, preview, crop = (tables.one(table, id=case) for table in ("cases", "previews", "crops"))
                encoding = tables.one("encodings", id=case, encoder=encoder)
            if not (row and preview and crop):
                raise CalcMapError("a case is missing")
            if row["damage"]:  # it was never searched for names
                raise CalcMapError(set_aside_text(row["case_id"], row["damage"]))
            row |= {column: NAMELESS + salt.hash(str(row[column])) for column in ("patient", "lesion")}
            row |= {"alias": "", "alias_fold": -1, "key_id": ""} | change(row)
            known = into.one("cases", "id", case_id=row["case_id"])
            new_ids[case] = known["id"] if known else into.insert("cases", row)
            for table, other in (("previews", preview), ("crops", crop), ("encodings", encoding)):
                if other and not known:
                    into.insert(table, other | {"id": new_ids[case]})
    return new_ids


@contextmanager
def packing(path: Path, kind: str, name: str, simulated: bool = False, credit: str = "") -> Iterator[CaseFile]:
    """A new one to fill, which then becomes the file. Until then, nothing is written where it will be."""
    if not path.absolute().parent.is_dir():
        raise CalcMapError(f"{path}: cannot be written, as there is no such folder")
    with scratch_folder() as folder:
        packed = CaseFile.create(folder, name, simulated, credit)
        yield packed
        with packed.writing() as tables:
            tables.delete("facts", name="salt")
            tables.set_facts(kind=kind)
            tables.set_facts(**{CHECKSUM: tables.checksum(lambda: None)})
        move_into_place(packed.file, path)


def export_library(
    library: Library, path: Path, ids: Sequence[int] | None = None, renumber: bool = False, progress: Progress = silent
) -> None:
    """All cases, or those of `ids`, with models and credit. With `renumber`, numbers replace the case ids."""
    library.upgrade(progress)
    snapshot = library.snapshot()
    chosen = snapshot.index.examples.ids.tolist() if ids is None else sorted(ids)
    if path.exists() and path.samefile(library.folder / database.FILE_NAME):
        raise CalcMapError(f"{path}: that is the library itself")
    with packing(path, "library", snapshot.name, snapshot.simulated, snapshot.credit) as packed:
        packed.set_facts(encoder=library.fact("encoder"))
        copy_cases(library, packed, chosen, lambda row: {"case_id": f"case-{row['id']}"} if renumber else {}, progress)
        kept, copy = set(chosen), Library(packed.folder)
        scores = snapshot.index.examples.reader_scores.tolist()
        copy.adopt_scores([(int(a), int(b), score) for a, b, score in scores if {a, b} <= kept], snapshot.measure)
        copy.train(progress)


def leaving_text(case: Case, renumber: bool) -> str:
    """Every word that an export holds about a case."""
    cells = case.labels.cells() | {"wording": case.labels.wording, "collection": case.collection}
    name = f"case-{case.id}" if renumber else case.case_id
    return f"{name}\n" + "; ".join(f"{column}: {text}" for column, text in cells.items() if text)


def _checked_facts(path: Path, kind: str, progress: Progress) -> Columns:
    """The facts of a file that is whole, and of the kind expected."""
    database.check(path)
    with database.transaction(path) as tables:
        if (facts := tables.facts()).get("kind") != kind:
            raise CalcMapError(f"this is not a CalcMap {kind} file")
        if tables.count("cases") > MAX_CASES:
            raise CalcMapError(f"holds more than {MAX_CASES:,} cases")
        if facts.get(CHECKSUM) != tables.checksum(partial(progress, "Checking the file", 0, 0)):
            raise CalcMapError("the file is damaged")
    return facts


def unpack(path: Path, kind: str, place: Path | str, progress: Progress = silent) -> Path:
    """Into a new folder or, given the name of a part of the data folder, into a folder of its own there.

    Gives that folder. A file that was unpacked there before stays where it is.
    """
    facts = _checked_facts(path, kind, progress)
    for known in unpacked(place) if isinstance(place, str) else ():
        if known.fact("unpacked_from") == facts[CHECKSUM]:
            return known.folder
    own = {name: str(facts.get(name, "")) for name in ("credit", "measure", "encoder")}
    own |= {"name": str(facts.get("name"))[:200], "unpacked_from": facts[CHECKSUM], "salt": PatientKey.new().secret}
    numbers = {name: facts.get(name) if isinstance(facts.get(name), int) else 0 for name in ("revision", MODELS_FROM)}
    folder = new_folder(place, own["name"]) if isinstance(place, str) else place
    if (folder / database.FILE_NAME).exists():
        raise CalcMapError(f"{folder}: holds a library already; a library file unpacks into a new folder")
    with scratch_folder() as scratch, accessing(path, "cannot be unpacked"):
        draft = scratch / database.FILE_NAME
        with database.transaction(path) as source:
            database.create(draft, own | numbers | {"simulated": bool(facts.get("simulated"))}, source.version)
            with database.transaction(draft, write=True) as into:
                into.copy_from(source, partial(progress, "Unpacking", 0, 0))
        CaseFile(scratch).upgrade(progress)
        folder.mkdir(parents=True, exist_ok=True)
        move_into_place(draft, folder / database.FILE_NAME)
    return folder


def unpacked(folder_kind: str) -> list[CaseFile]:
    """Those of one kind in the data folder. One that cannot be opened is passed over, and none is changed."""
    found = []
    for file in sorted((data_folder() / folder_kind).glob(f"[!.]*/{database.FILE_NAME}")):
        with suppress(CalcMapError):
            found.append(CaseFile(file))
    return found


def unpack_library(path: Path, progress: Progress = silent) -> Library:
    library = Library(unpack(path, "library", "libraries", progress))
    library.upgrade(progress)
    return library
