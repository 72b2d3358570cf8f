"""Who is in a folder: each photo is one person, and so is each subfolder of photos."""

import unicodedata
from dataclasses import dataclass
from pathlib import Path

from .errors import InputError

PHOTO_SUFFIXES = frozenset(
    ".avif .bmp .gif .heic .heif .jfif .jpe .jpeg .jpg .pgm .png .pnm .ppm .tif .tiff .webp".split()
)


@dataclass(frozen=True)
class Person:
    name: str
    photos: tuple[Path, ...]


def photos_in(folder: Path) -> list[Path]:
    """The folder's own photos by name, without the hidden files that systems leave there."""
    return [p for p in _visible(folder) if p.suffix.lower() in PHOTO_SUFFIXES and not p.is_dir()]


def find_people(path: Path) -> list[Person]:
    """The people of a folder by name, or the one person of a photo."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if not path.is_dir():
        return [Person(path.stem, (path,))]
    found = [(photo, Person(photo.stem, (photo,))) for photo in photos_in(path)]
    found += [(p, Person(p.name, tuple(photos_in(p)))) for p in _visible(path) if p.is_dir()]
    sources: dict[str, Path] = {}
    for source, person in found:
        # Windows and macOS take names that differ in case or in accent encoding for one folder.
        key = unicodedata.normalize("NFC", person.name).casefold()
        if person.photos and sources.setdefault(key, source) != source:
            raise InputError(
                f"{sources[key]} and {source} would both be the person '{person.name}': "
                "rename one, or put photos of one person in one subfolder"
            )
    if not sources:
        raise InputError(f"{path}: the folder holds no photos")
    return sorted((person for _, person in found if person.photos), key=lambda person: person.name)


def _visible(folder: Path) -> list[Path]:
    try:
        return sorted(p for p in folder.iterdir() if not p.name.startswith("."))
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}") from error
