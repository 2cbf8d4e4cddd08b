"""What can be checked without building an installer. packaging/smoke/ tries the installers themselves."""

import shutil
import tomllib
from importlib import import_module
from pathlib import Path
from xml.etree import ElementTree

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from calcmap.core.api import CalcMapError, Library
from calcmap.core.library.builtin import fill_with_simulated
from calcmap.core.storage import database
from calcmap.viewer import bundled

PROJECT = Path(__file__).parents[1]


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(PROJECT / "packaging")
    return import_module


@pytest.fixture
def bundle(tmp_path, monkeypatch):
    folder = tmp_path / "bundle"
    Library.create(folder / "simulated-1", simulated=True)
    Library.create(folder / "lessons" / "tour")
    Library.create(folder / "libraries" / "real", "The department's")
    monkeypatch.setenv("CALCMAP_BUNDLED", str(folder))
    return folder


def test_with_nothing_bundled_nothing_is_made(home):
    assert bundled.seed_data_folder() is None and not home.exists()


def test_a_real_library_is_offered_once(bundle, home):
    assert bundled.seed_data_folder() == home / "libraries" / "real"
    assert bundled.seed_data_folder() is None
    assert Library(home / "simulated-1").writable and (home / "lessons" / "tour").is_dir()


def test_the_users_own_data_and_deletions_stand(bundle, home):
    Library.create(home / "libraries" / "real", "Mine")
    assert bundled.seed_data_folder() is None
    assert Library(home / "libraries" / "real").fact("name") == "Mine"
    for folder in ("lessons/tour", "simulated-1"):
        shutil.rmtree(home / folder)
    bundled.seed_data_folder()
    assert (home / "simulated-1").is_dir() and not (home / "lessons" / "tour").exists()


def test_a_full_disk_leaves_no_half_copy(bundle, home, monkeypatch):
    def fill_the_disk(source, copy):
        copy.write_bytes(b"half")
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(CalcMapError, match="No space"):
        patch.setattr(shutil, "copyfile", fill_the_disk)
        bundled.seed_data_folder()
    assert not list(home.rglob(database.FILE_NAME))
    assert bundled.seed_data_folder()


def test_shared_pixels_come_back_unchanged(bundle, home):
    def crops(folder):
        with database.transaction(folder / "lessons" / "tour" / database.FILE_NAME) as tables:
            return tables.select("crops", "*")

    fill_with_simulated(Library(bundle / "simulated-1"), 1)
    fill_with_simulated(Library.create(bundle / "draft", simulated=True), 2)
    (bundle / "draft" / database.FILE_NAME).replace(bundle / "lessons" / "tour" / database.FILE_NAME)
    whole = crops(bundle)
    bundled.share_pixels(bundle)
    assert [type(crop[-1]) for crop in crops(bundle)] == [int, int, bytes, bytes]
    bundled.seed_data_folder()
    assert crops(home) == whole


def test_the_pins_meet_every_dependency(script):
    pins = script("targets").pins("wheels")
    pinned = {canonicalize_name(pin.split("==")[0]): pin.split("==")[1] for pin in pins}
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    for needed in map(Requirement, project["dependencies"]):
        assert pinned[canonicalize_name(needed.name)] in needed.specifier


def test_only_libraries_that_something_loads_are_kept(script, tmp_path):
    contents = {"module.so": b"libA.so.1\0", "liba.so.1": b"libb.so\0", "libb.so": b"", "liba.so": b"libc.so\0"}
    for name, content in (contents | {"libc.so": b""}).items():
        (tmp_path / name).write_bytes(content)
    script("pruning").remove_unloaded(tmp_path, tmp_path.glob("lib*"))
    assert {file.name for file in tmp_path.iterdir()} == {"module.so", "liba.so.1", "libb.so"}


@pytest.mark.parametrize(
    ("licence", "file", "content", "refused"),
    [
        ("LGPL-3.0-only", "libavcodec.so", b"libavcodec license: LGPL version 2.1", False),
        ("LGPL-3.0-only OR GPL-3.0-only", "a.so", b"", False),
        ("GPL-3.0-only", "a.so", b"", True),
        ("MIT", "libavcodec.so", b"libavcodec license: GPL version 3", True),
        ("MIT", "libreadline.so.8", b"", True),
        ("MIT", "_heif.pyd", b"", True),
    ],
)
def test_nothing_under_the_gpl_is_shipped(script, tmp_path, licence, file, content, refused):
    notices = script("notices")
    (tmp_path / file).write_bytes(content)
    shipped = [notices.Component("part", "1", licence, [])], [tmp_path / file]
    if refused:
        with pytest.raises(script("targets").BuildError, match="GPL"):
            notices.refuse_gpl(*shipped)
    else:
        notices.refuse_gpl(*shipped)


def test_the_desktop_opens_each_kind_of_file(script, tmp_path):
    script("package_linux").write_desktop_files(tmp_path)
    entry = (tmp_path / "applications" / "calcmap.desktop").read_text(encoding="utf-8")
    types = ElementTree.parse(tmp_path / "mime" / "packages" / "calcmap.xml").getroot()
    assert {kind[-1].get("pattern") for kind in types} == {"*.calcmap", "*.calclesson", "*.calcstudy", "*.calcscores"}
    assert all(f"{kind.get('type')};" in entry for kind in types) and "@" not in entry


def test_a_wrong_file_to_add_is_refused_at_once(script):
    with pytest.raises(script("targets").BuildError, match="not an exported library"):
        script("build").check([], [PROJECT / "README.md"])
