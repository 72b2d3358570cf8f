"""Each supported Blender's own installer is run on the zip of every platform."""

import base64
import csv
import hashlib
import json
import os
import re
import tomllib
import zipfile
from pathlib import Path

import pytest
from blender_installer import SUPPORTED, install_wheels
from linking import BINARY, read_links, unresolved
from packaging.requirements import Requirement
from packaging.utils import parse_wheel_filename

INSTALLERS = "FACE_FROM_PHOTO_TEST_INSTALLERS"
needs_installers = pytest.mark.skipif(
    INSTALLERS not in os.environ,
    reason=f"needs {INSTALLERS}, from .ci/fetch-installers",
)


def hollow(wheel, folder, rename=lambda name: name):
    """A copy that is quick to install: its binaries hold only their links, and code is left out."""
    copy = folder / wheel.name
    with zipfile.ZipFile(wheel) as source, zipfile.ZipFile(copy, "w") as target:
        for name in source.namelist():
            if BINARY.search(name):
                links = read_links(source.read(name), folder / "binary")
                target.writestr(rename(name), json.dumps(links))
            elif ".dist-info/" in name or name.partition("/")[2] == "__init__.py":
                target.writestr(name, source.read(name))
    return copy


def listed_wheels(extension):
    manifest = tomllib.loads((extension / "blender_manifest.toml").read_text(encoding="utf-8"))
    return [extension / name for name in manifest["wheels"]]


@pytest.fixture(scope="session")
def hollow_wheels(extension, tmp_path_factory):
    folder = tmp_path_factory.mktemp("hollow")
    return [hollow(wheel, folder) for wheel in listed_wheels(extension)]


def install(blender, platform, wheels, folder):
    return install_wheels(Path(os.environ[INSTALLERS], blender), platform, wheels, folder)


def interpreters(site):
    """The Pythons that the installed wheels are for, but for those that suit any."""
    lines = (
        line for file in site.glob("*.dist-info/WHEEL") for line in file.read_text().split("\n")
    )
    return {line.split("-")[1] for line in lines if line.startswith("Tag: ")} - {"abi3", "none"}


@needs_installers
@pytest.mark.parametrize("blender", SUPPORTED)
def test_blender_installs_its_own_pythons_wheels_and_all_of_them_load(
    blender, platform, hollow_wheels, repository, tmp_path
):
    site, python = install(blender, platform, hollow_wheels, tmp_path), SUPPORTED[blender]
    assert unresolved(site, python) == []
    assert interpreters(site) == {"cp" + python.replace(".", "")}
    pins = (repository / "scripts" / "wheels" / f"{python}.txt").read_text().split()
    expected = {pin.replace("-", "_").replace("==", "-") for pin in pins if "==" in pin}
    assert {folder.stem for folder in site.glob("*.dist-info")} == expected


@needs_installers
def test_blender_4_2_0_takes_the_wrong_wheels_and_is_not_promised(
    platform, extension, hollow_wheels, tmp_path
):
    assert interpreters(install("4.2.0", platform, hollow_wheels, tmp_path)) == {"cp313"}
    manifest = tomllib.loads((extension / "blender_manifest.toml").read_text(encoding="utf-8"))
    assert manifest["blender_version_min"] == next(iter(SUPPORTED))


@needs_installers
def test_a_library_left_in_platlib_is_not_found(platform, extension, tmp_path):
    """This is how pillow-heif is published for Windows, and it shows that the check can fail."""
    (wheel,) = extension.glob("wheels/pillow_heif-*-cp311-*")
    platlib = "-".join(wheel.name.split("-")[:2]) + ".data/platlib/"
    moved = hollow(wheel, tmp_path, lambda name: platlib + name if "libheif" in name else name)
    missing = unresolved(install("4.3.0", platform, [moved], tmp_path / "local"), "3.11")
    assert any(binary.startswith("_pillow_heif") and "libheif" in lost for binary, lost in missing)


def test_the_heic_wheels_match_their_records_and_have_a_mended_libheif(extension):
    for wheel in extension.glob("wheels/pillow_heif-*"):
        with zipfile.ZipFile(wheel) as archive:
            files = {name: archive.read(name) for name in archive.namelist() if name[-1] != "/"}
        (record,) = (name for name in files if name.endswith("/RECORD"))
        hashes = {row[0]: row[1] for row in csv.reader(files.pop(record).decode().splitlines())}
        assert hashes.keys() == {record, *files}
        for name, content in files.items():
            digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=")
            assert hashes[name] == f"sha256={digest.decode()}"
        (libheif,) = (content for name, content in files.items() if "libheif" in name)
        (patch,) = re.findall(rb"\x001\.23\.(\d+)\x00", libheif)
        assert int(patch) >= 4  # CVE-2026-84383


def test_the_zip_is_small_enough_and_leaves_numpy_to_blender(zip_for, platform, extension):
    assert zip_for(platform).stat().st_size < 200e6
    assert not [wheel for wheel in extension.glob("wheels/*") if "numpy" in wheel.name]


def test_the_zip_brings_every_dependency_that_blender_lacks(extension, repository):
    project = tomllib.loads((repository / "pyproject.toml").read_text())["project"]
    needed = {one.name: one.specifier for one in map(Requirement, project["dependencies"])}
    bundled = [parse_wheel_filename(wheel.name)[:2] for wheel in listed_wheels(extension)]
    assert {name for name, _ in bundled} == needed.keys() - {"bpy", "numpy"}
    assert all(version in needed[name] for name, version in bundled)
