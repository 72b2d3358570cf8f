"""Where a run may write, and how its files are known again when they lie among photos."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from .errors import InputError

# It stands in the header of each texture, preview and plot, so that none is taken for a person.
MARK = "Face from Photo output"
MARK_REACH = 256  # bytes from the start of the file
DATASET_MANIFEST = "dataset.json"
DATASET_FORMAT = "face-from-photo dataset"


def check_outputs(
    paths: Iterable[Path],
    overwrite: bool,
    inputs: Iterable[Path | None] = (),
    switch: str = "use --overwrite",
) -> None:
    """Refuse paths that cannot or may not be written, before any work is done for them.

    An input is never replaced, under whatever name or link it is reached. `switch` says how the
    user allows any other file to be.
    """
    paths = list(paths)
    if existing := {_identity(path): path for path in paths if path.is_file()}:
        for source in filter(None, inputs):
            if path := existing.get(_identity(source)):
                raise InputError(f"{path}: is an input of this run; choose another name")
    for path in paths:
        if path.is_dir():
            raise InputError(f"{path}: is a folder, not a file")
        if path.exists() and not overwrite:
            raise InputError(f"{path}: already exists; choose another name, or {switch}")
        holder = next(parent for parent in path.absolute().parents if parent.exists())
        if not holder.is_dir():
            raise InputError(f"{path}: {holder} is a file, not a folder")


def is_own_picture(path: Path) -> bool:
    """Whether a picture has the MARK, or is a texture that the OBJ file beside it wears."""
    with suppress(OSError):
        # WebP keeps its metadata at the end.
        header = (
            path.read_bytes() if path.suffix.lower() == ".webp" else _start_of(path, MARK_REACH)
        )
        if MARK.encode() in header:
            return True
        if texture := re.fullmatch(r"(.+)_(atlas|photo)\.png", path.name):
            materials = path.with_name(f"{texture[1]}.mtl").read_bytes()
            return f"map_Kd {path.name}".encode(errors="surrogateescape") in materials
    return False


def is_dataset(folder: Path) -> bool:
    with suppress(OSError):
        return DATASET_FORMAT.encode() in _start_of(folder / DATASET_MANIFEST, MARK_REACH)
    return False


def _start_of(path: Path, count: int) -> bytes:
    with path.open("rb") as file:
        return file.read(count)


def _identity(path: Path) -> tuple[int, int] | Path:
    """The same for all names of one file. Some network drives give files no number."""
    with suppress(OSError):
        if (status := path.stat()).st_ino:
            return status.st_dev, status.st_ino
    return path.resolve()
