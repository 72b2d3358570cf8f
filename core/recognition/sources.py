"""What `train` and `evaluate` read: a rendered dataset, a folder of people, or one photo."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from ..arguments import PhotoSource
from ..errors import InputError
from ..notices import Notice
from ..outputs import is_dataset
from ..people import Roster, read_roster
from ..views.dataset import store
from ..vision.crops.placement import Placement, from_landmarks


def people_in(source: Path) -> Roster:
    if not (dataset := _dataset_of(source)):
        return read_roster(source)
    store.read_manifest(dataset)
    if not (dataset / store.METADATA).is_file():
        raise InputError(f"{dataset}: the dataset is unfinished; run its render again")
    return read_roster(dataset / "images")


def without_folders(sources: Iterable[PhotoSource]) -> tuple[list[PhotoSource], list[Notice]]:
    """The photos, with those of each folder in its place, and all that the folders passed over."""
    photos: list[PhotoSource] = []
    notices: list[Notice] = []
    for source in sources:
        if not (isinstance(source, Path) and source.is_dir()):
            photos.append(source)
            continue
        try:
            roster = people_in(source)
        except InputError as error:
            notices.append(Notice(str(error), failed=True))
            continue
        photos += roster.photos
        notices += roster.notices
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


def _dataset_of(source: Path) -> Path | None:
    """A dataset may be given by its own folder, or by that of its images."""
    folder = source.parent if source.name == Path(store.METADATA).parent.name else source
    return next((one for one in (source, folder) if is_dataset(one)), None)
