"""The library commands."""

from argparse import Namespace
from collections import Counter

from calcmap.core.encoder.running import NAME, encoder_file, require_encoder
from calcmap.core.errors import CalcMapError, blaming
from calcmap.core.files.atomic import write_atomically
from calcmap.core.imaging.pictures import picture
from calcmap.core.library.case import Case
from calcmap.core.library.exchange import SUFFIX, export_library, leaving_text, unpack
from calcmap.core.library.imports import ImportReport, import_table, made_ready
from calcmap.core.library.library import Library
from calcmap.core.library.records import png
from calcmap.core.library.table import CasesTable
from calcmap.core.report import aligned, counted
from calcmap.core.sources import cbis
from calcmap.core.sources.cbis_archive import TERMS_OF_USE, download_cbis
from calcmap.core.sources.folders import import_folder
from calcmap.viewer.cli.output import complain, confirm, result, show_progress


def import_cases(options: Namespace) -> int:
    if options.source.is_dir():
        return _reported(import_folder(options.source, options.library, show_progress), options)
    if options.source.suffix.lower() == SUFFIX:
        library = unpack(options.source, "library", options.library, show_progress)
        report = ImportReport(added=len(library.snapshot().index))
        return _reported(made_ready(library, report, show_progress), options)
    table = CasesTable.read(options.source, tuple(options.keep))
    return _reported(
        import_table(table, options.library, options.spacing, options.update_labels, show_progress), options
    )


def _reported(report: ImportReport, options: Namespace) -> int:
    for line in report.problems + report.notices:
        complain(line)
    if report.added and not encoder_file():
        complain("Searches are more accurate with the image encoder: see `calcmap encoder get --help`.")
    result(vars(report), f"{options.library}: {report}", options.json)
    return int(bool(report.problems))


def info(options: Namespace) -> None:
    library = Library(options.library, show_progress)
    snapshot = library.snapshot()
    index = snapshot.index
    outcomes = Counter(index.labels_at(row).pathology or "unknown" for row in range(len(index)))
    facts = {
        "name": snapshot.name,
        "simulated": snapshot.simulated,
        "credit": snapshot.credit,
        "encoder": NAME if library.encoded else "",
        "cases": len(index),
        "lesions": len(set(index.examples.lesions.tolist())),
        "patients": index.examples.patient_count,
        **outcomes,
    }
    result(facts, aligned([[key, str(value)] for key, value in facts.items() if value != ""]), options.json)


def encode(options: Namespace) -> None:
    require_encoder()
    library = Library(options.library, show_progress)
    count = library.encode(show_progress)
    library.snapshot().models.train_defaults(show_progress)
    result({"encoded": count}, f"{options.library}: {counted(count, 'case')} encoded", options.json)


def get_cbis(options: Namespace) -> int:
    confirm(TERMS_OF_USE, "Download it?", options.yes)
    return _reported(download_cbis(Library.create(options.library, cbis.NAME), progress=show_progress), options)


def _named_cases(library: Library, names: list[str]) -> list[Case]:
    found = {name: library.find(name) for name in names}
    if missing := [name for name, case in found.items() if case is None]:
        raise CalcMapError(f"{library.folder}: there is no case {missing[0]!r}")
    return list(filter(None, found.values()))


def export(options: Namespace) -> None:
    if options.out.exists() and options.out.suffix.lower() != SUFFIX:
        raise CalcMapError(f"{options.out}: exists, and is not a {SUFFIX} file, so it was left as it is")
    library = Library(options.library, show_progress)
    cases = (
        _named_cases(library, options.case) if options.case else library.cases(library.snapshot().index.examples.ids)
    )
    if options.preview:
        with blaming(options.preview, "cannot be written"):
            options.preview.mkdir(parents=True, exist_ok=True)
        for case in cases:
            crop = library.crop(case.id)
            write_atomically(options.preview / f"case-{case.id}.png", png(picture(crop.patch, crop.cluster.box)))
    texts = [leaving_text(case, options.renumber) for case in cases]
    confirm(texts, f"This text will leave, with {counted(len(cases), 'crop')} (see --preview). Export?", options.yes)
    export_library(library, options.out, [case.id for case in cases], options.renumber, show_progress)
    result({"exported": len(cases)}, f"{options.out}: {counted(len(cases), 'case')}", options.json)


def delete(options: Namespace) -> None:
    library = Library(options.library, show_progress)
    cases = _named_cases(library, options.case)
    confirm([], f"Delete {counted(len(cases), 'case')}? It cannot be undone.", options.yes)
    library.delete(case.id for case in cases)
    result({"deleted": len(cases)}, f"{options.library}: {len(cases)} deleted", options.json)


def rename(options: Namespace) -> None:
    Library(options.library).set_facts(name=options.name)
    result({"name": options.name}, f"{options.library}: now named {options.name}", options.json)
