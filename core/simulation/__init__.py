"""A seeded simulator of calcifications and the mammograms that show them."""

from calcmap.core.simulation.case_mix import LIBRARY_SIZE
from calcmap.core.simulation.lesions import simulate_lesion
from calcmap.core.simulation.records import SimulatedLesion, SimulatedView
from calcmap.core.simulation.sample import sample_mammogram

# Raise this whenever a seed gives different pixels or labels, so that stored libraries are rebuilt.
VERSION: int = 2

__all__ = [
    "LIBRARY_SIZE",
    "VERSION",
    "SimulatedLesion",
    "SimulatedView",
    "sample_mammogram",
    "simulate_lesion",
]
