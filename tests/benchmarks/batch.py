"""Starting, the commands, and the long jobs, at their usual size and at ten times that."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np

from benchmarks import alternatives
from benchmarks.harness import film, film_paths, library_of, once, report, timed
from calcmap.core.api import Spacing, builtin_library, evaluate, from_array, import_table, survey
from calcmap.core.library.exchange import export_library, unpack_library
from calcmap.core.teaching.generated import lesson_of_cases
from support.cases import write_rows

WINDOW = """
from PySide6.QtCore import QTimer
from calcmap.viewer.launch import start_qt
application = start_qt()
from calcmap.viewer.window import MainWindow
window = MainWindow()
window.show()
window.state.libraries.changed.connect(lambda: QTimer.singleShot(0, window.close))
window.begin()
application.exec()
"""


def python(*arguments, **environment):
    subprocess.run(
        [sys.executable, *map(str, arguments)], check=True, capture_output=True, env=os.environ | environment
    )


def native_crops(folder, count):
    """Pieces of real film, from 200 to 1,000 pixels a side, as CBIS-DDSM's crops mostly are."""
    rng, rows, pixels = np.random.default_rng(0), [], film()
    while len(rows) < count:
        side, (y, x) = int(200 * 5 ** rng.random()), (rng.integers(limit - 1000) for limit in pixels.shape)
        if (crop := pixels[y : y + side, x : x + side]).mean() > 900:
            cv2.imwrite(str(folder / f"{len(rows)}.tif"), crop, [cv2.IMWRITE_TIFF_COMPRESSION, 1])
            rows.append(
                {"image": f"{len(rows)}.tif", "spacing_x_mm": 0.05, "pathology": ("benign", "malignant")[len(rows) % 2]}
            )
    return write_rows(folder / "cases.csv", rows)


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        once(
            "First start, to the sample case with its map",
            lambda: python("-m", "calcmap.viewer", "screenshot", folder / "a.png", CALCMAP_HOME=name),
        )
        importing = timed(lambda _: python("-c", "import PySide6.QtWidgets, pyqtgraph"), 3)
        report(
            "Start to a usable window, beside importing Qt and pyqtgraph",
            timed(lambda _: python("-c", WINDOW, CALCMAP_HOME=name), 3),
            importing,
        )
        for pixels in (film()[1800:2800, -1000:].copy(), film()):
            image = from_array(pixels, "film", Spacing(0.07, 0.07))
            report(
                f"Calcifications over {pixels.size / 1e6:.0f} MP",
                timed(lambda _, i=image: survey(i), 3),
                timed(lambda run, p=pixels: run and alternatives.blobs(p), 1),
            )
        spaced = (film_paths()[0], "--spacing", "0.05")
        commands = (
            ("info", film_paths()[0]),
            ("render", film_paths()[0], folder / "b.png"),
            ("detect", *spaced),
            ("query", *spaced, "--box", "200,1800,900,2600"),
        )
        for command in commands:
            report(f"calcmap {command[0]}", timed(lambda _, c=command: python("-m", "calcmap.viewer", *c), 3))
        for count in (200, 2_000):
            (crops := folder / str(count)).mkdir()
            table = native_crops(crops, count)
            once(
                f"Import of {count:,} native crops, with training",
                lambda t=table, c=crops: import_table(t, c / "library"),
            )
        for count in (2_000, 20_000):
            library = library_of(count)
            once(f"Evaluation of the defaults, {count:,} cases", lambda each=library: evaluate(each, quick=True))
            once(f"Export of {count:,} cases", lambda each=library: export_library(each, folder / "a.calcmap"))
            once(f"Opening that file of {count:,}", lambda: unpack_library(folder / "a.calcmap"))
        for count in (10, 100):
            lesson = once(
                f"A lesson of {count} cases", lambda n=count: lesson_of_cases("A", builtin_library(), range(1, n + 1))
            )
            once(f"Export of those {count} steps", lambda each=lesson: each.export(folder / "a.calclesson"))


if __name__ == "__main__":
    main()
