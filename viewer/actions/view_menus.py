"""The View and Image menus."""

from functools import partial

from calcmap.viewer.actions.host import Host
from calcmap.viewer.actions.model import Action, Choices, MenuEntry
from calcmap.viewer.dialogs.base import Ask
from calcmap.viewer.dialogs.names import check_names
from calcmap.viewer.dialogs.spacing import SpacingDialog
from calcmap.viewer.state import AppState
from calcmap.viewer.state.document import Document
from calcmap.viewer.state.viewport import pixel_mm
from calcmap.viewer.workspace import Part

_MM_PER_INCH = 25.4


def switch(state: AppState, text: str, name: str, keys: str, icon: str = "") -> Action:
    """One of the switches of the display's look."""

    def is_on() -> bool:
        return bool(getattr(state.display.look, name))

    return Action(text, lambda: state.display.set(**{name: not is_on()}), keys, checked=is_on, icon=icon)


def view_menu(host: Host) -> list[MenuEntry]:
    state, viewport, workspace, window = host.state, host.state.viewport, host.workspace, host.window
    return [
        Action("Fit", viewport.fit, "0", host.has_image, icon="fit"),
        Action("One screen pixel for each pixel", partial(_one_to_one, host), "9", host.has_image, icon="one-to-one"),
        Action(
            "True size",
            partial(_true_size, host),
            "8",
            lambda: state.images.active and state.images.active.image.spacing,
        ),
        Action("Zoom to the cluster", partial(_zoom_to_cluster, state), "Z", host.has_cluster, icon="cluster"),
        Action("Zoom in", lambda: viewport.zoom_by(1.4), "+; =", host.has_image),
        Action("Zoom out", lambda: viewport.zoom_by(1 / 1.4), "-", host.has_image),
        Action("Reset the view", partial(_reset, host), "Space", host.has_image),
        None,
        Choices(
            "Window presets", partial(_presets, state), host.has_image, icon="presets", tip="P steps through them."
        ),
        Action("Next window preset", partial(_next_preset, state), "P", host.has_image),
        Action(
            "Invert",
            viewport.invert,
            "I",
            host.has_image,
            lambda: state.images.active and state.images.active.inverted,
            "invert",
        ),
        switch(state, "Enhance calcifications", "enhanced", "X", "enhance"),
        switch(state, "Loupe", "loupe", "M", "loupe"),
        None,
        switch(state, "Show overlays", "overlays", "O"),
        switch(state, "Outline the calcifications", "outlines", "C", "outlines"),
        switch(state, "Hide patient details", "private", "H", "private"),
        None,
        _maximise(host, Part.IMAGES, "F9", "mammogram-alone"),
        _maximise(host, Part.MAP, "F10", "map-alone"),
        _maximise(host, Part.FINDINGS),
        Choices(
            "In a window of its own",
            partial(_floatable, host),
            lambda: workspace.filled,
            icon="monitor",
            tip="Moves a pane to a second monitor.",
        ),
        Action(
            "Full screen",
            lambda: window.showNormal() if window.isFullScreen() else window.showFullScreen(),
            "F11",
        ),
    ]


def _maximise(host: Host, part: Part, keys: str = "", icon: str = "") -> Action:
    workspace = host.workspace
    return Action(
        f"Maximise the {part}",
        partial(workspace.toggle_maximised, part),
        keys,
        lambda: workspace.maximised is part or (part in workspace.filled and len(workspace.filled) > 1),
        lambda: workspace.maximised is part,
        icon,
    )


def _floatable(host: Host) -> list[Action]:
    workspace = host.workspace
    return [
        Action(
            f"The {part}",
            partial(workspace.toggle_floating, part),
            enabled=partial(bool, part in workspace.filled or part in workspace.floating),
            checked=partial(bool, part in workspace.floating),
        )
        for part in Part
    ]


def image_menu(host: Host) -> list[MenuEntry]:
    state, images = host.state, host.state.images

    def several() -> bool:
        return len(images.documents) > 1

    def has_frames() -> bool:
        return bool(images.active and images.active.image.frames.count > 1)

    layouts = (
        Action(
            text,
            partial(images.set_panes, count),
            str(count),
            several,
            partial(_hangs, state, count),
            text.lower().replace(" ", "-"),
        )
        for text, count in (("One view", 1), ("Two views", 2), ("Four views", 4))
    )
    return [
        *layouts,
        Action(
            "Beside its prior",
            images.hang_with_prior,
            "3",
            lambda: images.prior,
            icon="prior",
        ),
        None,
        Action("Next image", lambda: images.step_image(1), "PgDown", several),
        Action("Previous image", lambda: images.step_image(-1), "PgUp", several),
        Action("Next frame", partial(_step_frame, state, 1), "Down", has_frames),
        Action("Previous frame", partial(_step_frame, state, -1), "Up", has_frames),
        None,
        Action(
            "Pixel spacing and kind of image…",
            lambda: images.active and SpacingDialog(host.window, state, images.active),
            enabled=host.has_image,
        ),
        Action(
            "Check for names…",
            partial(check_names, host.window, state),
            enabled=lambda: images.active and images.active.recalled and not images.active.image.origin,
        ),
        Action("Whose image is this…", partial(_name_patient, host), enabled=host.has_image),
        Action("DICOM tags", lambda: host.tags.setVisible(host.tags.isHidden()), "T", checked=host.tags.isVisible),
    ]


def _name_patient(host: Host) -> None:
    state = host.state

    def name(document: Document, patient_id: str) -> None:
        state.images.name_patient(document, patient_id)
        if snapshot := state.libraries.snapshot:
            known = snapshot.patients_named(patient_id) or snapshot.lacks_a_key
            state.notices.tell("Her cases are left out." if known else "This library has no patient with that id.")

    if document := state.images.active:
        given = "" if state.display.look.private else state.marking.patient_id(document)
        question = "The patient’s id, as the library’s table gave it. Her own cases are then left out of the findings."
        Ask(host.window, "Whose image is this?", question, given, partial(name, document))


def _hangs(state: AppState, count: int) -> bool:
    return len(state.images.documents) > 1 and len(state.images.hung) == count


def _one_to_one(host: Host) -> None:
    if document := host.state.images.active:
        host.state.viewport.zoom_to(1 / (pixel_mm(document)[0] * host.workspace.images.devicePixelRatioF()))


def _true_size(host: Host) -> None:
    host.state.viewport.zoom_to(host.workspace.images.screen().physicalDotsPerInch() / _MM_PER_INCH)
    host.state.notices.tell("True size rests on the size that the screen reports. Hold a ruler to the scale bar once.")


def _zoom_to_cluster(state: AppState) -> None:
    if document := state.images.active:
        for each, cluster in reversed(state.marking.linked(document)):
            state.viewport.show_box(each, cluster.box)


def _reset(host: Host) -> None:
    host.state.display.set(enhanced=False)
    host.state.viewport.reset()
    host.workspace.map.reset()


def _presets(state: AppState) -> list[Action]:
    if not ((document := state.images.active) and document.shown):
        return []
    return [
        Action(
            window.name,
            partial(state.viewport.set_window, document, window),
            checked=partial(window.__eq__, document.current_window),
        )
        for window in document.shown.frame.windows
    ]


def _next_preset(state: AppState) -> None:
    if (document := state.images.active) and document.shown:
        windows, current = document.shown.frame.windows, document.current_window
        following = windows.index(current) + 1 if current in windows else 0
        state.viewport.set_window(document, windows[following % len(windows)])


def _step_frame(state: AppState, steps: int) -> None:
    if (document := state.images.active) and document.frame is not None:
        state.images.show_frame(document, document.frame + steps)
