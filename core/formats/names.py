"""The formats that a head is saved in, and their files. Light to import, for the panel."""

import re
from pathlib import Path

from ..errors import InputError
from ..material import Look

FORMATS = ("blend", "glb", "fbx", "obj", "usdz")


def format_of(path: Path) -> str:
    name = path.suffix.lower().removeprefix(".")
    if name not in FORMATS:
        raise InputError(f"{path}: the name must end in .{', .'.join(FORMATS)}")
    return name


def one_word(name: str) -> str:
    """A name as OBJ can hold it. Most readers end a name at a space, and a line at # or \\."""
    return re.sub(r"[\s#\\]|^-", "_", name)


def materials_file(stem: str) -> str:
    return f"{one_word(stem)}.mtl"


def texture_file(stem: str, texture: str) -> str:
    return one_word(f"{stem}_{texture}.png")


def files_of(path: Path, look: Look) -> list[Path]:
    """The files that saving any head to `path` writes, `path` itself last."""
    if format_of(path) != "obj":
        return [path]
    textures = [texture_file(path.stem, name) for name in sorted({"atlas", look.texture})]
    return [*map(path.with_name, [*textures, materials_file(path.stem)]), path]
