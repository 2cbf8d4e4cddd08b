"""The Search menu."""

from functools import partial

from calcmap.core.annotation import TERM_MODELS
from calcmap.core.similarity import MEASURES
from calcmap.core.teaching.stages import Stage
from calcmap.viewer.actions.host import Host
from calcmap.viewer.actions.model import Action, Choices, MenuEntry
from calcmap.viewer.actions.view_menus import switch
from calcmap.viewer.dialogs.measures import MeasuresDialog
from calcmap.viewer.state import AppState


def search_menu(host: Host) -> list[MenuEntry]:
    state, searching, display = host.state, host.state.searching, host.state.display

    def chosen() -> bool:
        return searching.selected is not None

    return [
        switch(state, "Atlas of the whole library", "atlas", "A", "atlas"),
        Action(
            "Gallery of malignant and benign cases",
            display.toggle_gallery,
            "G",
            enabled=lambda: display.reveals(Stage.PATHOLOGY),
            checked=lambda: display.shows_gallery,
        ),
        switch(state, "True pixels on the tiles", "true_pixels", "U"),
        switch(state, "Prevailing terms on the map", "term_regions", "K"),
        None,
        Action("Next similar case", lambda: searching.step_selection(1, display.shows_gallery), "Right", chosen),
        Action("Previous similar case", lambda: searching.step_selection(-1, display.shows_gallery), "Left", chosen),
        Action(
            "Its other view",
            searching.step_view,
            "V",
            lambda: searching.selected and searching.selected.other_views,
        ),
        Action(
            "Make it the query",
            state.open_selected,
            "Return",
            chosen,
        ),
        Action("Back", state.go_back, "Backspace; Alt+Left", lambda: state.can_go_back, icon="back"),
        None,
        Action(
            "More like this",
            partial(searching.give_feedback, more=True),
            ".",
            chosen,
        ),
        Action(
            "Less like this",
            partial(searching.give_feedback, more=False),
            ",",
            chosen,
        ),
        Action(
            "Filters and balance",
            host.workspace.map.refining.click,
            checked=host.workspace.map.refining.isChecked,
        ),
        None,
        Choices("Similarity measure", partial(_measures, state), host.has_library),
        Choices("Term model", partial(_term_models, state), host.has_library),
        Action(
            "Two measures side by side…",
            lambda: MeasuresDialog(host.window, state),
            enabled=host.has_findings,
        ),
    ]


def _measures(state: AppState) -> list[Action]:
    if (snapshot := state.libraries.snapshot) is None:
        return []
    current = state.searching.options.measure or snapshot.default_measure
    return [
        Action(
            MEASURES[name].title,
            partial(state.searching.set_options, measure=name),
            checked=partial(name.__eq__, current),
        )
        for name in snapshot.measures
    ]


def _term_models(state: AppState) -> list[Action]:
    current = state.searching.options.term_model
    return [
        Action(
            model.title,
            partial(state.searching.set_options, term_model=name),
            checked=partial(name.__eq__, current),
        )
        for name, model in TERM_MODELS.items()
    ]
