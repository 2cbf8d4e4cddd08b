"""The tables of each released format, and the steps from one format to the next."""

VERSION = 2
APPLICATION_ID = int.from_bytes(b"CMap")

_OF_A_CASE = "INTEGER NOT NULL REFERENCES cases ON DELETE CASCADE"
_ONE_FOR_EACH_CASE = "id INTEGER PRIMARY KEY REFERENCES cases ON DELETE CASCADE"

# `cases` and `encodings` are what a search reads; the bulky pictures stand apart from them.
_TABLES = {
    "facts": "name TEXT PRIMARY KEY, value NOT NULL",
    "cases": """
        id INTEGER PRIMARY KEY AUTOINCREMENT, case_id TEXT NOT NULL UNIQUE,
        patient TEXT NOT NULL, alias TEXT NOT NULL, fold INTEGER NOT NULL, lesion TEXT NOT NULL,
        fingerprint TEXT NOT NULL, labels TEXT NOT NULL,
        measurements BLOB NOT NULL, measurements_version INTEGER NOT NULL,
        preview_version INTEGER NOT NULL DEFAULT 0,
        key_id TEXT NOT NULL DEFAULT '', alias_fold INTEGER NOT NULL DEFAULT -1,
        collection TEXT NOT NULL DEFAULT '', draft INTEGER NOT NULL DEFAULT 0, damage TEXT NOT NULL DEFAULT ''""",
    "previews": f"""
        {_ONE_FOR_EACH_CASE}, count INTEGER NOT NULL, length_mm REAL NOT NULL, breadth_mm REAL NOT NULL,
        edited INTEGER NOT NULL, simulated INTEGER NOT NULL, thumbnail BLOB NOT NULL""",
    "crops": f"""
        {_ONE_FOR_EACH_CASE}, placement TEXT NOT NULL, marks TEXT NOT NULL, textures BLOB NOT NULL,
        locator BLOB, pixels BLOB NOT NULL""",
    "reader_scores": f"first {_OF_A_CASE}, second {_OF_A_CASE}, score REAL NOT NULL",
    "attachments": "name TEXT PRIMARY KEY, data BLOB NOT NULL",  # a lesson's steps and images; a library's studies
    "models": """
        name TEXT NOT NULL, fold INTEGER NOT NULL, revision INTEGER NOT NULL, case_count INTEGER NOT NULL,
        arrays BLOB NOT NULL, PRIMARY KEY (name, fold)""",
    "encodings": f"id {_OF_A_CASE}, encoder TEXT NOT NULL, encoding BLOB NOT NULL, PRIMARY KEY (id, encoder)",
}

# By version. A file's checksum runs over its tables in this order.
TABLES = {
    1: {name: columns for name, columns in _TABLES.items() if name != "encodings"}
    | {
        "cases": """
            id INTEGER PRIMARY KEY AUTOINCREMENT, case_id TEXT NOT NULL UNIQUE,
            patient TEXT NOT NULL, alias TEXT NOT NULL, fold INTEGER NOT NULL, lesion TEXT NOT NULL,
            fingerprint TEXT NOT NULL, labels TEXT NOT NULL,
            features BLOB NOT NULL, features_version INTEGER NOT NULL""",
        "models": "name TEXT NOT NULL, fold INTEGER NOT NULL, arrays BLOB NOT NULL, PRIMARY KEY (name, fold)",
    },
    2: _TABLES,
}

INDEXES = [f"CREATE INDEX IF NOT EXISTS by_{name} ON cases ({name})" for name in ("fingerprint", "lesion", "patient")]

# What turns each version into the next.
STEPS = {
    1: [
        "ALTER TABLE cases RENAME COLUMN features TO measurements",
        "ALTER TABLE cases RENAME COLUMN features_version TO measurements_version",
        # At features_version 2, an encoding by DINOv2 followed the 54 measurements of 4 bytes each.
        "UPDATE cases SET (measurements, measurements_version) = (substr(measurements, 1, 216), 1)"
        " WHERE measurements_version = 2",
        "ALTER TABLE cases ADD preview_version INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE cases ADD key_id TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE cases ADD alias_fold INTEGER NOT NULL DEFAULT -1",
        "ALTER TABLE cases ADD collection TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE cases ADD draft INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE cases ADD damage TEXT NOT NULL DEFAULT ''",
        "DROP TABLE models",
        *(f"CREATE TABLE {name} ({_TABLES[name]})" for name in ("models", "encodings")),
    ]
}
