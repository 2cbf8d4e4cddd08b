"""Finding the images in files, folders, zips and DICOMDIRs."""

import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from calcmap.core.errors import CalcMapError, blaming
from calcmap.core.imaging.formats import NotAnImageError, open_image
from calcmap.core.imaging.mammogram import Mammogram
from calcmap.core.imaging.source import Source
from calcmap.core.progress import Progress, silent

MAX_FILES = 20_000
MAX_MEMBER_BYTES = 4 * 2**30


@dataclass(frozen=True)
class Collected:
    images: tuple[Mammogram, ...]
    problems: tuple[str, ...]  # a line for each file that should have opened and did not


def collect_images(paths: Iterable[Path], progress: Progress = silent) -> Collected:
    """Read the header of every image under `paths`. One bad file does not stop the rest."""
    images: list[Mammogram] = []
    problems: list[str] = []
    for path in paths:
        before = len(images) + len(problems)
        try:
            sources = _sources(path)
        except CalcMapError as error:
            problems.append(str(error))
            continue
        for done, source in enumerate(sources):
            progress("Reading headers", done, len(sources))
            try:
                images.append(open_image(source))
            except CalcMapError as error:
                if source is path or not isinstance(error, NotAnImageError):
                    problems.append(str(error))
        if len(images) + len(problems) == before:
            problems.append(f"{path}: holds no DICOM, PNG, TIFF, JPEG or PGM image")
    return Collected(tuple(images), tuple(problems))


def _sources(path: Path) -> list[Source]:
    with blaming(path, "cannot be read"):
        found: Iterable[Source]
        if path.is_dir():
            found = (f for f in path.rglob("*") if f.is_file() and _may_be_image(f.name))
        elif path.name.upper() == "DICOMDIR":
            found = _referenced_files(path)
        elif path.suffix.lower() == ".zip":
            found = _members(zipfile.ZipFile(path))
        else:
            return [path]
        sources = list(islice(found, MAX_FILES + 1))
        if len(sources) > MAX_FILES:
            raise CalcMapError(f"holds more than {MAX_FILES:,} files; open a smaller part of it")
        return sorted(sources, key=str)


def _may_be_image(name: str) -> bool:
    return not name.startswith(".") and name.upper() != "DICOMDIR"


def _members(archive: zipfile.ZipFile) -> Iterator[Source]:
    for member in archive.infolist():
        if member.file_size > MAX_MEMBER_BYTES:
            raise CalcMapError(f"a file in it unpacks to more than {MAX_MEMBER_BYTES // 2**30} GB")
        source = zipfile.Path(archive, member.filename)
        if not member.is_dir() and _may_be_image(source.name):
            yield source


def _referenced_files(dicomdir: Path) -> Iterator[Source]:
    from calcmap.core.imaging.dicom import attributes, read_header  # pydicom is slow to import

    for record in attributes.values(read_header(dicomdir)[0], "DirectoryRecordSequence"):
        if attributes.text(record, "DirectoryRecordType") == "IMAGE":
            file = dicomdir.parent
            for part in map(str, attributes.values(record, "ReferencedFileID")):
                # Discs are mounted in either letter case. Only listed names match, so no id leads outside.
                listed = file.iterdir() if file.is_dir() else ()
                file = next((f for f in listed if f.name.upper() == part.upper()), file / f"({Path(part).name})")
            yield file
