"""Which patient and which lesion a new case belongs to, in the form in which a library stores them."""

from collections.abc import Sequence

from calcmap.core.library.case import UNNAMED, CaseRecord
from calcmap.core.library.keys import NAMELESS, PatientKey, fold_of
from calcmap.core.library.labels import Labels
from calcmap.core.library.revisions import forget_models
from calcmap.core.storage.tables import Columns, Tables

IDENTITY = ("patient", "alias", "fold", "alias_fold", "lesion", "key_id")


def identity_of(tables: Tables, record: CaseRecord, keys: Sequence[PatientKey]) -> Columns:
    """Simulated patients have nothing to hide, and come with no `keys`."""
    known_under = (key for key in keys if tables.one("cases", "id", patient=key.hash(record.patient_id)))
    key = next(known_under, keys[0] if keys else PatientKey(""))
    lesion, side = key.hash(f"{record.patient_id.strip()}\0{record.lesion_id}"), record.labels.side
    sides = {Labels.from_text(text).side for (text,) in tables.select("cases", "labels", lesion=lesion, damage="")}
    if side and sides - {"", side}:
        lesion = key.hash(f"{lesion}\0{side}")  # lesions are often numbered by breast
    row = {
        "patient": key.hash(record.patient_id),
        "alias": record.header_id and key.hash(record.header_id),
        "fold": fold_of(record.patient_id),
        "alias_fold": fold_of(record.header_id) if record.header_id else -1,
        "lesion": lesion,
        "key_id": key.id if keys else "",
        "fingerprint": record.fingerprint,
    }
    return row | _joined_to_kin(tables, row) if record.patient_id.startswith(UNNAMED) else row


def _joined_to_kin(tables: Tables, row: Columns) -> Columns:
    """A case with no patient id takes the patient of any case that shares its image or its lesion."""
    found = (tables.select("cases", "patient", "fold", **{name: row[name]}) for name in ("fingerprint", "lesion"))
    kin = sorted(dict.fromkeys(each for rows in found for each in rows), key=lambda each: each[0].startswith(NAMELESS))
    patient, fold = kin[0] if kin else (f"{NAMELESS}{row['patient']}", row["fold"])
    for other, _ in kin[1:]:
        if other.startswith(NAMELESS):
            tables.update("cases", {"patient": patient, "fold": fold}, patient=other)
            forget_models(tables)  # she has changed fold, and the models for her new one were trained on her
    return {"patient": patient, "fold": fold}
