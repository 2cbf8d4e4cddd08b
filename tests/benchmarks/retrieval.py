"""Retrieval beyond `calcmap evaluate`: how stable it is, and how a film library does on other kinds of image."""

import tempfile
from collections import Counter, defaultdict

import cv2
import numpy as np

from benchmarks.harness import report, window_on
from benchmarks.searching import mark_to_findings
from calcmap.core.api import (
    Box,
    Library,
    Options,
    Query,
    Spacing,
    from_array,
    import_table,
    mark_region,
    open_image,
    search,
)
from calcmap.core.evaluation.bootstrap import Bootstrap, figure
from calcmap.core.lexicon import term_agreement
from calcmap.core.library.labels import Labels
from calcmap.core.library.table import CasesTable, marked_row
from support.data import DATA


def marked_rows(name):
    return [(row, *marked_row(row, DATA / name)) for row in CasesTable.read(DATA / name / "cases.csv").rows]


def top_ten(library, image, box, patient="nobody"):
    return search(Query.of([(image, mark_region(image, box))], patient), library, Options(top=10), draw_map=False)


def variants(image, box):
    pixels, spacing, last = image.frame().pixels, image.spacing, image.columns - 1
    dx, dy = 0.1 * box.width, 0.1 * box.height
    finer = cv2.resize(pixels, None, fx=1.5, fy=1.5, interpolation=cv2.INTER_CUBIC)
    return {
        "larger box": (image, Box.between(box.x0 - dx, box.y0 - dy, box.x1 + dx, box.y1 + dy)),
        "finer pixels": (
            from_array(finer, "finer", Spacing(spacing.x / 1.5, spacing.y / 1.5)),
            Box.between(1.5 * box.x0, 1.5 * box.y0, 1.5 * box.x1 + 0.5, 1.5 * box.y1 + 0.5),
        ),
        "mirrored": (
            from_array(pixels[:, ::-1], "mirrored", spacing),
            Box(last - box.x1, box.y0, last - box.x0, box.y1),
        ),
        "multiplied": (from_array(np.rint(pixels * 13.7).astype(np.uint16), "multiplied", spacing), box),
    }


def stability(library):
    """How many of the top 10 stay, on average, under each change to the query."""
    kept = defaultdict(list)
    for _, image, cluster in marked_rows("inbreast"):
        before = {n.lesion for n in top_ten(library, image, cluster.region.box).neighbours}
        for name, changed in variants(image, cluster.region.box).items():
            kept[name].append(len(before & {n.lesion for n in top_ten(library, *changed).neighbours}))
    return {name: float(np.mean(counts)) for name, counts in kept.items()}


def transfer(library, name):
    rows = marked_rows(name)
    labels = [Labels.parse(row.cells) for row, _, _ in rows]
    found = [top_ten(library, image, cluster.region.box, row.text("patient_id")) for row, image, cluster in rows]
    bootstrap = Bootstrap.over(np.array([row.text("patient_id") for row, _, _ in rows]))
    truth = np.array([own.pathology == "malignant" for own in labels], float)
    top5 = [[n.case.labels for n in findings.neighbours[:5]] for findings in found]
    match = np.array(
        [np.mean([(o.pathology == "malignant") == t for o in top]) for top, t in zip(top5, truth, strict=True)]
    )
    terms = np.array(
        [
            np.mean([term_agreement(o.terms, own.terms) for o in top]) if own.terms else np.nan
            for top, own in zip(top5, labels, strict=True)
        ]
    )
    share = np.array([findings.malignancy.malignant / findings.malignancy.patients for findings in found])
    hub = Counter(n.lesion for findings in found for n in findings.neighbours).most_common(1)[0][1] / len(found)
    return (
        f"{name}: {len(rows)} queries, {truth.mean():.0%} malignant; top-5 match {figure(bootstrap.mean(match))},"
        f" term agreement {figure(bootstrap.mean(terms))},"
        f" AUC of the count {figure(bootstrap.auc(truth, share))}, worst hub {hub:.2f}"
    )


def main():
    with tempfile.TemporaryDirectory() as folder:
        import_table(DATA / "cbis-crops" / "cases.csv", folder)
        library = Library(folder)
        print("Of the top 10, there stay:", ", ".join(f"{n} {kept:.1f}" for n, kept in stability(library).items()))
        for name in ("inbreast", "cbis-native", "ddsm-films"):
            print(transfer(library, name))
        app, box = window_on(library), Box(1250, 727, 1335, 807)
        image = open_image(DATA / "inbreast" / "images" / "20587054.png", 0.1138)
        app.state.show_marked(image, mark_region(image, box))
        app.settle()
        report("A real cluster: mark changed to findings drawn", mark_to_findings(app, image, box))
        app.close()


if __name__ == "__main__":
    main()
