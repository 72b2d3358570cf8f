"""Saying in one line which program or package is missing, and how to get it."""

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.util import find_spec

from .errors import InputError

IS_EXTENSION = __name__.startswith("bl_ext.")
PROGRAM_VARIABLE = "FACE_FROM_PHOTO_BLENDER"  # by which a worker learns of its parent's Blender
OWN_BLENDER = "use Blender itself, with the extension: blender --command face_from_photo"
# What bpy links on Linux, which a server often lacks, as Debian and Ubuntu package it.
X_PACKAGES = "libx11-6 libxrender1 libxxf86vm1 libxfixes3 libxi6 libxkbcommon0 libsm6 libgl1"
# The packages that the extension brings, by the names that they are imported under.
BUNDLED = {
    "cv2": "opencv-python-headless",
    "filelock": "filelock",
    "PIL": "pillow",
    "pillow_heif": "pillow-heif",
    "scipy": "scipy",
    "threadpoolctl": "threadpoolctl",
}


def blender_program() -> str:
    """The Blender that runs this process or started it. Empty where bpy is a module of Python's."""
    bpy = sys.modules.get("bpy")
    return bpy.app.binary_path if bpy else os.environ.get(PROGRAM_VARIABLE, "")


def require_blender(what: str) -> None:
    """Refuse `what`, such as "saving .fbx", unless bpy can be imported. This does not import it."""
    if sys.modules.get("bpy") or blender_program():
        return
    spec = None
    with suppress(ImportError):
        spec = find_spec("bpy")
    if spec is None or spec.origin is None:
        raise _without_blender(what)
    if libraries := _missing_libraries(spec.origin):
        raise _without_libraries(what, libraries)


@contextmanager
def explaining_imports() -> Iterator[None]:
    """Turn a failure to import Blender or a bundled package into an `InputError`."""
    try:
        yield
    except ImportError as error:
        package = (error.name or "").partition(".")[0]
        library = re.match(r"(\S+): cannot open shared object file", str(error))
        if package in BUNDLED:
            raise _without_package(package) from error
        if package == "bpy" and library:
            raise _without_libraries("this", [library[1]]) from error
        if package == "bpy":
            raise _without_blender("this") from error
        raise


def _without_blender(what: str) -> InputError:
    version = "{}.{}".format(*sys.version_info)
    way = "run `pip install bpy`"
    if version not in ("3.11", "3.13"):
        way = f"its bpy module exists for Python 3.11 and 3.13, not {version}, so use one of those"
    return InputError(f"{what} needs Blender: {way}, or {OWN_BLENDER}")


def _without_libraries(what: str, libraries: list[str]) -> InputError:
    return InputError(
        f"{what} needs Blender, whose bpy module cannot load {', '.join(libraries)}; "
        f"on Debian or Ubuntu, run `apt install {X_PACKAGES}`"
    )


def _without_package(package: str) -> InputError:
    if IS_EXTENSION:
        # Extensions share one folder of packages, and Blender removes them by their folders' names.
        # Enabling an extension unpacks its packages afresh; installing it over itself does not.
        return InputError(
            f"the package {package} is missing, as happens when another extension that had it is "
            "removed; in Preferences > Add-ons, untick Face from Photo and tick it again"
        )
    mend = f"pip install --force-reinstall --no-deps {BUNDLED[package]}"
    return InputError(f"the package {package} is missing or damaged; run `{mend}`")


@cache
def _missing_libraries(binary: str) -> list[str]:
    """Asking Linux's loader takes a twentieth of the time that importing bpy does."""
    try:
        listing = subprocess.run(["ldd", binary], capture_output=True, text=True).stdout
    except OSError:  # not Linux
        return []
    return sorted(set(re.findall(r"(\S+) => not found", listing)))
