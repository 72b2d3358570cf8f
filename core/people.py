"""Who is in a folder: each photo is one person, and so is each subfolder of photos."""

import os
import warnings
from dataclasses import dataclass, field
from pathlib import Path

from .arguments import PathLike, as_path
from .errors import InputError
from .names import folded
from .notices import Notice
from .outputs import is_dataset, is_own_picture

PHOTO_SUFFIXES = frozenset(
    ".avif .bmp .gif .heic .heif .jfif .jpe .jpeg .jpg .pgm .png .pnm .ppm .tif .tiff .webp".split()
)
# Pictures of kinds that cannot be read. Such a file was meant as a person, so it is a failure.
UNREADABLE_SUFFIXES = frozenset(
    ".3fr .arw .cr2 .cr3 .crw .dng .exr .hdr .iiq .jp2 .jxl .jxr .mov .mp4 .nef .nrw .orf .pef "
    ".psd .raf .raw .rw2 .srw .svg .tga .x3f .xcf".split()
)
# Notes, sidecars, heads and models. A subfolder with nothing else was not meant as a person.
OTHER_SUFFIXES = frozenset(
    ".aae .blend .blend1 .csv .fbx .glb .json .jsonl .log .md .mtl .npz .obj .py .tsv .txt .usdz "
    ".xmp".split()
)
# What operating systems and file servers leave in any folder. These alone go unmentioned.
SYSTEM_NAMES = frozenset(
    {".DS_Store", "Thumbs.db", "desktop.ini", "__MACOSX", "@eaDir", "$RECYCLE.BIN", "Icon\r"}
)
SYSTEM_PREFIXES = ("._", ".partial-")


@dataclass(frozen=True)
class Person:
    name: str
    photos: tuple[Path, ...]

    def __post_init__(self) -> None:
        given = [self.photos] if isinstance(self.photos, str | os.PathLike) else self.photos
        photos = tuple(as_path(photo, f"a photo of {self.name}") for photo in given)
        if not photos:
            raise InputError(f"{self.name}: no photo was given")
        object.__setattr__(self, "photos", photos)


@dataclass(frozen=True)
class Roster:
    people: tuple[Person, ...]  # by name
    notices: tuple[Notice, ...] = ()  # on everything that was passed over
    skipped: tuple[str, ...] = ()  # the names of would-be people who are lost whole

    @property
    def photos(self) -> list[Path]:
        return [photo for person in self.people for photo in person.photos]


@dataclass
class _Listing:
    """One folder's entries by kind, each in the order of their names."""

    photos: list[Path] = field(default_factory=list)
    folders: list[Path] = field(default_factory=list)
    own: list[Path] = field(default_factory=list)  # the product's own pictures and datasets
    hidden: list[Path] = field(default_factory=list)
    others: list[Path] = field(default_factory=list)


def photos_in(folder: Path) -> list[Path]:
    """The folder's own photos by name."""
    return _list(folder).photos


def photos_under(
    folder: Path, above: frozenset[Path] = frozenset()
) -> tuple[list[Path], list[Notice]]:
    """The photos at any depth, whoever they show, with all that was passed over."""
    if folder.resolve() in above:  # a link that leads back up
        return [], []
    try:
        listing = _list(folder)
    except InputError as error:
        return [], [Notice(str(error), failed=True)]
    photos, notices = listing.photos, _passed_over(folder, listing, _unreadable_photos(listing))
    for nested in listing.folders:
        more, said = photos_under(nested, above | {folder.resolve()})
        photos, notices = photos + more, notices + said
    return photos, notices


def find_people(path: PathLike) -> list[Person]:
    """The people of a folder by name, or the one person of a photo. What is left out warns."""
    roster = read_roster(as_path(path, "the photos' folder"))
    for notice in roster.notices:
        warnings.warn(notice.text, stacklevel=2)
    return list(roster.people)


def read_roster(path: Path) -> Roster:
    """The people of a folder, or the one person of a photo, with all that was passed over."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if not path.is_dir():
        return Roster((Person(name_of_photo(path), (path,)),))
    if is_dataset(path):
        raise InputError(f"{path}: is a rendered dataset; give the folder of the photos")
    top = _list(path)
    found = {photo: Person(name_of_photo(photo), (photo,)) for photo in top.photos}
    lost = _unreadable_photos(top)
    notices, skipped = _passed_over(path, top, lost), {file.stem for file in lost}
    for folder in top.folders:
        photos, more = _read_subfolder(folder)
        notices += more
        if photos:
            found[folder] = Person(folder.name, tuple(photos))
        elif any(notice.failed for notice in more):
            skipped.add(folder.name)
    if not found:
        causes = (notice.text for notice in notices)
        raise InputError("; ".join([f"{path}: the folder holds no photos", *causes]))
    _check_distinct(found)
    people = sorted(found.values(), key=lambda one: one.name)
    return Roster(tuple(people), tuple(notices), tuple(sorted(skipped)))


def name_of_photo(photo: Path) -> str:
    """Without a suffix such as .jpg or .jpg_large, but with the dots of "J. Smith"."""
    return photo.stem if photo.suffix.lower().startswith(tuple(PHOTO_SUFFIXES)) else photo.name


def _read_subfolder(folder: Path) -> tuple[list[Path], list[Notice]]:
    try:
        listing = _list(folder)
    except InputError as error:
        return [], [Notice(str(error), failed=True)]
    lost = [file for file in listing.others if file.suffix.lower() not in OTHER_SUFFIXES]
    notices = _passed_over(folder, listing, [] if listing.photos else lost)
    # It may be a team of people or a year of one person's photos, and a guess would mix people up.
    for nested in listing.folders:
        remedy = "each person's photos go straight into one subfolder"
        text = f"{nested}: passed over, as it is a folder in a subfolder; {remedy}"
        notices.append(Notice(text, failed=_may_hold_photos(nested)))
    if not (listing.photos or notices):
        notices.append(Notice(f"{folder}: passed over, as it is empty"))
    return listing.photos, notices


def _unreadable_photos(listing: _Listing) -> list[Path]:
    """Not those beside a photo of their name, as when a camera saves both RAW and JPEG."""
    stems = {photo.stem for photo in listing.photos}
    unreadable = (file for file in listing.others if file.suffix.lower() in UNREADABLE_SUFFIXES)
    return [file for file in unreadable if file.stem not in stems]


def _passed_over(folder: Path, listing: _Listing, lost: list[Path]) -> list[Notice]:
    """`lost` are those of the other files that were probably meant as photos of somebody."""
    remedy = "not in a format that can be read; save it as JPEG or PNG"
    notices = [Notice(f"{file}: {remedy}", failed=True) for file in lost]
    for reason, paths in (
        ("not photos", sorted(set(listing.others) - set(lost))),
        ("Face from Photo's own output", listing.own),
        ("hidden", listing.hidden),
    ):
        if paths:
            names = ", ".join(path.name for path in paths)
            notices.append(Notice(f"{folder}: passed over as {reason}: {names}"))
    return notices


def _check_distinct(found: dict[Path, Person]) -> None:
    sources: dict[str, Path] = {}
    for source, person in found.items():
        if (other := sources.setdefault(folded(person.name), source)) != source:
            raise InputError(
                f"{other} and {source} would both be the person '{person.name}': "
                "rename one, or put photos of one person in one subfolder"
            )


def _list(folder: Path) -> _Listing:
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}") from error
    listing = _Listing()
    for path in paths:
        if path.name in SYSTEM_NAMES or path.name.startswith(SYSTEM_PREFIXES):
            continue
        if path.name.startswith("."):
            listing.hidden.append(path)
        elif path.is_dir():
            (listing.own if is_dataset(path) else listing.folders).append(path)
        elif _is_photo(path):
            (listing.own if path.is_file() and is_own_picture(path) else listing.photos).append(
                path
            )
        else:
            listing.others.append(path)
    return listing


def _is_photo(path: Path) -> bool:
    """By its suffix, so that a damaged one is reported when it is read; or else by its contents."""
    from .vision.photo import is_image

    suffix = path.suffix.lower()
    if suffix in PHOTO_SUFFIXES:
        return True
    # Many RAW files open as a TIFF that holds only their thumbnail.
    return suffix not in UNREADABLE_SUFFIXES | OTHER_SUFFIXES and path.is_file() and is_image(path)


def _may_hold_photos(folder: Path) -> bool:
    names = (name for _, _, files in os.walk(folder) for name in files)
    return any(
        name[0] != "."
        and name not in SYSTEM_NAMES
        and Path(name).suffix.lower() not in OTHER_SUFFIXES
        for name in names
    )
