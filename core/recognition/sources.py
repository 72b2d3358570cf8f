"""What `train` and `evaluate` read: a rendered dataset, a folder of people, or one photo."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..arguments import PhotoSource
from ..errors import InputError
from ..names import person_of_folder
from ..notices import Notice
from ..outputs import is_dataset
from ..people import Roster, photos_under, read_roster
from ..views.dataset import store
from ..vision.crops.placement import Placement, from_landmarks


def people_in(source: Path) -> Roster:
    if not (dataset := _dataset_of(source)):
        # Such as a copy of some of a dataset's images, whose folders may have escaped names.
        roster = read_roster(source)
        people = (replace(one, name=person_of_folder(one.name)) for one in roster.people)
        return replace(roster, people=tuple(people))
    store.read_manifest(dataset)  # one of a newer release may be laid out otherwise
    if not (dataset / store.METADATA).is_file():
        raise InputError(f"{dataset}: the dataset is unfinished; run its render again")
    return store.people_of(dataset)


def without_folders(sources: Iterable[PhotoSource]) -> tuple[list[PhotoSource], list[Notice]]:
    """The photos, with those of each folder in its place, and all that the folders passed over."""
    photos: list[PhotoSource] = []
    notices: list[Notice] = []
    for source in sources:
        if isinstance(source, Path) and source.is_dir():
            found, passed_over = _photos_of(source)
            photos += found
            notices += passed_over
        else:
            photos.append(source)
    return photos, notices


def labelled_placements(source: Path) -> dict[Path, Placement]:
    """The true placement of each rendered view, by its path. Photos have none."""
    if not (dataset := _dataset_of(source)):
        return {}
    listing, placements = dataset / store.METADATA, {}
    with listing.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            try:
                view = json.loads(line)
                points = np.array(view["landmarks_68"], float).reshape(68, 2)
                placement = from_landmarks(np.asarray_chkfinite(points), float(view["yaw"]))
                placements[listing.parent / view["file_name"]] = placement
            except (ValueError, KeyError, TypeError):
                raise InputError(f"{listing}: line {number} was changed") from None
    return placements


def files_of(sources: Iterable[Path | None]) -> Iterator[Path]:
    """Every file that belongs to these sources, and that no output may replace.

    They are listed only when asked for, as a dataset may have a million.
    """
    for source in filter(None, sources):
        if dataset := _dataset_of(source):
            yield from (dataset / store.MANIFEST, dataset / store.METADATA, dataset / store.SHEET)
            for layer, _ in store.LAYERS.values():
                yield from (dataset / layer).glob("*/*")
        else:
            with suppress(InputError):  # a folder that has gone since has nothing to lose
                yield from read_roster(source).photos


def _photos_of(folder: Path) -> tuple[list[Path], list[Notice]]:
    if not _dataset_of(folder):
        photos, notices = photos_under(folder)
        empty = Notice(f"{folder}: the folder holds no photos", failed=True)
        return photos, notices if photos else [empty, *notices]
    try:  # its masks and normals are pictures too, but of no face
        roster = people_in(folder)
    except InputError as error:
        return [], [Notice(str(error), failed=True)]
    return roster.photos, list(roster.notices)


def _dataset_of(source: Path) -> Path | None:
    """A dataset may be given by its own folder, or by that of its images."""
    if is_dataset(source):
        return source
    folder = source.resolve()
    is_images = folder / Path(store.METADATA).name == folder.parent / store.METADATA
    return folder.parent if is_images and is_dataset(folder.parent) else None
