"""What users install: the wheel, and the extension's zips. Building them needs pip's index."""

import functools
import importlib.util
import runpy
import zipfile

import pytest


@pytest.fixture(scope="session")
def builder(repository):
    return runpy.run_path(str(repository / "scripts" / "build_extension.py"))


@pytest.fixture(scope="session")
def wheel(builder, tmp_path_factory):
    return builder["build_wheel"](tmp_path_factory.mktemp("wheel"))


@pytest.fixture(scope="session")
def zip_for(builder, request, tmp_path_factory):
    """Gives a platform's zip, built once."""
    if importlib.util.find_spec("bpy") is None:
        pytest.skip("needs Blender's bpy module, which packs the zips")
    wheel, folder = request.getfixturevalue("wheel"), tmp_path_factory.mktemp("zips")
    return functools.cache(lambda platform: builder["build_zip"](wheel, platform, folder))


@pytest.fixture(scope="session", params=["linux-x64", "windows-x64", "macos-arm64"])
def platform(request):
    return request.param


@pytest.fixture(scope="session")
def extension(zip_for, platform, tmp_path_factory):
    """The folder of a platform's unpacked zip."""
    folder = tmp_path_factory.mktemp(platform)
    with zipfile.ZipFile(zip_for(platform)) as archive:
        archive.extractall(folder)
    return folder
