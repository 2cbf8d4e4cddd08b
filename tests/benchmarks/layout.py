"""How true the map stays when it is fitted to a pane, on real cases."""

import tempfile

import numpy as np
from scipy.spatial.distance import pdist, squareform
from scipy.stats import spearmanr

from calcmap.core.api import Library, Options, Query, import_table
from calcmap.core.layout.mosaic import fill_pane
from calcmap.core.layout.neighbourhood import lay_out
from calcmap.core.search.held_out import HeldOut
from calcmap.core.search.ranking import rank
from support.data import DATA

PANES = (990, 640), (650, 420), (1900, 640), (500, 900)
NEAREST = 5


def judged(offsets, places):
    """Spearman's correlation over all pairs; the share of each case's nearest that are kept; that of the order."""
    jitter = np.random.default_rng(0).normal(0, 1e-6, places.shape)  # or ties would fall in the order of the ranks
    true, drawn = pdist(offsets), pdist(places + jitter)
    near, shown = (squareform(each).argsort(axis=1).argsort(axis=1) <= NEAREST for each in (true, drawn))
    order = spearmanr(np.linalg.norm(places, axis=1).round(4), range(len(places))).statistic
    return spearmanr(true, drawn).statistic, ((near & shown).sum(axis=1).mean() - 1) / NEAREST, order


def report(name, figures):
    pairs, kept, order = np.mean(figures, axis=0)
    least = np.min(figures, axis=0)[2]
    print(f"{name} | all pairs {pairs:.2f} | nearest kept {kept:.0%} | order {order:.2f} (least {least:.2f})")


def main(library):
    snapshot, maps = library.snapshot(), []
    for row in range(0, len(snapshot.index), 4):
        query = Query.of_row(snapshot, row)
        ranking = rank(query, HeldOut.of(query, snapshot), Options())
        offsets = ranking.nearest(30, snapshot.index.examples.lesions).offsets
        maps.append((offsets, lay_out(offsets, range(30))))
    report(f"{len(maps)} maps: the places of the JSON", [judged(offsets, each.places) for offsets, each in maps])
    for width, height in PANES:
        mosaics = [(offsets, fill_pane(each.positions, width, height, 17)) for offsets, each in maps]
        name = f"In {width} × {height}, tiles of {mosaics[0][1].side:.0f}"
        report(name, [judged(offsets, mosaic.centres) for offsets, mosaic in mosaics])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        import_table(DATA / "cbis-crops" / "cases.csv", folder)
        main(Library(folder))
