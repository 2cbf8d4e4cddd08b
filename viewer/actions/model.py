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
    button: str = ""  # its name on the toolbar, if it is there


@dataclass(frozen=True)
class Choices:
    """A submenu that is filled as it opens."""

    text: str
    items: Callable[[], Sequence[Action]]
    enabled: Callable[[], object] = lambda: True
    button: str = ""


MenuEntry = Action | Choices | None  # None parts two groups
MenuTable = dict[str, list[MenuEntry]]  # by menu
