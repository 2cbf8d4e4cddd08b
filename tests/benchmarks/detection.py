"""Detection on real mammograms: single calcifications, clusters, and proposals on normal breasts."""

import csv
import time
from collections import defaultdict

import numpy as np

from calcmap.core.detection.proposals import OFFERED_FROM, survey
from calcmap.core.imaging.formats import open_image
from support.data import DATA

MATCH_MM = 0.5
FALSE_PER_CM2 = 0.4


def rows_by_image(table):
    grouped = defaultdict(list)
    for row in csv.DictReader(table.read_text().splitlines()):
        grouped[table.parent / row["image"]].append(row)
    return grouped


def single_calcifications():
    """The share of marked calcifications that are matched one to one, at a fixed rate of false marks."""
    marks, breast_cm2, total = [], 0, 0
    for path, rows in rows_by_image(DATA / "inbreast" / "calcifications.csv").items():
        spacing = float(rows[0]["spacing_mm"])
        image = open_image(path, spacing)
        breast_cm2 += np.count_nonzero(image.frame().pixels) * spacing**2 / 100
        unmatched = [(float(row["x"]), float(row["y"])) for row in rows]
        total += len(unmatched)
        for found in survey(image).calcifications:
            gaps = [np.hypot(found.x - x, found.y - y) * spacing for x, y in unmatched]
            hit = min(gaps, default=np.inf) <= MATCH_MM
            if hit:
                unmatched.pop(int(np.argmin(gaps)))
            marks.append((found.score, hit))
    scores, hits = np.array(sorted(marks, key=lambda mark: -mark[0])).T
    allowed = np.cumsum(1 - hits) <= FALSE_PER_CM2 * breast_cm2
    return int(hits[allowed].sum()), total, scores[allowed].min()


def clusters(table, least_score=OFFERED_FROM):
    """How many boxes hold the centre of one of their image's three best proposals."""
    found = total = 0
    for path, rows in rows_by_image(table).items():
        proposals = survey(open_image(path, float(rows[0]["spacing_x_mm"]))).proposals
        centres = [p.box.centre for p in proposals[:3] if p.score >= least_score]
        for row in rows:
            x0, y0, x1, y1 = (float(row[key]) for key in ("x0", "y0", "x1", "y1"))
            found += any(x0 <= x <= x1 and y0 <= y <= y1 for x, y in centres)
            total += 1
    return found, total


def proposals_on_normals():
    surveys = [survey(open_image(path, 0.1138)) for path in sorted((DATA / "inbreast" / "normal").iterdir())]
    return np.mean([sum(p.score >= OFFERED_FROM for p in found.proposals) for found in surveys])


def main():
    print("Single calcifications: {} of {}, down to a score of {:.1f}".format(*single_calcifications()))
    for name in ("inbreast", "ddsm-films"):
        print("Clusters in {}: {} of {}".format(name, *clusters(DATA / name / "cases.csv")))
    print(f"Proposals on a normal image: {proposals_on_normals():.2f}")
    image = open_image(DATA / "dicom" / "MG1_JPLY", 0.07)
    image.frame()
    started = time.perf_counter()
    survey(image)
    print(f"Find clusters, 14 megapixels at 0.07 mm: {time.perf_counter() - started:.2f} s")


if __name__ == "__main__":
    main()
