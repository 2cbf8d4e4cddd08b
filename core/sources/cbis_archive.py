"""CBIS-DDSM from The Cancer Imaging Archive."""

import io
import os
import tempfile
import zipfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import quote

from calcmap.core.errors import CalcMapError
from calcmap.core.imaging.formats import NotAnImageError, open_image
from calcmap.core.imaging.mammogram import Mammogram
from calcmap.core.library.imports import ImportReport
from calcmap.core.library.library import Library
from calcmap.core.progress import Progress, silent
from calcmap.core.sources.cbis import CREDIT, NAME, TABLES, CbisView, import_views, read_views
from calcmap.core.sources.cbis_copy import import_copy, tables_in
from calcmap.core.sources.collection import Collection, Download
from calcmap.core.sources.download import MAX_BYTES, Patience, fetch

_TERMS_OF_USE = (
    "CBIS-DDSM has 1,872 views of calcifications from 753 patients, on scanned film, with their terms and outcomes.",
    f"Licence and credit: {CREDIT} You may use and share it, if you give this credit.",
    "CalcMap downloads the crops and their masks from The Cancer Imaging Archive, in zips that unpack to 30 GB,"
    " nearly all of it masks. The masks never reach your disk. You can stop at any time and go on later.",
)


@dataclass(frozen=True)
class Archive:
    tables: str = "https://www.cancerimagingarchive.net/wp-content/uploads/"
    series: str = "https://nbia.cancerimagingarchive.net/nbia-api/services/v4/"
    patience: Patience = Patience()  # noqa: RUF009 (frozen)

    @classmethod
    def configured(cls) -> "Archive":
        """CALCMAP_CBIS_MIRROR names one address that serves both, such as a hospital's own copy."""
        mirror = os.environ.get("CALCMAP_CBIS_MIRROR", "").rstrip("/")
        return cls(f"{mirror}/", f"{mirror}/") if mirror else cls()


def download_cbis(library: Library, archive: Archive | None = None, progress: Progress = silent) -> ImportReport:
    """Add what the library still lacks. It can be searched all along."""
    archive, step = archive or Archive.configured(), ("Downloading the tables", 0, 0)

    def advance(activity: str, done: int, total: int) -> None:
        nonlocal step
        step = activity, done, total
        progress(*step)

    def checkpoint(_received: int) -> None:
        progress(*step)

    def read_series(uid: str) -> list[Mammogram]:
        url = f"{archive.series}getImage?NewFileNames=Yes&SeriesInstanceUID={quote(uid, safe='')}"
        return fetch(url, partial(_images_in, uid), archive.patience, checkpoint)

    views = [
        view
        for name in TABLES
        for view in fetch(archive.tables + name, partial(_views_in, name), archive.patience, checkpoint)
    ]
    return import_views(views, read_series, library, advance)


def _views_in(name: str, table: bytes) -> list[CbisView]:
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / name).write_bytes(table)
        return read_views([Path(folder) / name])


def _images_in(uid: str, data: bytes) -> list[Mammogram]:
    archive = zipfile.ZipFile(io.BytesIO(data))
    archive.filename = uid
    if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
        raise CalcMapError(f"the zip unpacks to more than {MAX_BYTES // 2**20} MB")
    images = []
    for member in archive.infolist():
        try:
            images += [] if member.is_dir() else [open_image(zipfile.Path(archive, member.filename))]
        except NotAnImageError:
            continue  # the archive puts its licence in each zip
    if not images:
        raise CalcMapError("the zip holds no image")
    return images


COLLECTION = Collection(
    "cbis",
    NAME,
    f"CBIS-DDSM’s table {TABLES[0]}",
    lambda copy: bool(tables_in(copy)),
    import_copy,
    Download(
        "A public collection of 753 patients, downloaded for you.",
        _TERMS_OF_USE,
        lambda library, progress: download_cbis(library, progress=progress),
    ),
)
