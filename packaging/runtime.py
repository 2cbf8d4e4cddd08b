"""A Python that runs from any folder, with CalcMap and its pinned wheels.

It is a real interpreter and not a frozen program, because large imports start it again as worker processes.
"""

import os
import shutil
import sys
from pathlib import Path

from pruning import prune
from targets import MACOS, PROJECT, WINDOWS, Target, pins, run

PYTHON = "bin/python3.11"
_PIP = (sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check")
_OPENCV = "opencv-python-headless"


def make_runtime(target: Target, wheel: Path, conda: Path, runtime: Path) -> None:
    """`conda` is left as micromamba made it, for the notices to read."""
    # OpenSSL looks for its settings under the prefix, which must not be a folder that any user can write to.
    prefix = () if target is WINDOWS else ("--relocate-prefix", "/opt/calcmap/runtime")
    run(
        *("micromamba", "create", "--yes", "--quiet", "--no-deps", "--no-pyc", "--always-copy", *prefix),
        *("--override-channels", "--channel", "conda-forge", "--platform", target.conda_platform, "--prefix", conda),
        *pins(f"python-{target.name}"),
    )
    shutil.copytree(conda / target.stdlib, runtime / target.stdlib, ignore=shutil.ignore_patterns("site-packages"))
    (_copy_windows_python if target is WINDOWS else _copy_posix_python)(conda, runtime)

    wheels = pins("wheels")
    if target is MACOS:
        wheels = [_opencv_without_video(pin, conda.parent) if pin.startswith(_OPENCV) else pin for pin in wheels]
    install_wheels(target, [str(wheel), *wheels], runtime / target.site_packages)
    shutil.copytree(PROJECT / "docs", runtime / target.site_packages / "calcmap/resources/help", dirs_exist_ok=True)
    prune(target, runtime)


def install_wheels(target: Target, wheels: list[str], folder: Path) -> None:
    options = ["--no-deps", "--no-compile", "--only-binary=:all:", "--python-version=3.11"]
    options += [f"--platform={platform}" for platform in target.wheel_platforms]
    run(*_PIP, "install", *options, "--target", folder, *wheels)


def project_wheel(work: Path) -> Path:
    """From a copy, as setuptools would litter the checkout and pick up what an older build left there."""
    source = work / "source"
    for folder in ("core", "viewer", "resources"):
        shutil.copytree(PROJECT / folder, source / folder)
    for file in ("pyproject.toml", "README.md"):
        shutil.copy(PROJECT / file, source)
    run(*_PIP, "wheel", "--no-deps", "--wheel-dir", work, source)
    return next(work.glob("calcmap-*.whl"))


def byte_compile(python: Path, stdlib: Path) -> None:
    """Never checked against the sources' dates, which a zip file or a USB stick does not keep exactly."""
    run(python, "-I", "-m", "compileall", "-fq", "-j0", "--invalidation-mode=unchecked-hash", "-s", stdlib, stdlib)


def _copy_windows_python(conda: Path, runtime: Path) -> None:
    shutil.copytree(conda / "DLLs", runtime / "DLLs")
    for pattern in ("python*.exe", "*.dll", "Library/bin/*.dll"):
        for file in conda.glob(pattern):
            shutil.copy(file, runtime)
    # With this file, Python ignores the registry, PYTHONPATH and any other Python on the machine.
    (runtime / "python311._pth").write_text("DLLs\nLib\nLib\\site-packages\n", encoding="utf-8")


def _copy_posix_python(conda: Path, runtime: Path) -> None:
    """Links become files, since a USB stick's file system has none; pruning drops the names that nothing loads."""
    for pattern in (PYTHON, "ssl/cacert.pem", "lib/*.so*", "lib/*.dylib"):
        for file in conda.glob(pattern):
            copy = runtime / file.relative_to(conda)
            copy.parent.mkdir(exist_ok=True)
            shutil.copy(file, copy)


def _opencv_without_video(pin: str, work: Path) -> str:
    """The published macOS wheel is linked to an FFmpeg with x264 and x265, which are under the GPL."""
    without = ("FFMPEG", "AVIF", "JPEGXL", "OPENEXR", "WEBP", "TIFF", "OPENJPEG", "JASPER", "PROTOBUF")
    options = [f"-DWITH_{part}=OFF" for part in without] + [f"-DBUILD_{part}=ON" for part in ("ZLIB", "PNG", "JPEG")]
    settings = {
        "CMAKE_ARGS": " ".join(options),
        "CMAKE_POLICY_VERSION_MINIMUM": "3.5",
        "MACOSX_DEPLOYMENT_TARGET": "14.0",
    }
    run(*_PIP, "wheel", "--no-deps", f"--no-binary={_OPENCV}", "--wheel-dir", work, pin, env=os.environ | settings)
    return str(next(work.glob("opencv*.whl")))
