"""The lessons that come with CalcMap, made from the simulated library on first use."""

import tomllib
from dataclasses import replace
from functools import cache
from importlib.resources import files
from typing import Any

from calcmap.core.detection.regions import mark_region
from calcmap.core.files.folders import data_folder
from calcmap.core.lexicon import spoken
from calcmap.core.library.builtin import builtin_library, sample_case
from calcmap.core.library.case_file import CaseFile
from calcmap.core.library.library import Library
from calcmap.core.progress import Progress, silent
from calcmap.core.search.engine import search
from calcmap.core.search.query import Options, Query
from calcmap.core.teaching.exemplars import typical_cases
from calcmap.core.teaching.glossary import definition_of
from calcmap.core.teaching.images import store_image
from calcmap.core.teaching.lesson import Lesson
from calcmap.core.teaching.stages import Stage
from calcmap.core.teaching.steps import Pane, Step

_EDITION = 1  # raise it with any change to lessons.toml


@cache
def _recipes() -> dict[str, Any]:
    return tomllib.loads((files("calcmap.resources") / "lessons.toml").read_text(encoding="utf-8"))


def shipped_titles() -> list[str]:
    return [recipe["title"] for recipe in _recipes()["lessons"]]


def shipped_lessons(progress: Progress = silent) -> list[Lesson]:
    return [shipped_lesson(title, progress) for title in shipped_titles()]


def shipped_lesson(title: str, progress: Progress = silent) -> Lesson:
    recipe = _recipes()["lessons"][shipped_titles().index(title)]
    store = CaseFile.create(data_folder() / "lessons" / f"calcmap.{recipe['name']}.{_EDITION}", title)
    if store.fact("shipped") == "whole":
        return Lesson(store, progress)
    store.set_facts(shipped="begun")
    lesson, library = Lesson.create(title, _recipes()["notice"], store.folder), builtin_library(progress)
    steps: list[Step] = []
    typical, sample = typical_cases(library.snapshot(), 1), cache(lambda: _sample_step(lesson, library))
    for wanted in recipe["steps"]:
        progress("Making the lesson", len(steps), len(recipe["steps"]))
        shown = wanted["show"]
        step = sample() if shown == "sample" else lesson.step_of_case(library, typical[shown][0])
        steps.append(_dressed(step, wanted, recipe.get("prompt", "")))
    lesson.save(replace(lesson.outline, id=store.folder.name, steps=tuple(steps)))
    store.set_facts(shipped="whole")
    return lesson


def _sample_step(lesson: Lesson, library: Library) -> Step:
    image, box = sample_case()
    cluster = mark_region(image, box)
    findings = search(Query.of([(image, cluster)]), library, Options(top=20))
    return Step((Pane(store_image(lesson.store, image, 0), (cluster,)),), findings=lesson.carry(findings, library))


def _dressed(step: Step, wanted: dict[str, Any], prompt: str) -> Step:
    zoomed = "zoom_mm" in wanted and step.cluster
    return replace(
        step,
        panes=(replace(step.panes[0], centre=zoomed.box.centre),) if zoomed else step.panes,
        height_mm=wanted.get("zoom_mm"),
        title=wanted.get("title", spoken(wanted["show"]).capitalize()),
        notes=wanted["notes"] if "title" in wanted else f"{definition_of(wanted['show'])} {wanted['notes']}",
        prompt=wanted.get("prompt", prompt),
        stage=Stage[wanted.get("stage", "IMAGE" if prompt else "PATHOLOGY")],
        findings=step.findings if wanted.get("findings", True) else None,
        selected=wanted.get("selected", 0),
        lit_term=wanted.get("light", ""),
    )
