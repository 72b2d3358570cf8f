"""Where a dataset keeps what, and whether a file there is whole."""

import os
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from ...errors import InputError
from ...notices import Notice
from ...outputs import DATASET_MANIFEST, is_dataset
from ...people import SYSTEM_NAMES
from ...retries import retrying

MANIFEST, METADATA, SHEET = DATASET_MANIFEST, "images/metadata.jsonl", "contact-sheet.png"
STAGING, LOCK = ".unfinished", ".lock"  # neither is left in a finished dataset
# Where each picture of a view goes, and as what.
LAYERS = {
    "image": ("images", ".png"),
    "mask": ("masks", ".png"),
    "depth": ("depth", ".npy"),
    "normal": ("normals", ".png"),
}
LAYER_FOLDERS = tuple(name for name, _ in LAYERS.values())
_PNG_END = b"IEND\xaeB`\x82"


def view_file(dataset: Path, layer: str, person_folder: str, index: int) -> Path:
    layer_folder, suffix = LAYERS[layer]
    return dataset.joinpath(layer_folder, person_folder, f"{index:05}{suffix}")


def names_in(folder: Path) -> list[str]:
    """Without hidden entries and what the system leaves. A missing folder has none."""
    names = (path.name for path in folder.iterdir()) if folder.is_dir() else ()
    return sorted(name for name in names if name[0] != "." and name not in SYSTEM_NAMES)


def is_whole(path: Path) -> bool:
    """A power cut or a broken copy leaves a file empty or cut short, so its end tells."""
    try:
        if path.suffix == ".npy":
            retrying(np.load, path, mmap_mode="r")  # reads the header, and checks the size by it
            return True
        with retrying(lambda: path.open("rb", buffering=0)) as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - len(_PNG_END)))
            return file.read() == _PNG_END
    except (FileNotFoundError, ValueError, EOFError):
        return False


def check_outside_datasets(path: Path) -> None:
    """Refuse an input that lies where some dataset writes, under whatever link it is reached.

    It is a rendered picture, which must not pass for a photo, or else a run could write over it.
    """
    real, places = Path(os.path.realpath(path)), (*LAYER_FOLDERS, STAGING, SHEET)
    for one in (real, *real.parents):
        if one.name in places and is_dataset(one.parent):
            remedy = "give the original, from outside it"
            raise InputError(f"{path}: is a part of the dataset {one.parent}; {remedy}")


def passed_over(folder: Path, photos: Iterable[Path]) -> list[Notice]:
    """A notice that names what else a folder of photos holds, if anything."""
    others = sorted(set(names_in(folder)) - {photo.name for photo in photos})
    reason = "not photos, or Face from Photo's own output"
    return [Notice(f"{folder}: passed over as {reason}: {', '.join(others)}")] if others else []
