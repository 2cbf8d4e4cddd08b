"""Taking out of a runtime what CalcMap never loads. The self-test shows whether too much went."""

import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from targets import WINDOWS, Target

_STDLIB = ("config-*", "curses", "distutils", "ensurepip", "idlelib", "lib2to3", "test", "tkinter", "turtle*", "venv")
_EXTENSIONS = ("readline.*", "nis.*", "_crypt.*", "_curses*", "_tkinter.*", "_test*", "*_test.*", "*xx*", "*.ico")
# pydicom's test files stay: when they are missing, importing it tries to download them.
_WHEELS = (
    *("bin", "*.whl", "*.dist-info/RECORD", "*.dist-info/direct_url.json", "**/tests"),
    *(f"**/*.{ending}" for ending in ("a", "c", "cpp", "h", "lib", "pxd", "pyx", "tp")),
    *("cv2/data/*.xml", "cv2/*ffmpeg*.dll", "numpy/distutils", "PIL/_avif.*", "pyqtgraph/examples"),
    # Its Python module holds the whole of ONNX Runtime; the library beside it is a second copy, for other languages.
    *(f"onnxruntime/{part}" for part in ("datasets", "quantization", "tools", "transformers")),
    *("onnxruntime/capi/libonnxruntime.*", "onnxruntime/capi/onnxruntime.dll"),
    *(f"skimage/data/*.{ending}" for ending in ("gif", "jpg", "npy", "npz", "png", "tif", "xml")),
)
# Those of DICOM, PNG and TIFF. The others are no loss, and some hold GPL code, such as HEIF's x265.
_CODECS = re.compile(r"_(shared.*|imcd|jpeg8|jpegsof3|ljpeg|jpegls|jpeg2k|png|zlib|deflate|lzma|zstd|lerc|webp)")
# These parts of Qt are offered under the LGPL. Some others, and its tools, are under the GPL alone.
_QT_LIBRARIES = re.compile(r"(lib)?Qt6?(Core|DBus|Gui|OpenGL|OpenGLWidgets|PrintSupport|Svg|Widgets|XcbQpa)")
_QT_SUPPORT = re.compile(r"_.*|Qt|lib|plugins|support|(lib)?pyside6|libicu.*")
_QT_PLUGINS = re.compile(
    r"(lib)?(q(xcb|offscreen|windows|cocoa|gif|ico|jpeg|svg|svgicon|xdgdesktopportal)|(compose|ibus)platform.*)"
)
_NATIVE = re.compile(r"\.(so|dylib|dll|pyd|exe)(\.\d+)*$|^python3\.\d+$")


def prune(target: Target, runtime: Path) -> None:
    stdlib, site = runtime / target.stdlib, runtime / target.site_packages
    _remove_matching(stdlib, (*_STDLIB, "**/__pycache__"))
    _remove_matching(runtime / "DLLs" if target is WINDOWS else stdlib / "lib-dynload", _EXTENSIONS)
    _remove_matching(site, _WHEELS)
    _keep_only(native_files(site / "imagecodecs", deep=False), _CODECS)
    _prune_qt(site / "PySide6")
    if target is WINDOWS:  # Microsoft's runtime works only as one set, and the newest lies beside Python
        _remove_matching(site / "shiboken6", ("msvcp*.dll", "vc*.dll", "concrt*.dll"))
        shutil.copy(runtime / "msvcp140.dll", site / "sklearn/.libs")  # scikit-learn loads this one by its path
    shared = [*runtime.glob("lib/lib*"), *site.glob("*.libs/*"), *site.glob("*/.dylibs/*")]
    remove_unloaded(runtime, shared + [file for file in runtime.glob("*.dll") if not file.name.startswith("python")])


def native_files(folder: Path, deep: bool = True) -> list[Path]:
    return [path for path in folder.glob("**/*" if deep else "*") if _NATIVE.search(path.name) and path.is_file()]


def remove_unloaded(folder: Path, libraries: Iterable[Path]) -> None:
    """ELF, PE and Mach-O files all name the libraries that they load as C strings, so one search serves them all."""
    unloaded = set(libraries)
    loaders = [file for file in native_files(folder) if file not in unloaded]
    while loaders and unloaded:
        content = loaders.pop().read_bytes().lower()
        loaded = {file for file in unloaded if file.name.lower().encode() + b"\0" in content}
        unloaded -= loaded
        loaders += loaded
    _remove(unloaded)


def _prune_qt(pyside: Path) -> None:
    _remove_matching(pyside, ("*.pyi",))
    for folder in (pyside, pyside / "Qt", pyside / "Qt/lib"):
        _keep_only(folder.glob("*"), _QT_LIBRARIES, _QT_SUPPORT)
    _keep_only(pyside.glob("**/plugins/*/*"), _QT_PLUGINS)
    _remove(folder for folder in pyside.glob("**/plugins/*") if not any(folder.iterdir()))


def _keep_only(paths: Iterable[Path], *stems: re.Pattern[str]) -> None:
    _remove(path for path in paths if not any(stem.fullmatch(path.name.split(".")[0]) for stem in stems))


def _remove_matching(folder: Path, patterns: Iterable[str]) -> None:
    for pattern in patterns:
        _remove(folder.glob(pattern))


def _remove(paths: Iterable[Path]) -> None:
    for path in list(paths):
        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
