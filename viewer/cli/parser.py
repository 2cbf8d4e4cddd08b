"""Every command and option. `run` names the module and function that carry a command out."""

import re
from argparse import ArgumentParser, Namespace
from importlib.metadata import version
from pathlib import Path
from typing import Any, NoReturn

from calcmap.core.errors import CalcMapError
from calcmap.core.imaging.geometry import Box, Point, Spacing
from calcmap.core.lexicon import Acquisition, parse_acquisition


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}\n")


def parse(arguments: list[str]) -> Namespace:
    parser = _Parser(
        prog="calcmap",
        usage="calcmap [PATH ...] [--library DIR] [--spacing X[,Y]]\n       calcmap COMMAND ...",
        description="Find similar microcalcification clusters. With no command, opens the window.",
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True, prog="calcmap")
    _add_image_commands(commands)
    _add_search_commands(commands)
    library = commands.add_parser("library", help="Make, fill and share libraries.")
    if arguments[:1] == ["library"]:  # its commands need the collections, which the others should not wait for
        _add_library_commands(library)
    _add_installation_commands(commands)
    if arguments[:1] == ["--version"]:
        print(f"CalcMap {version('calcmap')}")
        parser.exit()
    if arguments and arguments[0] in (*commands.choices, "-h", "--help"):
        return parser.parse_args(_with_negative_boxes_joined(arguments))
    # A script with a wrong command would otherwise wait for ever on an open window.
    if arguments and arguments[0].isalpha() and not Path(arguments[0]).exists():
        parser.error(
            f"{arguments[0]!r} is neither a file nor a command; the commands are {', '.join(commands.choices)}"
        )
    window = _Parser(prog="calcmap")
    window.add_argument("paths", nargs="*", type=Path, metavar="PATH")
    window.add_argument("--library", type=Path, metavar="DIR")
    _add_spacing(window)
    window.set_defaults(run="windows:window")
    return window.parse_intermixed_args(arguments)


def _with_negative_boxes_joined(arguments: list[str]) -> list[str]:
    """argparse would take the "-5,0,9,9" after --box for an option."""
    return re.sub(r"--box\0(?=-\d)", "--box=", "\0".join(arguments)).split("\0")


def _command(commands: Any, name: str, run: str, summary: str, json: bool = True) -> ArgumentParser:
    command: ArgumentParser = commands.add_parser(name, help=summary, description=summary)
    command.set_defaults(run=run)
    if json:
        command.add_argument("--json", action="store_true", help="print JSON alone")
    return command


def _add_spacing(command: ArgumentParser) -> None:
    command.add_argument("--spacing", type=Spacing.parse, metavar="X[,Y]", help="the size of a pixel, in millimetres")


def _add_frame(command: ArgumentParser) -> None:
    command.add_argument("--frame", type=int, metavar="N", help="counted from 0; by default the middle one")


def _add_box(command: Any) -> None:
    command.add_argument("--box", type=Box.parse, metavar="X0,Y0,X1,Y1", help="in stored pixels, both ends included")


def _scale(text: str) -> Point:
    factors = [float(factor) for factor in text.split(",")]
    if len(factors) > 2 or not all(0.001 < factor < 1000 for factor in factors):
        raise CalcMapError(f"--rescale {text!r} is not one or two positive factors")
    return factors[0], factors[-1]


def _size(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"([0-9]{1,5})[xX×]([0-9]{1,5})", text.strip())
    if not (found and 800 <= int(found[1]) <= 7680 and 600 <= int(found[2]) <= 7680):
        raise CalcMapError(f"--size {text!r} is not a width and a height from 800x600 to 7680x7680, such as 1920x1080")
    return int(found[1]), int(found[2])


def _add_image_commands(commands: Any) -> None:
    info = _command(commands, "info", "images:info", "Describe an image.")
    render = _command(commands, "render", "images:render", "Save an image's default grey scale as PNG.", json=False)
    detect = _command(commands, "detect", "images:detect", "Find calcifications and clusters.")
    for command in (info, render, detect):
        command.add_argument("image", type=Path)
    render.add_argument("out", type=Path, metavar="OUT.png")
    for add in (_add_spacing, _add_box, _add_frame):
        add(detect)
    _add_frame(render)
    detect.add_argument("--save", type=Path, metavar="FILE", help="save the clusters as marks: .json or .csv")


def _add_search_commands(commands: Any) -> None:
    query = _command(commands, "query", "queries:query", "Find the cases most like a cluster.")
    query.add_argument("--table", type=Path, help="ask for every row of a cases table, instead of IMAGE")
    screenshot = _command(commands, "screenshot", "windows:screenshot", "Save the window as PNG.")
    screenshot.add_argument("--size", type=_size, default="1600x950", metavar="WxH", help="of the window")
    screenshot.add_argument("out", type=Path, metavar="OUT.png")
    for command in (query, screenshot):
        command.add_argument("image", type=Path, nargs="?", help="without a box or marks, it is a crop of the lesion")
        where = command.add_mutually_exclusive_group()
        _add_box(where)
        where.add_argument("--marks", type=Path, metavar="FILE")
        command.add_argument("--cluster", type=int, metavar="N", help="which of the marks' clusters, from 1")
        command.add_argument("--rescale", type=_scale, metavar="X[,Y]", help="multiply the marks' coordinates")
        _add_spacing(command)
        _add_frame(command)
        command.add_argument("--patient", metavar="ID", help="whose cases to leave out")
        command.add_argument("--acquisition", type=parse_acquisition, metavar="KIND", help=", ".join(Acquisition))
        command.add_argument("--library", type=Path, metavar="DIR", help="by default, the simulated one")
        command.add_argument("--top", type=int, default=30, metavar="K")
        command.add_argument(
            "--measure",
            default="",
            metavar="NAME",
            help="learned, svr, dann, ncut, euclidean, readers or readers-tuned",
        )
        command.add_argument("--term-model", default="learned", metavar="NAME", help="learned, cbdm, cql or cmrm")

    evaluate = _command(commands, "evaluate", "queries:evaluate", "Measure how good a library is.")
    evaluate.add_argument("--library", type=Path, metavar="DIR", help="by default, the simulated one")
    evaluate.add_argument("--out", type=Path, metavar="DIR", help="save the figures and plots there")
    evaluate.add_argument("--quick", action="store_true", help="only the default measure and term model")


def _add_library_commands(group: ArgumentParser) -> None:
    from calcmap.core.sources.registry import COLLECTIONS, collection_names

    library = group.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(name: str, function: str, summary: str) -> ArgumentParser:
        added = _command(library, name, f"libraries:{function}", summary)
        added.add_argument("--library", type=Path, metavar="DIR", required=True)
        return added

    table = command("import", "import_cases", "Create or extend a library.")
    table.add_argument(
        "source",
        type=Path,
        metavar="TABLE",
        help=f"a cases table, a .calcmap file, or a folder of {collection_names()}",
    )
    _add_spacing(table)
    table.add_argument("--keep", action="append", default=[], metavar="COLUMN", help="store this other column too")
    table.add_argument(
        "--update-labels", action="store_true", help="known cases take the table's labels, marks and ids"
    )
    table.add_argument("--draft", action="store_true", help="keep new cases out of searches until they are confirmed")
    command("info", "info", "Describe a library.")
    command("upgrade", "upgrade", "Bring a library that an older CalcMap made up to date.").add_argument(
        "--encoder", metavar="NAME", help="encode its cases with this image encoder from now on"
    )
    drafts = command("confirm", "confirm_drafts", "Let drafts be searched.")
    drafts.add_argument("--case", action="append", metavar="CASE_ID", help="by default, all of them")
    key = command("key", "key", "Share the key by which a library's patients are looked up.")
    key.add_argument("--save", type=Path, metavar="FILE.calckey", help="save it for a colleague")
    key.add_argument("--take", type=Path, metavar="FILE.calckey", help="keep the one that a colleague saved")
    downloads = []
    for collection in (each for each in COLLECTIONS if each.download):
        summary = f"Download {collection.name} into a library, or go on with that."
        downloads.append(command(f"get-{collection.key}", "get_collection", summary))
        downloads[-1].set_defaults(collection=collection)
    export = command("export", "export", "Save a library, or some of its cases, as one file.")
    export.add_argument("out", type=Path, metavar="OUT.calcmap")
    export.add_argument("--renumber", action="store_true", help="replace the case ids by numbers")
    export.add_argument("--preview", type=Path, metavar="DIR", help="first save there the images that will leave")
    delete = command("delete", "delete", "Delete cases, wholly.")
    for each in (export, delete):
        each.add_argument("--case", action="append", required=each is delete, metavar="CASE_ID")
    for each in (*downloads, export, delete):
        each.add_argument("--yes", action="store_true", help="do not ask first")
    command("rename", "rename", "Rename a library.").add_argument("name")


def _add_installation_commands(commands: Any) -> None:
    _command(commands, "self-test", "selftest:run", "Check that this installation works.", json=False).add_argument(
        "--out", type=Path, metavar="DIR", help="keep its screenshots there"
    )
