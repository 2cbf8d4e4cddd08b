"""What an action is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Action:
    text: str
    run: Callable[[], object]
    keys: str = ""  # alternatives are parted by "; "
    enabled: Callable[[], object] = lambda: True
    checked: Callable[[], object] | None = None
    icon: str = ""  # its file in resources/icons, if it is on the toolbar
    tip: str = ""  # what its name does not say


@dataclass(frozen=True)
class Choices:
    """A submenu that is filled as it opens."""

    text: str
    items: Callable[[], Sequence[Action]]
    enabled: Callable[[], object] = lambda: True
    icon: str = ""
    tip: str = ""


MenuEntry = Action | Choices | None  # None parts two groups
MenuTable = dict[str, list[MenuEntry]]  # by menu
