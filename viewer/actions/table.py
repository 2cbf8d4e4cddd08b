"""The whole table."""

from collections.abc import Callable

from calcmap.viewer.actions.file_menu import file_menu
from calcmap.viewer.actions.host import Host
from calcmap.viewer.actions.library_menu import library_menu
from calcmap.viewer.actions.mark_menu import mark_menu
from calcmap.viewer.actions.model import Action, MenuTable
from calcmap.viewer.actions.readers_menu import readers_menu
from calcmap.viewer.actions.search_menu import search_menu
from calcmap.viewer.actions.teach_menu import teach_menu
from calcmap.viewer.actions.view_menus import image_menu, view_menu
from calcmap.viewer.dialogs.help import show_about, show_guides, show_keys

# The icons, by task. None takes up the spare room.
TOOLBAR = (
    ("open", "back"),
    ("one-view", "two-views", "four-views", "prior"),
    ("window", "presets", "invert", "enhance"),
    ("fit", "one-to-one", "cluster", "loupe", "ruler"),
    ("box", "ellipse", "lasso", "find", "link", "outlines"),
    None,
    ("atlas", "private"),
    ("mammogram-alone", "map-alone", "monitor"),
)


def action_table(host: Host, keys: Callable[[], list[tuple[str, str]]]) -> MenuTable:
    return {
        "&File": file_menu(host),
        "&View": view_menu(host),
        "&Image": image_menu(host),
        "&Mark": mark_menu(host),
        "&Search": search_menu(host),
        "&Library": library_menu(host),
        "&Teach": teach_menu(host),
        "&Readers": readers_menu(host),
        "&Help": [
            Action("Guides", lambda: show_guides(host.window), "F1"),
            Action("Mouse and keys", lambda: show_keys(host.window, keys()), "?; F2"),
            Action("About CalcMap", lambda: show_about(host.window)),
        ],
    }
