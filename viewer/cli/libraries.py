"""The library commands."""

from argparse import Namespace
from collections import Counter
from pathlib import Path

from calcmap.core.errors import CalcMapError, accessing
from calcmap.core.files.atomic import write_atomically
from calcmap.core.imaging.pictures import picture
from calcmap.core.library import keys
from calcmap.core.library.exchange import SUFFIX, export_library, leaving_text, unpack
from calcmap.core.library.imports import ImportReport, import_table
from calcmap.core.library.library import Library
from calcmap.core.library.records import png
from calcmap.core.library.table import CasesTable
from calcmap.core.report import aligned, counted
from calcmap.core.sources.registry import import_folder
from calcmap.viewer.cli.output import complain, confirm, result, show_progress


def upgraded(folder: Path) -> Library:
    """Opened and up to date. Every damaged case is named."""
    library = Library(folder)
    held_its_key = library.holds_its_key
    library.upgrade(show_progress)
    if held_its_key and library.snapshot().keys:
        complain(f"{keys.KEY_MOVED}: see `calcmap library key --help`.")
    for line in library.set_aside():
        complain(line)
    return library


def import_cases(options: Namespace) -> int:
    if options.draft and (options.source.is_dir() or options.source.suffix.lower() == SUFFIX):
        raise CalcMapError(f"{options.source}: only the cases of a table can be imported as drafts")
    if options.source.is_dir():
        return _reported(import_folder(options.source, options.library, show_progress), options)
    if options.source.suffix.lower() == SUFFIX:
        library = Library(unpack(options.source, "library", options.library, show_progress))
        library.train(show_progress)
        return _reported(ImportReport(added=len(library.snapshot().index), notices=library.set_aside()), options)
    table = CasesTable.read(options.source, tuple(options.keep))
    return _reported(
        import_table(table, options.library, options.spacing, options.update_labels, show_progress, options.draft),
        options,
    )


def _reported(report: ImportReport, options: Namespace) -> int:
    for line in report.problems + report.notices:
        complain(line)
    result(vars(report), f"{options.library}: {report}", options.json)
    return int(bool(report.problems))


def info(options: Namespace) -> None:
    library = upgraded(options.library)
    snapshot = library.snapshot()
    index = snapshot.index
    outcomes = Counter(index.labels_at(row).pathology or "unknown" for row in range(len(index)))
    facts = {
        "name": snapshot.name,
        "simulated": snapshot.simulated,
        "credit": snapshot.credit,
        "encoder": library.encoder.title,
        "cases": len(index),
        "lesions": len(set(index.examples.lesions.tolist())),
        "patients": index.examples.patient_count,
        **outcomes,
        "drafts": len(library.case_ids(drafts=True)),
        "set_aside": len(library.set_aside()),
    }
    result(facts, aligned([[key, str(value)] for key, value in facts.items() if value != ""]), options.json)


def upgrade(options: Namespace) -> None:
    library = upgraded(options.library)
    if options.encoder:
        library.use_encoder(options.encoder)
    library.train(show_progress)
    set_aside = library.set_aside()
    result({"cases": len(library.case_ids()), "set_aside": set_aside}, f"{options.library}: up to date", options.json)


def confirm_drafts(options: Namespace) -> None:
    library = upgraded(options.library)
    ids = _ids_named(library, options.case) if options.case else library.case_ids(drafts=True)
    library.confirm(ids)
    library.train(show_progress)
    result({"confirmed": len(ids)}, f"{options.library}: {counted(len(ids), 'case')} confirmed", options.json)


def key(options: Namespace) -> None:
    library = upgraded(options.library)
    if options.take:
        keys.take_keys(options.take)
    if options.save:
        library.share_keys(options.save)
    held = not library.snapshot().lacks_a_key
    result({"has_key": held}, f"{options.library}: this user {'has' if held else 'lacks'} its key", options.json)


def get_collection(options: Namespace) -> int:
    collection = options.collection
    confirm(collection.download.terms_of_use, "Download it?", options.yes)
    return _reported(collection.download.fill(Library.create(options.library, collection.name), show_progress), options)


def _ids_named(library: Library, names: list[str]) -> list[int]:
    found = {name: library.id_of(name) for name in names}
    if missing := [name for name, case in found.items() if case is None]:
        raise CalcMapError(f"{library.folder}: there is no case {missing[0]!r}")
    return list(filter(None, found.values()))


def export(options: Namespace) -> None:
    if options.out.exists() and options.out.suffix.lower() != SUFFIX:
        raise CalcMapError(f"{options.out}: exists, and is not a {SUFFIX} file, so it was left as it is")
    library = upgraded(options.library)
    cases = library.cases(_ids_named(library, options.case) if options.case else library.snapshot().index.examples.ids)
    if options.preview:
        with accessing(options.preview, "cannot be written"):
            options.preview.mkdir(parents=True, exist_ok=True)
        for case in cases:
            crop = library.crop(case.id)
            write_atomically(options.preview / f"case-{case.id}.png", png(picture(crop.patch, crop.cluster.box)))
    texts = [leaving_text(case, options.renumber) for case in cases]
    confirm(texts, f"This text will leave, with {counted(len(cases), 'crop')} (see --preview). Export?", options.yes)
    export_library(library, options.out, [case.id for case in cases], options.renumber, show_progress)
    result({"exported": len(cases)}, f"{options.out}: {counted(len(cases), 'case')}", options.json)


def delete(options: Namespace) -> None:
    library = upgraded(options.library)
    cases = _ids_named(library, options.case)
    confirm([], f"Delete {counted(len(cases), 'case')}? It cannot be undone.", options.yes)
    library.delete(cases)
    result({"deleted": len(cases)}, f"{options.library}: {len(cases)} deleted", options.json)


def rename(options: Namespace) -> None:
    Library(options.library).set_facts(name=options.name)
    result({"name": options.name}, f"{options.library}: now named {options.name}", options.json)
