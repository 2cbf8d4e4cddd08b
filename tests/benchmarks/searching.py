"""Searching and the atlas, at one size of library."""

import sys

import numpy as np
from PySide6.QtCore import QEventLoop
from PySide6.QtWidgets import QApplication

from benchmarks import alternatives
from benchmarks.harness import library_of, once, peak_megabytes, report, timed, window_on
from calcmap.core.api import Library, Options, Query, mark_region, sample_case, search
from calcmap.core.layout.landmarks import lay_out_all
from calcmap.core.layout.mds import distances_between, stress
from calcmap.core.marks.model import Region
from calcmap.core.search.held_out import HeldOut
from calcmap.core.search.ranking import rank


def mark_to_findings(app, image, box):
    """From the release of the mouse until the map and the findings have been painted."""

    def redraw(number):
        before = app.findings
        app.state.marking.draw(app.document, Region.of(box.grown(0.15 * number, image.spacing)))
        while app.findings in (before, None) or app.state.searching.stale:
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        app.window.repaint()

    times = []
    for number in range(1, 11):
        times += timed(lambda run, number=number: run and redraw(number), 1)
        app.let_the_map_rest()
    return times[1:]


def main(count):
    folder, (image, box) = library_of(count).folder, sample_case()
    cluster, rng = mark_region(image, box), np.random.default_rng(0)
    query = Query.of([(image, cluster)])

    def open_and_search():
        search(query, library := Library(folder))
        return library

    library = once(f"{count:,} cases: open, to the first answer", open_and_search)
    report(f"{count:,} cases: search", timed(lambda _: search(query, library), 15))
    app = window_on(library)
    app.state.show_marked(image, cluster)
    app.settle()
    ours = mark_to_findings(app, image, box)

    once(f"{count:,} cases: atlas, in the window", lambda: app.press("A"))
    atlas = app.workspace.map.atlas

    def pan(_):
        zoom, x, y = atlas.viewpoint
        atlas.look_from((zoom, x + 0.003, y + 0.002))
        atlas.viewport().repaint()

    def turn_the_wheel(number):
        atlas.view.zoom_by(1.2 if number % 6 < 3 else 1 / 1.2)
        atlas.viewport().repaint()

    for zoom in (1, 6, 30):
        for name, frame in (("pan", pan), ("zoom", turn_the_wheel)):
            atlas.look_from((zoom, 0, 0))
            app.let_the_map_rest()
            report(f"{count:,} cases: atlas {name} frame at zoom {zoom}", timed(frame, 30))
    print(f"{count:,} cases: peak memory | {peak_megabytes()} MB")
    app.close()

    svr, cases, models = alternatives.trained_svr(rng), rng.random((count, 12)), rng.random((count, 17))
    crop = image.frame().pixels[box.slices].astype(float)
    report(
        f"{count:,} cases: mark changed to findings drawn",
        ours,
        timed(lambda _: alternatives.search(crop, svr, cases, models), 2),
    )
    held_out, pairs = HeldOut.of(query, library.snapshot()), np.hstack([cases, cases])
    lesions = library.snapshot().index.examples.lesions
    theirs = timed(lambda _: svr.predict(pairs), 1)
    for measure in ("learned", "svr"):
        report(
            f"{count:,} cases: scoring, {measure}",
            timed(lambda _, m=measure: rank(query, held_out, Options(measure=m)).nearest(30, lesions), 15),
            theirs,
        )
    if count <= 2_000:
        from sklearn.manifold import smacof

        points = library.snapshot().models.appearance(library.snapshot().index.examples.features)
        true, drawn = distances_between(points), []
        theirs = timed(lambda run: run and drawn.append(smacof(true, n_init=1, random_state=0)[0]), 1)
        report(f"{count:,} cases: atlas layout", timed(lambda _: lay_out_all(points), 3), theirs)
        stresses = (stress(true, distances_between(places)) for places in (lay_out_all(points).places, drawn[0]))
        print("{:,} cases: atlas stress | {:.3f} | {:.3f}".format(count, *stresses))


if __name__ == "__main__":
    main(int(sys.argv[1]))
