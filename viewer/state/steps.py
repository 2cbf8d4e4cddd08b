"""The state of the view, saved as a lesson's step and restored from one."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from calcmap.core.errors import CalcMapError
from calcmap.core.imaging.erasure import text_boxes
from calcmap.core.imaging.mammogram import Mammogram
from calcmap.core.imaging.shown import Shown
from calcmap.core.library.crop import crop_of
from calcmap.core.teaching.images import load_image, store_image, without_erased
from calcmap.core.teaching.lesson import Lesson
from calcmap.core.teaching.stages import Stage
from calcmap.core.teaching.steps import AnswerKey, Pane, Step
from calcmap.viewer.state.app import AppState
from calcmap.viewer.state.document import Document
from calcmap.viewer.state.pictures import CasePicture
from calcmap.viewer.state.search import SearchResult


def capture(state: AppState, map_view: tuple[float, float, float]) -> Callable[[Lesson], Step]:
    """Reads the state now. What it gives copies the images and cases into a lesson, and may run on a worker."""
    hung, active, searching, look = list(state.images.hung), state.images.active, state.searching, state.display.look
    if active is None or searching.awaited or not all(document.shown for document in hung):
        raise CalcMapError("Wait until the view is complete, then add it.")
    views = [
        (document.image, document.shown.index, _pane(document, document.shown)) for document in hung if document.shown
    ]
    findings, library = searching.findings, state.libraries.library
    step = Step(
        panes=tuple(pane for _, _, pane in views),
        active=hung.index(active),
        stage=look.stage,
        height_mm=state.viewport.zoom and state.viewport.pane_size.height() / state.viewport.zoom,
        enhanced=look.enhanced,
        overlays=look.overlays,
        outlines=look.outlines,
        selected=findings.with_further.index(searching.selected) if findings and searching.selected else 0,
        selected_view=searching.selected_view,
        lit_term=searching.lit_term,
        map_view=map_view,
        gallery=state.display.shows_gallery,
        true_pixels=look.true_pixels,
        term_regions=look.term_regions,
        key=AnswerKey.of((active.case.labels if active.case else state.accepted_labels(active)).for_a_lesson()),
    )

    def complete(lesson: Lesson) -> Step:
        panes = tuple(_stored(lesson, *view) for view in views)
        return replace(step, panes=panes, findings=lesson.carry(findings, library) if findings and library else None)

    return complete


def _stored(lesson: Lesson, image: Mammogram, index: int, pane: Pane) -> Pane:
    text = text_boxes(image, image.frame(index))
    clusters = tuple(cluster.outside(text) for cluster in pane.clusters)
    return replace(pane, image=store_image(lesson.store, image, index), clusters=clusters)


def _pane(document: Document, shown: Shown) -> Pane:
    here = [cluster for cluster in document.clusters if cluster.frame == shown.index]
    chosen = here.index(document.cluster) if document.cluster in here else 0
    clusters = tuple(replace(cluster, frame=0) for cluster in here)
    return Pane("", clusters, chosen, shown.turn, document.window, document.inverted, document.centre, document.rulers)


@dataclass(frozen=True, eq=False)
class PreparedStep:
    """A step with its pixels decoded, so that showing it takes no time."""

    step: Step  # the lesson's own
    cleaned: Step  # as it is shown
    images: tuple[tuple[Mammogram, Shown], ...]
    picture: CasePicture | None


def prepare(lesson: Lesson, saved: Step) -> PreparedStep:
    step = without_erased(lesson.store, saved)
    images = [load_image(lesson.store, pane.image) for pane in step.panes]
    picture = CasePicture.of(crop_of(images[step.active], step.cluster)) if step.findings and step.cluster else None
    shown = (Shown.of(image, 0, pane.turn) for image, pane in zip(images, step.panes, strict=True))
    return PreparedStep(saved, step, tuple(zip(images, shown, strict=True)), picture)


def restore(state: AppState, prepared: PreparedStep, stage: Stage) -> None:
    step, searching = prepared.cleaned, state.searching
    saved = ("enhanced", "overlays", "outlines", "gallery", "true_pixels", "term_regions")
    state.display.set(stage=stage, **{name: getattr(step, name) for name in saved})
    documents = [
        Document(
            image,
            clusters=pane.clusters,
            chosen=pane.chosen,
            recalled=True,
            rulers=pane.rulers,
            shown=shown,
            frame=0,
            window=pane.window,
            inverted=pane.inverted,
            centre=pane.centre,
        )
        for pane, (image, shown) in zip(step.panes, prepared.images, strict=True)
    ]
    state.images.show(documents, documents, documents[step.active])
    state.viewport.show_height(step.height_mm)
    searching.show(None)
    searching.lit_term = step.lit_term
    if step.findings and prepared.picture:
        searching.show(SearchResult(step.findings, prepared.picture))
        for neighbour in step.findings.with_further[step.selected : step.selected + 1]:
            searching.select(neighbour, step.selected_view % (len(neighbour.other_views) + 1))
