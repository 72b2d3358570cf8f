"""Build the Blender extension: one validated zip a platform, which needs no pip and no network.

    python scripts/build_extension.py [--platform linux-x64 ...] [--output dist]

A zip is this package's unpacked wheel, the manifest, and the wheels that scripts/wheels pins.
Blender's own tool, which comes with bpy, packs and validates it.
"""

import argparse
import importlib.metadata
import json
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[1]
SOURCES = ["core", "face_from_photo", "pyproject.toml", "setup.py", "README.md"]
LICENCES = ["LICENSE", "LICENSES", "NOTICE"]
MANIFEST = "blender_manifest.toml"
PINS = sorted((ROOT / "scripts" / "wheels").glob("*.txt"))  # a file for each Python of Blender's
# Blender's name for each platform, and the wheel tags that suit every Blender built for it.
PLATFORMS = {
    "linux-x64": ["manylinux_2_28_x86_64", "manylinux2014_x86_64"],
    "windows-x64": ["win_amd64"],
    "macos-arm64": ["macosx_13_0_arm64"],
}


def build_wheel(folder: Path) -> Path:
    """Build from a copy, because setuptools would add what earlier builds left in the checkout."""
    with TemporaryDirectory() as copy:
        _copy([*SOURCES, *LICENCES], Path(copy))
        _pip("wheel", "--wheel-dir", folder, copy)
    (wheel,) = folder.glob("face_from_photo-*.whl")
    return wheel


def build_zip(wheel: Path, platform: str, output: Path) -> Path:
    manifest = (ROOT / MANIFEST).read_text(encoding="utf-8")
    about = tomllib.loads(manifest)
    target = output / f"{about['id']}-{about['version']}-{platform}.zip"
    output.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as folder, zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder)
        package = Path(folder, about["id"])
        _copy(LICENCES, package)
        wheels = [f"./wheels/{name}" for name in _download_wheels(platform, package / "wheels")]
        added = f"platforms = {json.dumps([platform])}\nwheels = {json.dumps(wheels, indent=2)}\n"
        (package / MANIFEST).write_text(added + manifest, encoding="utf-8")
        _blender_ext("build", "--source-dir", package, "--output-filepath", target)
    _blender_ext("validate", target)
    return target


def _download_wheels(platform: str, folder: Path) -> list[str]:
    tags = [f"--platform={tag}" for tag in PLATFORMS[platform]]
    for pins in PINS:
        wanted = [f"--python-version={pins.stem}", *tags, "--only-binary=:all:"]
        _pip("download", *wanted, "--require-hashes", "--requirement", pins, "--dest", folder)
    for wheel in list(folder.iterdir()):
        _move_platlib_to_top(wheel)
        _name_each_python(wheel)
    return sorted(wheel.name for wheel in folder.iterdir())


def _name_each_python(wheel: Path) -> None:
    """The tags cp37-abi3 mean Python 3.7 or newer, but Blender 4.3.0 takes them for 3.7 alone."""
    pythons = ".".join("cp" + pins.stem.replace(".", "") for pins in PINS)
    wheel.rename(wheel.with_name(re.sub(r"-cp\d+-abi3-", f"-{pythons}-abi3-", wheel.name)))


def _move_platlib_to_top(wheel: Path) -> None:
    """pip installs a wheel's NAME.data/platlib/ beside its packages, where its DLLs are looked for.

    Blender 4.2 and 4.3 only unzip, so the files must be there already. No file's content changes,
    but for the paths in RECORD.
    """
    platlib = "-".join(wheel.name.split("-")[:2]) + ".data/platlib/"
    with zipfile.ZipFile(wheel) as archive:
        if not any(name.startswith(platlib) for name in archive.namelist()):
            return
        files = [(entry, archive.read(entry)) for entry in archive.infolist() if not entry.is_dir()]
    with zipfile.ZipFile(wheel, "w") as archive:
        for entry, content in files:
            entry.filename = entry.filename.removeprefix(platlib)
            is_record = entry.filename.endswith(".dist-info/RECORD")
            archive.writestr(
                entry, content.replace(platlib.encode(), b"") if is_record else content
            )


def _copy(names: list[str], folder: Path) -> None:
    for name in names:
        if (ROOT / name).is_dir():
            # face_from_photo/core is only a link to core.
            unwanted = shutil.ignore_patterns("__pycache__", "core")
            shutil.copytree(ROOT / name, folder / name, ignore=unwanted)
        else:
            shutil.copy(ROOT / name, folder)


def _pip(command: str, *words: str | Path) -> None:
    subprocess.run([sys.executable, "-m", "pip", command, "-q", "--no-deps", *words], check=True)


def _blender_ext(*words: str | Path) -> None:
    subprocess.run([sys.executable, _packing_tool(), *words], check=True, stdout=sys.stderr)


def _packing_tool() -> Path:
    """It is plain Python, so bpy is not imported, which would need the X libraries."""
    for file in importlib.metadata.files("bpy") or []:
        if file.match("bl_pkg/cli/blender_ext.py"):
            return Path(file.locate())
    raise importlib.metadata.PackageNotFoundError("bpy")


def main() -> None:
    parser = argparse.ArgumentParser(description="Build the Blender extension's zips.")
    parser.add_argument("--platform", nargs="+", choices=PLATFORMS, default=list(PLATFORMS))
    parser.add_argument("--output", type=Path, default=ROOT / "dist")
    arguments = parser.parse_args()
    try:
        _packing_tool()
    except importlib.metadata.PackageNotFoundError:
        sys.exit(
            "The zips are packed by Blender's bpy: use Python 3.11 or 3.13, and `pip install bpy`"
        )
    with TemporaryDirectory() as folder:
        wheel = build_wheel(Path(folder))
        for platform in arguments.platform:
            print(build_zip(wheel, platform, arguments.output))


if __name__ == "__main__":
    main()
