"""A library as it stood at one moment."""

from dataclasses import dataclass

from calcmap.core.library.case_file import CaseFile
from calcmap.core.library.index import Index
from calcmap.core.library.keys import PatientKey
from calcmap.core.library.models import Models
from calcmap.core.similarity import DEFAULT_MEASURE, MEASURES, READERS


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A search reads one snapshot, whatever another window does."""

    source: CaseFile
    revision: int
    name: str
    simulated: bool
    credit: str
    measure: str  # the library's own choice, if it has made one
    keys: tuple[PatientKey, ...]  # those of the library's that this user has
    index: Index
    models: Models

    @property
    def default_measure(self) -> str:
        return self.measure if self.measure in self.measures else DEFAULT_MEASURE

    @property
    def measures(self) -> list[str]:
        """Those that this library can use: the readers' only once a study's scores have been adopted."""
        return [name for name in MEASURES if name not in READERS or len(self.index.examples.reader_scores)]

    @property
    def lacks_a_key(self) -> bool:
        """Some patients cannot be looked up by their ids on this machine."""
        return bool(self.index.rows_by_key.keys() - {key.id for key in self.keys})

    def patients_named(self, patient_id: str) -> list[int]:
        """By their numbers in the index."""
        found = (self.index.patient_hashed(key.hash(patient_id)) for key in self.keys)
        return [patient for patient in found if patient is not None]
