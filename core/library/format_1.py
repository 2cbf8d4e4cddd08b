"""What format 1 held that a library no longer may: its key, and patient details in case ids and free text."""

import hashlib
import re
from collections.abc import Callable

from calcmap.core.errors import CalcMapError, passing_over_damage
from calcmap.core.learning.examples import FOLDS
from calcmap.core.library import records
from calcmap.core.library.case import neutral_case_id
from calcmap.core.library.free_text import identifies
from calcmap.core.library.keys import NAMELESS, PatientKey, keep_key
from calcmap.core.library.labels import Labels
from calcmap.core.storage.database import TOO_NEW
from calcmap.core.storage.tables import Columns, Tables

# Only the hashes of ids were stored, so a placeholder can be found only by hashing each likely spelling.
_PLACEHOLDER_IDS = ("anonymous", "anon", "anonymized", "anonymised", "removed", "redacted", "0", "000000", "unknown")


def leave_format_1(tables: Tables, checkpoint: Callable[[], object]) -> None:
    if any(version not in (0, 1, 2) for (version,) in tables.select("cases", "DISTINCT features_version")):
        raise CalcMapError(TOO_NEW)
    facts = tables.facts()
    key = PatientKey(str(facts.get("key", "")))
    tables.migrate()
    tables.delete("facts", name="key")
    cases = tables.select("cases", "id", "patient")
    # The cases of a lesson, a study or an export were hashed under the key of another library, and name no one.
    if key.secret and not facts.get("simulated") and any(not str(patient).startswith(NAMELESS) for _, patient in cases):
        keep_key(key)  # before the transaction ends, so that no kill can lose it
        tables.set_facts(keys=key.id, salt=PatientKey.new().secret)
        tables.update("cases", {"key_id": key.id})
    else:
        tables.set_facts(salt=key.secret or PatientKey.new().secret)
    placeholders = {key.hash(each) for each in _PLACEHOLDER_IDS}
    for case_id, _ in cases:
        checkpoint()
        case = tables.one("cases", id=case_id) or {}
        changes = _own_patient(case) if case["patient"] in placeholders else {}
        if case["alias"] == case["patient"]:
            changes["alias_fold"] = case["fold"]
        with passing_over_damage():  # such a case is set aside in the next part of the upgrade
            changes["labels"] = Labels.from_text(case["labels"]).without_identifiers().to_text()
        if _is_named_by_record_number(case, key):
            changes["case_id"] = _neutral_name(tables, case)
        if changes:
            tables.update("cases", changes, id=case_id)


def _neutral_name(tables: Tables, case: Columns) -> str:
    """The name that an import would give it today, where that is known and free."""
    name = f"case-{str(case['fingerprint'])[:8]}"
    with passing_over_damage():
        name = neutral_case_id(case["fingerprint"], records.marks_from(records.stored_crop(tables, case["id"]))[1])
    return f"{name}-{case['id']}" if tables.one("cases", "id", case_id=name) else name


def _own_patient(case: Columns) -> Columns:
    """A patient of its own for each lesion, where an anonymiser had given all patients one id."""
    fold = hashlib.sha256(str(case["lesion"]).encode()).digest()[0] % FOLDS
    return {"patient": f"{NAMELESS}{case['lesion']}", "alias": "", "fold": fold}


def _is_named_by_record_number(case: Columns, key: PatientKey) -> bool:
    """Whether some part of its case id hashes to its patient."""
    name = str(case["case_id"])
    edges = sorted({edge for part in re.finditer(r"\d+|[^\W\d_]+", name[:80]) for edge in part.span()})
    parts = (name[start:end] for start in edges for end in edges if end > start)
    return any(identifies(name, [part]) and key.hash(part) in (case["patient"], case["alias"]) for part in parts)
