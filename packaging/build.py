"""Build CalcMap's offline installers. See docs/installing.md."""

import os
import shutil
import sys
import tempfile
from argparse import ArgumentParser, Namespace
from functools import cache
from pathlib import Path

import notices
import package_linux
import package_macos
import package_windows
from runtime import PYTHON, byte_compile, make_runtime, project_wheel
from targets import (
    HOST,
    ICON_SIZES,
    LINUX,
    MACOS,
    PACKAGING,
    PROJECT,
    TARGETS,
    WINDOWS,
    Build,
    BuildError,
    Target,
    run,
)

_PACKAGERS = {LINUX: package_linux.package, WINDOWS: package_windows.package, MACOS: package_macos.package}


def parse(arguments: list[str]) -> Namespace:
    parser = ArgumentParser(description="Build CalcMap's offline installers.")
    parser.add_argument("platforms", nargs="+", choices=TARGETS, metavar="PLATFORM", help=", ".join(TARGETS))
    parser.add_argument(
        "--add", type=Path, action="append", default=[], metavar="FILE", help="a .calcmap or .calclesson to include"
    )

    parser.add_argument("--out", type=Path, default=PROJECT / "dist", metavar="DIR", help="by default, dist/")
    parser.add_argument("--quick", action="store_true", help="compress less, to try a change")
    return parser.parse_args(arguments)


def check(targets: list[Target], extras: list[Path]) -> None:
    """Fail now on what would otherwise fail after some minutes."""
    for extra in extras:
        if extra.suffix not in (".calcmap", ".calclesson") or not extra.is_file():
            raise BuildError(f"{extra}: not an exported library (.calcmap) or lesson (.calclesson)")
    for target in targets:
        if sys.platform != ("darwin" if target is MACOS else "linux"):
            raise BuildError(f"{target.name} is built on {'macOS' if target is MACOS else 'Linux'}")
        if missing := [program for program in ("micromamba", *target.programs) if not shutil.which(program)]:
            raise BuildError(f"building for {target.name} needs {', '.join(missing)}")


def build(targets: list[Target], extras: list[Path], work: Path, out: Path, quick: bool) -> None:
    wheel, icons, data, credits = project_wheel(work), work / "icons", work / "data", work / "CREDITS.txt"

    @cache
    def application(target: Target) -> Path:
        print(f"Gathering Python and the wheels for {target.name}", flush=True)
        folder, conda = work / target.name / "CalcMap", work / target.name / "conda"
        make_runtime(target, wheel, conda, folder / "runtime")
        notices.write_notices(target, conda, folder / "runtime", folder / notices.FILE_NAME)
        byte_compile(work / HOST.name / "CalcMap/runtime" / PYTHON, folder / "runtime" / target.stdlib)
        return folder

    # This machine's runtime has the versions that every platform ships, so it does the work for all of them.
    python = (application(HOST) / "runtime" / PYTHON, "-I")
    print("Making the built-in library and the lessons", flush=True)
    run(*python, PACKAGING / "icons.py", PROJECT / "resources/icon.svg", icons, *map(str, ICON_SIZES))
    clean = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "CALCMAP"))}
    settings = clean | {"CALCMAP_HOME": str(data)}
    run(*python, PACKAGING / "ready_made.py", credits, *extras, env=settings)

    out.mkdir(parents=True, exist_ok=True)
    for target, folder in [(target, application(target)) for target in targets]:
        print(f"Packing for {target.name}", flush=True)
        shutil.copytree(data, folder / "runtime/calcmap-bundled")
        if credits.exists():
            shutil.copy(credits, folder)
        _open_to_all(folder)
        for artifact in _PACKAGERS[target](Build(folder, icons, folder.parent, out, quick)):
            print(f"{artifact}: {artifact.stat().st_size / 1e6:.0f} MB", flush=True)


def _open_to_all(folder: Path) -> None:
    """Root may install it, and another user then runs it."""
    for path in (folder, *folder.rglob("*")):
        path.chmod(0o755 if path.stat().st_mode & 0o100 else 0o644)


def main() -> None:
    options = parse(sys.argv[1:])
    targets = [TARGETS[name] for name in dict.fromkeys(options.platforms)]
    os.umask(0o022)
    try:
        check(targets, options.add)
        with tempfile.TemporaryDirectory(prefix="calcmap-build-") as work:
            build(targets, options.add, Path(work), options.out.resolve(), options.quick)
    except BuildError as error:
        sys.exit(f"build: {error}")


if __name__ == "__main__":
    main()
