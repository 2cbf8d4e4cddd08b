"""Retrieval beyond `calcmap evaluate`: how stable it is, and how a film library does on other kinds of image."""

import shutil
import tempfile
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial.distance import cdist
from scipy.stats import sem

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
from calcmap.core.lexicon import Pathology, term_agreement
from calcmap.core.library.labels import Labels
from support.data import DATA, marked_rows


def top_ten(library, image, box, patient="nobody"):
    return search(Query.of([(image, mark_region(image, box))], patient), library, Options(top=10), draw_map=False)


def variants(image, box):
    """The same query as another hand, machine or program might give it."""
    whole, spacing = image.frame().pixels, image.spacing
    area = box.grown(25, spacing).within(image.bounds)
    pixels, box = whole[area.slices], box.shifted(-area.x0, -area.y0)
    last, smooth = pixels.shape[1] - 1, cv2.GaussianBlur(pixels.astype(np.float32), (0, 0), 1.5)
    grain = np.std((pixels - smooth)[box.slices])
    finer = cv2.resize(pixels, None, fx=1.5, fy=1.5, interpolation=cv2.INTER_CUBIC)

    def changed(values):
        return from_array(np.clip(np.rint(values.astype(float)), 0, 65535).astype(np.uint16), "changed", spacing)

    jpeg = cv2.imencode(".jpg", pixels.astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, 75])[1]
    return {
        "unchanged": (changed(pixels), box),
        "more noise": (changed(pixels + np.random.default_rng(0).normal(0, 0.5 * grain, pixels.shape)), box),
        "sharpened": (changed(pixels + 0.7 * (pixels - smooth)), box),
        "JPEG at 75": (changed(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE)), box),
        "3 mm larger": (changed(pixels), box.grown(1.5, spacing)),
        "turned": (changed(np.rot90(pixels)), Box(box.y0, last - box.x1, box.y1, last - box.x0)),
        "finer pixels": (
            from_array(finer, "finer", Spacing(spacing.x / 1.5, spacing.y / 1.5)),
            Box.between(1.5 * box.x0, 1.5 * box.y0, 1.5 * box.x1 + 0.5, 1.5 * box.y1 + 0.5),
        ),
        "mirrored": (changed(pixels[:, ::-1]), Box(last - box.x1, box.y0, last - box.x0, box.y1)),
        "multiplied": (changed(pixels * 13.7), box),
    }


def stability(library):
    """How many of the top 10 stay, on average, under each change to the query."""
    kept = defaultdict(list)
    for _, image, cluster in marked_rows("inbreast"):
        tops = {
            name: {n.lesion for n in top_ten(library, *changed).neighbours}
            for name, changed in variants(image, cluster.region.box).items()
        }
        before = tops.pop("unchanged")
        for name, top in tops.items():
            kept[name].append(len(before & top))
    return {name: float(np.mean(counts)) for name, counts in kept.items()}


def digital_share(library):
    """Of the top 10 of its digital cases, and of the library."""
    snapshot = library.snapshot()
    digital = snapshot.index.where(lambda labels: labels.acquisition == "digital")
    queries = (Query.of_row(snapshot, row) for row in np.flatnonzero(digital))
    found = [n for query in queries for n in search(query, library, Options(top=10), draw_map=False).neighbours]
    return np.mean([n.case.labels.acquisition == "digital" for n in found]), digital.mean()


def coin_flip_excess(library, seed, measure="learned"):
    """With outcomes by lot, how much more often than by chance a tile's nearest tile shares its outcome.

    It changes the library.
    """
    examples = library.snapshot().index.examples
    malignant = (np.random.default_rng(seed).random(examples.patient_count) < 0.5)[examples.patients]
    with library.changing() as tables:
        for case, outcome in zip(library.cases(examples.ids), malignant, strict=True):
            labels = replace(case.labels, pathology=Pathology.MALIGNANT if outcome else Pathology.BENIGN)
            tables.update("cases", {"labels": labels.to_text()}, id=case.id)
    snapshot, excess = library.snapshot(), []
    for row in range(0, len(examples), 3):
        tiles = search(Query.of_row(snapshot, row), library, Options(measure=measure)).neighbours
        rows, places = snapshot.index.rows_of(n.case.id for n in tiles), np.array([n.place for n in tiles])
        others, same = (
            examples.patients[rows, None] != examples.patients[rows],
            malignant[rows, None] == malignant[rows],
        )
        nearest = np.where(others, cdist(places, places), np.inf).argmin(axis=1)
        excess.append(same[np.arange(len(rows)), nearest].mean() - same[others].mean())
    return float(np.mean(excess))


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
    share = np.array([np.mean([n.case.labels.pathology == "malignant" for n in each.neighbours]) for each in found])
    hub = Counter(n.lesion for findings in found for n in findings.neighbours).most_common(1)[0][1] / len(found)
    return (
        f"{name}: {len(rows)} queries, {truth.mean():.0%} malignant; top-5 match {figure(bootstrap.mean(match))},"
        f" term agreement {figure(bootstrap.mean(terms))},"
        f" AUC of the top 10’s outcomes {figure(bootstrap.auc(truth, share))}, worst hub {hub:.2f}"
    )


def main():
    # The engine's tests use this module too, and must run where Qt cannot.
    from benchmarks.harness import report, window_on
    from benchmarks.searching import mark_to_findings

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
        mixed = Library(shutil.copytree(folder, Path(folder) / "mixed"))
        import_table(DATA / "inbreast" / "cases.csv", mixed.folder)
        print("Digital share of a digital query’s top 10: {:.0%}, of the library: {:.0%}".format(*digital_share(mixed)))
        for measure in ("learned", "euclidean"):
            excess = [coin_flip_excess(library, seed, measure) for seed in range(6)]
            print(f"Coin-flip excess, {measure}: {100 * np.mean(excess):.1f} ± {100 * sem(excess):.1f} points")


if __name__ == "__main__":
    main()
