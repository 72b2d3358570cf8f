"""Reconstruction in stages, for a worker process that remembers the earlier ones.

The panel imports this only to name the tasks, so all that is heavy is imported in them.
"""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from ..options import Adjustments, HeadOptions

if TYPE_CHECKING:
    from ..arrays import Floats
    from ..head import Head
    from ..vision.photo import Photo
    from ..vision.sighting import Sighting
    from .stored_fit import Fit


@dataclass(frozen=True)
class Order:
    photos: tuple[Path, ...]
    options: HeadOptions
    changed: tuple[int, ...]  # the files' times, so that nothing stale is remembered
    # To texture a head again: its fit as text, and its adjustments.
    refitted: tuple[str, Adjustments] | None = None


def order_of(
    photos: tuple[Path, ...], options: HeadOptions, refitted: tuple[str, Adjustments] | None = None
) -> Order:
    files = [*photos, *filter(None, [options.library])]
    return Order(photos, options, tuple(map(_changed, files)), refitted)


def warm_up(_: None) -> None:
    """Make a small head from a blank, so that the networks and the library's tables are ready."""
    import numpy as np

    from ..library.format import load_library
    from ..vision.photo import Photo
    from .reconstruct import head_from
    from .sightings import find_sightings

    clicks = (0.38, 0.45), (0.62, 0.45), (0.5, 0.55), (0.43, 0.64), (0.57, 0.64)
    blank = Photo("", np.full((256, 256, 3), 128, np.uint8))
    options = HeadOptions(atlas_size=256, clicks=clicks)
    head_from(find_sightings([blank], load_library(), options), load_library(), options)


def survey(order: Order) -> "tuple[int, list[Floats]]":
    from ..vision.thumbnails import draw_faces

    return draw_faces(_photos(order)[0])


def find_face(order: Order) -> None:
    _sightings(order)


def fit_head(order: Order) -> None:
    _fit(order)


def finish_head(order: Order) -> "Head":
    from .reconstruct import texture_head

    return texture_head(*_fit(order), order.options)


def _changed(path: Path) -> int:
    try:
        return path.stat().st_mtime_ns
    except OSError:  # reading it will say why
        return 0


def _photos(order: Order) -> "list[Photo]":
    return list(map(_read, order.photos, order.changed))


@lru_cache(maxsize=4)
def _read(path: Path, _when: int) -> "Photo":
    from ..vision.photo import read_photo

    return read_photo(path)


@lru_cache(maxsize=1)
def _sightings(order: Order) -> "list[Sighting]":
    from ..library.format import load_library
    from .sightings import find_sightings

    return find_sightings(_photos(order), load_library(order.options.library), order.options)


@lru_cache(maxsize=1)
def _fit(order: Order) -> "tuple[Fit, Adjustments]":
    from ..library.format import load_library
    from .reconstruct import fit_to
    from .stored_fit import from_text, with_photos

    library = load_library(order.options.library)
    if order.refitted:
        text, adjustments = order.refitted
        return with_photos(from_text(text, library), _photos(order)), adjustments
    return fit_to(_sightings(order), library, order.options)
