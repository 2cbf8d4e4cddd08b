"""A library's revision counts the changes to what a search reads. Each stored model records the one that it saw."""

from calcmap.core.storage.tables import Tables

MODELS_FROM = "models_from"  # the fact that holds the oldest revision whose models may still answer


def raise_revision(tables: Tables) -> None:
    tables.set_facts(revision=tables.facts()["revision"] + 1)


def forget_models(tables: Tables) -> None:
    """In a change after which they must not answer even for a moment, such as a deletion of a case that they saw."""
    tables.delete("models")
    tables.set_facts(**{MODELS_FROM: tables.facts()["revision"] + 1})
