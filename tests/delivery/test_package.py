"""The package that pip installs, and the zip in the bpy module."""

import os
import platform
import subprocess
import sys
import tomllib
import zipfile

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

PLATFORM = {
    "Linux x86_64": "linux-x64",
    "Windows AMD64": "windows-x64",
    "Darwin arm64": "macos-arm64",
}
INSTALL_AND_CREATE = """
import sys, bpy
archive, photo, output = sys.argv[1:]
bpy.ops.extensions.package_install_files(
    filepath=archive, repo="user_default", enable_on_install=True
)
bpy.context.window_manager.face_from_photo.atlas_size = "256"
bpy.ops.face_from_photo.choose_photos(filepath=photo)
bpy.ops.face_from_photo.create_head()
assert len(bpy.context.object.data.shape_keys.key_blocks) == 54
assert "face_from_photo" not in sys.modules, "the checkout was used, not the zip"
bpy.ops.preferences.addon_disable(module="bl_ext.user_default.face_from_photo")
assert not hasattr(bpy.types, "FFP_PT_main")
bpy.ops.wm.save_as_mainfile(filepath=output)
"""


def shipped_files(folder):
    files = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {path.as_posix() for path in files if not {"__pycache__", "core"} & set(path.parts)}


def test_the_wheel_holds_every_source_and_data_file(wheel, repository):
    expected = shipped_files(repository / "face_from_photo")
    expected |= {f"core/{name}" for name in shipped_files(repository / "core")}
    names = zipfile.ZipFile(wheel).namelist()
    found = {name.removeprefix("face_from_photo/") for name in names if ".dist-info/" not in name}
    assert found == expected
    assert sum(name.endswith(".tflite") for name in found) == 4


def test_the_manifest_and_the_package_have_one_version(repository):
    manifest, project = (
        tomllib.loads((repository / name).read_text())
        for name in ("blender_manifest.toml", "pyproject.toml")
    )
    assert manifest["version"] == project["project"]["version"]


@pytest.mark.parametrize(
    ("system", "machine", "with_bpy"),
    [
        ("linux", "x86_64", ["3.11", "3.13"]),
        ("linux", "aarch64", []),
        ("win32", "AMD64", ["3.11", "3.13"]),
        ("win32", "ARM64", ["3.11", "3.13"]),
        ("darwin", "arm64", ["3.11", "3.13"]),
        ("darwin", "x86_64", ["3.11"]),
    ],
)
def test_bpy_is_required_only_where_it_exists(repository, system, machine, with_bpy):
    project = tomllib.loads((repository / "pyproject.toml").read_text())["project"]
    markers = [one.marker for one in map(Requirement, project["dependencies"]) if one.name == "bpy"]
    for python in ("3.11", "3.12", "3.13", "3.14"):
        assert python in SpecifierSet(project["requires-python"])
        where = {"python_version": python, "sys_platform": system, "platform_machine": machine}
        assert sum(marker.evaluate(where) for marker in markers) == (python in with_bpy)


def test_building_zips_without_bpy_says_so_in_one_line(repository, tmp_path):
    without_packages = [sys.executable, "-I", "-S", repository / "scripts" / "build_extension.py"]
    run = subprocess.run([*without_packages, "--output", tmp_path], capture_output=True, text=True)
    (line,) = run.stderr.splitlines()
    assert run.returncode == 1
    assert "pip install bpy" in line


def test_the_zip_installs_and_its_operators_make_a_head(zip_for, astronaut, tmp_path):
    bpy = pytest.importorskip("bpy")
    system = PLATFORM[f"{platform.system()} {platform.machine()}"]
    archive = zip_for(system)
    (tmp_path / "user").mkdir()
    subprocess.run(
        [sys.executable, "-c", INSTALL_AND_CREATE, archive, astronaut, tmp_path / "head.blend"],
        env=os.environ | {"BLENDER_USER_RESOURCES": str(tmp_path / "user")},
        cwd=tmp_path,
        check=True,
        timeout=300,
    )
    # This process has neither the extension nor anything registered.
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "head.blend"))
    assert tuple(bpy.data.images["astronaut De-lit Atlas"].size) == (256, 256)
