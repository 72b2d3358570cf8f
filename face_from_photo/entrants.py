"""Who a run renders, out of whatever names them: a photo, a folder, a list or a mapping."""

import hashlib
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

from .core.arguments import PathLike, PhotosLike, PhotoSource, as_photos, expect
from .core.errors import InputError
from .core.head import Head
from .core.names import folded
from .core.notices import Notice
from .core.outputs import is_own_picture
from .core.people import Person, Roster, name_of_photo, photos_in, read_roster
from .core.views.dataset.layout import check_outside_datasets, passed_over
from .core.views.dataset.provenance import digest_of
from .engines import as_head

People: TypeAlias = "PathLike | Iterable[Person | PathLike] | Mapping[str, Head | PhotosLike]"
HeadSource: TypeAlias = "tuple[PhotoSource, ...] | Head"


@dataclass(frozen=True)
class Entrant:
    """Somebody whom a run enters in a dataset."""

    source: HeadSource
    digest: str


@dataclass
class RunReport:
    """What a run has to tell, gathered as it goes."""

    notices: dict[Notice, None] = field(default_factory=dict)  # a set that keeps its order
    failures: dict[str, str] = field(default_factory=dict)

    def tell(self, *notices: Notice) -> None:
        self.notices |= dict.fromkeys(notices)

    def fail(self, person: str, cause: str) -> None:
        self.failures[person] = cause
        self.tell(Notice(cause, failed=True))


def gather_entrants(people: People, report: RunReport) -> dict[str, Entrant]:
    """Those who can be read, by name. The report gains all who and all that is left out."""
    named = _named(people, report)
    _check_names([name for name, _ in named])
    entrants = {}
    for name, source in sorted(named, key=lambda pair: pair[0]):
        if isinstance(source, Head):
            entrants[name] = Entrant(source, digest_of(source))
        elif photos := _without_own(_opened_folders(source, report), report):
            entrants |= _readable(name, photos, report)
    if not (entrants or report.failures):
        causes = (notice.text for notice in report.notices)
        raise InputError("; ".join(["there is nobody to render", *causes]))
    return entrants


def _named(people: Any, report: RunReport) -> list[tuple[str, HeadSource]]:
    if isinstance(people, str | os.PathLike):
        check_outside_datasets(path := Path(people))
        roster = read_roster(path)
        report.tell(*roster.notices)
        lost = set(roster.skipped) - {person.name for person in roster.people}
        report.failures |= {name: _cause_of_loss(path / name, roster) for name in sorted(lost)}
        return [(person.name, person.photos) for person in roster.people]
    if isinstance(people, Mapping):
        return [
            (expect(name, str, "a person's name"), _source(name, people[name])) for name in people
        ]
    if isinstance(people, Person):
        people = [people]
    if not isinstance(people, Iterable):
        raise _not_people(people)
    return list(map(_listed, people))


def _listed(one: object) -> tuple[str, HeadSource]:
    """An entry of a list is one person, as an entry of a folder is."""
    if isinstance(one, Person):
        return expect(one.name, str, "a person's name"), one.photos
    if not isinstance(one, str | os.PathLike):
        raise _not_people(one)
    path = Path(os.path.abspath(one))  # noqa: PTH100  (a link keeps its own name, and ".." gets one)
    return path.name if path.is_dir() else name_of_photo(path), (path,)


def _not_people(given: object) -> InputError:
    kinds = 'a path, a list of paths, or a mapping such as {"anna": head} or {"anna": photos}'
    return InputError(f"the people must be {kinds}, not {type(given).__name__}")


def _source(name: str, given: Any) -> HeadSource:
    if isinstance(given, Head) or hasattr(given, "bl_rna"):  # which all of Blender's data has
        return as_head(given)
    try:
        if not (photos := as_photos(given)):
            raise InputError("no photo was given")
    except InputError as error:
        raise InputError(f"'{name}' needs a head or photos: {error}") from error
    return tuple(photos)


def _cause_of_loss(entry: Path, roster: Roster) -> str:
    """The failures on a folder's entry, given without its suffix. Each starts with its path."""
    start = re.compile(rf"{re.escape(str(entry))}[.:/\\]")
    return "; ".join(one.text for one in roster.notices if one.failed and start.match(one.text))


def _check_names(names: list[str]) -> None:
    seen: dict[str, str] = {}
    for name in names:
        if not name:
            raise InputError("a person's name cannot be empty")
        if (key := folded(name)) in seen:
            raise InputError(f"two people are called '{seen[key]}'; rename one")
        seen[key] = name


def _opened_folders(photos: Iterable[PhotoSource], report: RunReport) -> list[PhotoSource]:
    opened: list[PhotoSource] = []
    for photo in photos:
        if isinstance(photo, Path) and photo.is_dir():
            if not (inside := photos_in(photo)):
                raise InputError(f"{photo}: the folder holds no photos")
            report.tell(*passed_over(photo, inside))
            opened += inside
        else:
            opened.append(photo)
    return opened


def _without_own(photos: list[PhotoSource], report: RunReport) -> list[PhotoSource]:
    kept = []
    for photo in photos:
        if isinstance(photo, Path):
            check_outside_datasets(photo)
            if photo.is_file() and is_own_picture(photo):
                report.tell(Notice(f"{photo}: passed over as Face from Photo's own output"))
                continue
            photo = photo.absolute()  # a worker may start in another folder
        kept.append(photo)
    return kept


def _readable(name: str, photos: list[PhotoSource], report: RunReport) -> dict[str, Entrant]:
    """The person with those of their photos that open, or nobody."""
    try:
        return {name: Entrant(tuple(photos), _digest(photos))}
    except InputError:
        faults = [_fault(photo) for photo in photos]
    kept = [photo for photo, fault in zip(photos, faults, strict=True) if not fault]
    if not kept:
        report.fail(name, "; ".join(faults))
        return {}
    report.tell(*(Notice(f"{one}; the photo was left out", failed=True) for one in faults if one))
    return {name: Entrant(tuple(kept), _digest(kept))}


def _fault(photo: PhotoSource) -> str:
    try:
        _digest([photo])
    except InputError as error:
        return str(error)
    return ""


def _digest(photos: list[PhotoSource]) -> str:
    files = digest_of([photo for photo in photos if isinstance(photo, Path)])
    if not (arrays := [photo.pixels for photo in photos if not isinstance(photo, Path)]):
        return files
    digest = hashlib.sha256(files.encode())
    for pixels in arrays:
        digest.update(pixels.tobytes())
    return digest.hexdigest()[: len(files)]
