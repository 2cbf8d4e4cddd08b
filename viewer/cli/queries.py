"""query and evaluate."""

from argparse import Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path

from calcmap.core.detection.imported import load_clusters
from calcmap.core.detection.regions import mark_region
from calcmap.core.encoder.protocol import Encoder
from calcmap.core.errors import CalcMapError, accessing
from calcmap.core.evaluation import summary
from calcmap.core.files.tables import Row
from calcmap.core.imaging.formats import open_image
from calcmap.core.imaging.geometry import Spacing
from calcmap.core.imaging.mammogram import Mammogram
from calcmap.core.lexicon import Acquisition, Axis, parse_acquisition
from calcmap.core.library.builtin import builtin_library
from calcmap.core.library.library import Library
from calcmap.core.library.table import CasesTable, marked_row
from calcmap.core.marks.document import read_marks
from calcmap.core.marks.model import Cluster
from calcmap.core.progress import in_processes
from calcmap.core.report import Report, aligned, counted
from calcmap.core.search import wording
from calcmap.core.search.engine import search
from calcmap.core.search.findings import Findings
from calcmap.core.search.query import Options, Query
from calcmap.viewer.bundled import seed_data_folder
from calcmap.viewer.cli.images import say_which_frame
from calcmap.viewer.cli.libraries import upgraded
from calcmap.viewer.cli.output import complain, emit, result, say, show_progress


def library_of(options: Namespace) -> Library:
    if options.library:
        return upgraded(options.library)
    seed_data_folder(show_progress)
    return builtin_library(show_progress)


def search_options(options: Namespace) -> Options:
    return Options(top=options.top, measure=options.measure.lower(), term_model=options.term_model.lower())


def marked_image(options: Namespace) -> tuple[Mammogram, Cluster]:
    image = open_image(options.image, options.spacing)
    if not options.marks:
        say_which_frame(image, options.frame)
        cluster = mark_region(image, options.box or image.bounds, options.frame)
        if options.box and not cluster.calcifications:
            raise CalcMapError(f"{options.image}: no calcification was found in the box {options.box}")
        return image, cluster
    if options.marks.suffix.lower() == ".json" and not options.spacing:
        saved = read_marks(options.marks)
        image = image.with_spacing(saved.spacing if saved.fingerprint == image.fingerprint else None)
    clusters = load_clusters(options.marks, image, options.rescale)
    if options.cluster is None and len(clusters) > 1:
        complain(f"{options.marks}: holds {len(clusters)} clusters; this is the first, and --cluster chooses another")
    number = 1 if options.cluster is None else options.cluster
    if not 1 <= number <= len(clusters):
        raise CalcMapError(f"{options.marks}: there is no cluster {number}; the file holds {len(clusters)}")
    return image, clusters[number - 1]


def query(options: Namespace) -> int:
    if bool(options.image) == bool(options.table):
        raise CalcMapError("query needs either an IMAGE or --table")
    how = search_options(options)
    if options.table and (options.box or options.marks):
        raise CalcMapError("with --table, each row gives its own box or marks; leave out --box and --marks")
    if options.table:
        return _query_table(options, how)
    image, cluster = marked_image(options)
    library = library_of(options)
    asked = Query.of([(image, cluster)], options.patient, options.acquisition, library.encoder)
    findings = search(asked, library, how, progress=show_progress)
    if findings.fold_left_out:
        complain(wording.WITHOUT_KEY)
    if options.patient and not findings.own_patient_left_out:
        complain(f"The library has no patient {options.patient!r}, so no case was left out.")
    if options.json:
        emit(findings.to_json() | {"calcifications": len(cluster.calcifications)})
    else:
        say(f"{wording.cluster_text(image, cluster)}\n{_for_people(findings)}")
    return 0


def _query_table(options: Namespace, how: Options) -> int:
    table, library, failed = CasesTable.read(options.table), library_of(options), False
    if not (rows := table.rows):
        raise CalcMapError(f"{table.path}: the table has no rows below its header")
    work = partial(_query_of_row, table.path, options.spacing, options.patient, options.acquisition, library.encoder)
    for row, found in zip(rows, in_processes(work, rows, len(rows)), strict=True):
        name = row.cells.get("case_id") or row.where
        if isinstance(found, str):
            failed = True
            complain(found)
            continue
        asked, count = found
        findings = search(asked, library, how)
        document = {"case_id": name} | findings.to_json() | {"calcifications": count}
        result(document, f"{name}: {counted(count, 'calcification')}\n{_for_people(findings)}\n", options.json)
    return int(failed)


def _query_of_row(
    table: Path,
    spacing: Spacing | None,
    patient: str | None,
    acquisition: Acquisition | None,
    encoder: Encoder,
    row: Row,
) -> tuple[Query, int] | str:
    """The row's query and its number of calcifications, or what is wrong with it. None of its labels is read."""
    try:
        with accessing(f"{table}, {row.where}", "cannot be read"):
            marked = marked_row(row, table.parent, spacing)
            kind = parse_acquisition(row.text("acquisition")) or acquisition
            return Query.of([marked], row.identifier("patient_id") or patient, kind, encoder), len(
                marked[1].calcifications
            )
    except CalcMapError as error:
        return str(error)


def _for_people(findings: Findings) -> str:
    lines = [wording.suggestions_text(findings, axis) for axis in Axis if findings.holds_a_cluster]
    lines += wording.pathology_lines(findings)
    lines.append(f"Measure: {findings.measure_title}. {findings.measure_training}")
    lines.append(wording.encoder_text(findings.encoder))
    cells = [
        [
            n.case.case_id,
            f"{n.similarity:.1f}",
            wording.outcome_text(n.case.labels.pathology),
            wording.terms_text(n.case),
        ]
        for n in findings.neighbours
    ]
    heading = "Simulated case" if findings.simulated else "Case"
    return "\n".join(lines) + "\n\n" + aligned([[heading, "Similarity", "Outcome", "Terms"], *cells])


def evaluate(options: Namespace) -> None:
    library = library_of(options)
    present(lambda: summary.evaluate(library, options.quick, show_progress), options)


def present(make_report: Callable[[], Report], options: Namespace) -> None:
    """Print a report and, with --out, save it with its plots. A folder that cannot be used fails first."""
    if options.out:
        from calcmap.viewer.launch import start_qt

        with accessing(options.out, "cannot be written"):
            options.out.mkdir(parents=True, exist_ok=True)
        start_qt(offscreen=True)
    report = make_report()
    result(report.to_json(), report, options.json)
    if options.out:
        from calcmap.viewer.widgets.report import plot_pictures, save_report

        save_report(report, plot_pictures(report), options.out)
