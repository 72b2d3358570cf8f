"""The files of `--redraw`: a picture and a mask for each photo, in folders like the photos'."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from .core.errors import InputError
from .core.names import folded
from .core.outputs import check_outputs
from .core.people import name_of_photo

if TYPE_CHECKING:
    from .core.head import Head

Redrawn = Mapping[str, tuple[Path, Path]]  # the picture's file and the mask's, by the photo's name


def redrawn_files(photos: Iterable[Path], folder: Path, root: Path | None = None) -> Redrawn:
    """Each photo's place under `root` is mirrored. By default that is the folder that has all."""
    places = {str(photo): _whole(photo) for photo in photos}
    try:
        top = _whole(root or os.path.commonpath([one.parent for one in places.values()]))
    except ValueError as error:
        raise InputError("photos on different drives cannot be redrawn into one folder") from error
    files: dict[str, tuple[Path, Path]] = {}
    owners: dict[str, Path] = {}
    for name, photo in places.items():
        if not photo.is_relative_to(top):
            raise InputError(f"{photo}: is not in {top}, whose subfolders are to be mirrored")
        within, stem = folder / photo.parent.relative_to(top), name_of_photo(photo)
        files[name] = within / f"{stem}.png", within / f"{stem}.classes.png"
        for file in files[name]:
            if (other := owners.setdefault(folded(str(file)), photo)) != photo:
                raise InputError(f"{other} and {photo} would both be redrawn as {file}; rename one")
    return files


def _whole(path: Path | str) -> Path:
    """Links are not followed, as a linked subfolder is to be mirrored under its own name."""
    return Path(os.path.normpath(Path(path).absolute()))


def all_files(files: Redrawn) -> list[Path]:
    return list(dict.fromkeys(file for pair in files.values() for file in pair))


def write_redrawn(head: "Head", files: Redrawn, overwrite: bool) -> list[Path]:
    """Gives the files that were written: none for a photo that the head left out."""
    from .core.formats.pictures import save_picture
    from .core.views.redraw import redraw

    redrawings = redraw(head)
    written = all_files({shot.name: files[shot.name] for shot in head.shots})
    check_outputs(written, overwrite, head.inputs)
    for one in redrawings:
        for pixels, path in zip((one.pixels, one.classes), files[one.name], strict=True):
            try:
                save_picture(pixels, path)
            except OSError as error:
                raise InputError(f"{path}: cannot be written: {error.strerror}") from error
    return written
