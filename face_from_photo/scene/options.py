"""How a head is dressed and saved. Light to import, for the panel and `--help`."""

from dataclasses import dataclass
from pathlib import Path

from ..core.errors import InputError

FORMATS = ("blend", "glb", "fbx", "obj", "usdz")
TEXTURES = ("atlas", "photo")


@dataclass(frozen=True)
class Look:
    texture: str = "atlas"  # or "photo": the skin wears the plain photo, on its own UV map
    delighting: float = 1.0  # 0: the photo's own light; 1: that light removed

    def __post_init__(self) -> None:
        if self.texture not in TEXTURES:
            raise InputError(f"the texture must be {' or '.join(TEXTURES)}, not {self.texture}")
        if not 0 <= self.delighting <= 1:
            raise InputError(f"de-lighting must be from 0 to 1, not {self.delighting}")


DEFAULT_LOOK = Look()


def format_of(path: Path) -> str:
    name = path.suffix.lower().removeprefix(".")
    if name not in FORMATS:
        raise InputError(f"{path}: the name must end in .{', .'.join(FORMATS)}")
    return name


def texture_file(path: Path, texture: str) -> Path:
    return path.with_name(f"{path.stem}_{texture}.png")


def files_of(path: Path, look: Look) -> list[Path]:
    """Every file that saving a head to `path` writes, `path` itself last."""
    if format_of(path) != "obj":
        return [path]
    textures = sorted({"atlas", look.texture})
    return [*(texture_file(path, name) for name in textures), path.with_suffix(".mtl"), path]
