"""The simulated library and the sample mammogram that a first start makes."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

from calcmap.core import simulation
from calcmap.core.detection.regions import mark_region
from calcmap.core.files.folders import data_folder
from calcmap.core.imaging.geometry import Box, Spacing
from calcmap.core.imaging.mammogram import Mammogram, from_array
from calcmap.core.lexicon import Acquisition, Pathology
from calcmap.core.library.case import NewCase, prepare_case
from calcmap.core.library.imports import Entry, import_entries
from calcmap.core.library.labels import Labels
from calcmap.core.library.library import Library
from calcmap.core.progress import Progress, silent

NAME = "Simulated cases"
_CREDIT = "Simulated by CalcMap. These are not patients, and figures from them are no measure of accuracy."


def builtin_library(progress: Progress = silent) -> Library:
    """Made on first use. A start that was cut short goes on where it stopped."""
    library = Library.create(_folder(), NAME, simulated=True, credit=_CREDIT)
    library.upgrade(progress)
    if not library.fact("complete"):
        fill_with_simulated(
            library,
            simulation.LIBRARY_SIZE,
            lambda _, done, total: progress("Making the simulated library", done, total),
        )
        library.set_facts(complete=True)
    return library


def is_builtin(library: Library) -> bool:
    return library.folder == _folder()


def earlier_builtin_folders() -> list[Path]:
    """They may hold a reader study, so they stay within reach."""
    return [folder for folder in sorted(data_folder().glob("simulated-*")) if folder != _folder()]


def _folder() -> Path:
    return data_folder() / f"simulated-{simulation.VERSION}"


def fill_with_simulated(library: Library, lesions: int, progress: Progress = silent) -> None:
    def entries(known: set[str]) -> Iterator[Entry]:
        for number in range(lesions):
            for view in (0, 1):
                if _case_id(number, view) not in known:
                    yield Entry(f"simulated lesion {number}", partial(_simulated_case, number, view))

    known = set(library.snapshot().index.case_ids)
    import_entries(library, entries(known), 2 * lesions - len(known), simulated=True, progress=progress)


def _case_id(number: int, view: int) -> str:
    return f"SIM-{number + 1:03}{'ab'[view]}"


_lesion = lru_cache(maxsize=16)(simulation.simulate_lesion)


def _simulated_case(number: int, view: int) -> NewCase:
    lesion = _lesion(number)
    image = _image_of(lesion.views[view], "simulated lesion", lesion.side)
    labels = Labels(
        pathology=Pathology(lesion.pathology),
        proof="simulated",
        morphology=lesion.morphology,
        distribution=lesion.distribution,
        assessment=lesion.assessment,
        density=lesion.density,
        age=str(lesion.age),
    )
    cluster = mark_region(image, Box(*lesion.views[view].box))
    return prepare_case(image, cluster, labels, _case_id(number, view), f"simulated {number}", "1")


def _image_of(view: simulation.SimulatedView, name: str, side: str) -> Mammogram:
    image = from_array(view.pixels, name, Spacing(view.spacing_mm, view.spacing_mm, "simulated"))
    return replace(image, side=side, view=view.view, acquisition=Acquisition.DIGITAL, simulated=True)


def sample_case() -> tuple[Mammogram, Box]:
    """A whole simulated mammogram, and the box round its cluster."""
    sample = simulation.sample_mammogram()
    return _image_of(sample, "Sample mammogram", "L"), Box(*sample.box)
