"""The third-party notices, read from what a runtime really holds, and the check that none of it is under the GPL."""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import distributions
from pathlib import Path

from pruning import native_files
from targets import PACKAGING, BuildError, Target

FILE_NAME = "THIRD-PARTY-NOTICES.txt"
_LICENCE_FILE = re.compile(r"licen[cs]e(?!ref)|copying|notice", re.IGNORECASE)
_GPL_NAMES = re.compile(r"(lib|_)?(readline|gdbm|x26[45]|heif|postproc|xvid|fftw|q(t6?)?virtualkeyboard)", re.I)
_GPL_FFMPEG = re.compile(rb"license: GPL version")
_GPL_LICENCE = re.compile(r"(?<![A-Za-z])A?GPL")


@dataclass(frozen=True)
class Component:
    name: str
    version: str
    licence: str
    texts: list[Path]


def write_notices(target: Target, conda: Path, runtime: Path, path: Path) -> None:
    binaries = native_files(runtime)
    components = [*_conda_packages(conda, runtime), *_wheels(runtime / target.site_packages)]
    refuse_gpl(components, binaries)
    # Qt's wheels lack the text of the LGPL, which is written as an addition to that of the GPL.
    common = Path(os.environ.get("COMMON_LICENSES") or "/usr/share/common-licenses")
    if not all((common / name).is_file() for name in ("LGPL-3", "GPL-3", "Apache-2.0")):
        raise BuildError(f"{common}: set COMMON_LICENSES to a folder with the texts LGPL-3, GPL-3 and Apache-2.0")
    inside = {file.name for file in binaries if file.parent.name.endswith((".libs", ".dylibs"))}
    sections = {
        "Third-party notices of CalcMap": _read(PACKAGING / "notices.txt"),
        "Components": "\n".join(f"{each.name} {each.version}: {each.licence}" for each in components),
        "Libraries that those components bring with them": "\n".join(sorted(inside)),
        "The LGPL, version 3, and the GPL that it refers to": _read(common / "LGPL-3") + _read(common / "GPL-3"),
        "The Apache License 2.0, of DINOv2": _read(common / "Apache-2.0"),
        **{
            f"{each.name} {each.version}": "\n".join(f"[{t.name}]\n{_read(t)}" for t in each.texts)
            for each in components
            if each.texts
        },
    }
    rule = "=" * 78
    path.write_text("\n".join(f"{rule}\n{title}\n{rule}\n\n{text}\n" for title, text in sections.items()), "utf-8")


def refuse_gpl(components: list[Component], binaries: list[Path]) -> None:
    found = [each.name for each in components if _GPL_LICENCE.search(each.licence) and " OR " not in each.licence]
    found += [file.name for file in binaries if _GPL_NAMES.match(file.name) or _GPL_FFMPEG.search(file.read_bytes())]
    if found:
        raise BuildError(f"under the GPL, and so not to be shipped: {', '.join(found)}")


def _conda_packages(conda: Path, runtime: Path) -> Iterator[Component]:
    """Those of which a library, or the list of certificates, is left."""
    shipped = {file.name for file in native_files(runtime) if "site-packages" not in file.parts}
    for record in sorted(conda.glob("conda-meta/*.json")):
        package = json.loads(_read(record))
        if any(Path(file).name in shipped or file == "ssl/cacert.pem" for file in package["files"]):
            texts = Path(package["extracted_package_dir"]).glob("info/licenses/**/*")
            plain = [text for text in texts if text.is_file() and text.suffix.lower() not in (".rtf", ".docx")]
            # Only the library of xz is shipped; the GPL in the package's licence covers its scripts.
            licence = "public domain (liblzma)" if package["name"] == "xz" else package["license"]
            yield Component(package["name"], package["version"], licence, sorted(plain))


def _wheels(site: Path) -> Iterator[Component]:
    for wheel in sorted(distributions(path=[str(site)]), key=lambda each: each.name.lower()):
        if wheel.name == "calcmap":
            continue
        facts = wheel.metadata
        classified = [line.split(" :: ")[-1] for line in facts.get_all("Classifier", []) if line.startswith("License")]
        stated = [line for line in facts.get_all("License", []) if "\n" not in line]
        licence = " OR ".join(facts.get_all("License-Expression") or stated or classified or ["see below"])
        folder = re.sub(r"[-.]", "_", wheel.name).lower()
        places = [path for path in site.iterdir() if path.name.lower().split("-")[0] == folder and path.is_dir()]
        texts = {
            file.read_bytes(): file
            for place in sorted(places)
            for file in sorted(place.rglob("*"))
            if file.is_file() and _LICENCE_FILE.search(file.name) and file.suffix not in (".py", ".pyc")
        }
        yield Component(wheel.name, wheel.version, licence, list(texts.values()))


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")
