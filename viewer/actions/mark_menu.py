"""The Mark menu."""

from functools import partial

from calcmap.core.imaging.hanging import why_not_pooled
from calcmap.core.marks.model import DEFAULT_SENSITIVITY
from calcmap.core.search.wording import cluster_text
from calcmap.viewer.actions.host import Host
from calcmap.viewer.actions.model import Action, Choices, MenuEntry
from calcmap.viewer.state import AppState
from calcmap.viewer.state.display import Tool

_TOOLS = {
    Tool.WINDOW: ("W", "Drag to change brightness and contrast."),
    Tool.BOX: ("B", "Drag a box round a cluster. The right button does so with any tool."),
    Tool.ELLIPSE: ("E", "Drag an ellipse round a cluster."),
    Tool.LASSO: ("L", "Draw freely round a cluster."),
    Tool.RULER: ("R", "Drag to measure."),
}


def mark_menu(host: Host) -> list[MenuEntry]:
    state, marking, images = host.state, host.state.marking, host.state.images
    tools = (
        Action(
            f"{tool.capitalize()} tool",
            partial(state.display.set, tool=tool),
            key,
            checked=partial(_in_hand, state, tool),
            icon=tool,
            tip=tip,
        )
        for tool, (key, tip) in _TOOLS.items()
    )
    return [
        Action(
            "Undo",
            marking.undo,
            "Ctrl+Z",
            lambda: marking.pending or (images.active and images.active.undo.canUndo()),
        ),
        Action(
            "Redo",
            partial(marking.undo, redo=True),
            "Ctrl+Y; Ctrl+Shift+Z",
            lambda: images.active and images.active.undo.canRedo(),
        ),
        Action("Cancel", partial(_cancel, host), "Esc"),
        None,
        *tools,
        None,
        Action(
            "Find clusters", marking.find_clusters, "F", host.has_image, icon="find", tip="In every view of the study."
        ),
        Action("More sensitive", partial(_step_sensitivity, state, 0.1), "]", host.has_cluster),
        Action("Less sensitive", partial(_step_sensitivity, state, -0.1), "[", host.has_cluster),
        Action(
            "Next cluster",
            partial(_next_cluster, state),
            "N",
            host.has_cluster,
        ),
        Choices(
            "Same lesion as",
            partial(_links, state),
            host.has_cluster,
            icon="link",
            tip="Search two views of one lesion together.",
        ),
        Action("Delete the cluster", marking.delete, "Del", host.has_cluster),
    ]


def _in_hand(state: AppState, tool: Tool) -> bool:
    return state.display.look.tool is tool


def _cancel(host: Host) -> None:
    for pane in host.workspace.images.panes:
        pane.cancel_drag()
    host.state.worker.drop("proposals")
    host.state.marking.abandon()
    host.state.marking.clear_proposals()
    host.state.searching.light("")
    host.state.notices.clear()


def _next_cluster(state: AppState) -> None:
    if document := state.images.active:
        state.marking.choose(document, document.chosen + 1)


def _step_sensitivity(state: AppState, step: float) -> None:
    if (document := state.images.active) and document.cluster:
        now = DEFAULT_SENSITIVITY - step if document.cluster.sensitivity is None else document.cluster.sensitivity
        state.marking.set_sensitivity(round(min(max(now + step, 0), 1), 2), gesture=-1)


def _links(state: AppState) -> list[Action]:
    """The clusters on the other views of this breast, in this examination."""
    if not ((document := state.images.active) and document.cluster):
        return []
    marking, entries = state.marking, []
    for other in state.images.same_patient(document):
        if other.image.spacing and not why_not_pooled([document.image, other.image]):
            name = other.image.label or f"Image {state.images.documents.index(other) + 1}"
            for number, cluster in enumerate(other.clusters, start=1):
                linked = (other, cluster) in marking.linked(document)
                text = f"{name}, cluster {number}: {cluster_text(other.image, cluster)}"
                run = partial(marking.unlink if linked else marking.link, other, cluster)
                entries.append(Action(text, run, checked=partial(bool, linked)))
    advice = "First mark the lesion in another view of this breast, from the same examination"
    return entries or [Action(advice, lambda: None, enabled=bool)]
