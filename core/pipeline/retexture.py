"""A new texture and hair for a head that was refitted, from the photos that it was made of."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ..errors import InputError
from ..head import Head
from ..library.format import load_library
from ..options import Adjustments, HeadOptions
from ..threads import one_blas_thread
from ..vision.photo import Photo, read_photo
from .reconstruct import texture_head
from .stored_fit import from_text, with_photos


@one_blas_thread()
def retexture(
    fit: str, adjustments: Adjustments, photos: Sequence[Path], options: HeadOptions
) -> Head:
    """`fit` is a head's stored fit. Its photos may come in any order, among any other files."""
    found = with_photos(from_text(fit, load_library(options.library)), _readable(photos))
    used = tuple(one.photo.name for one in found.sightings)
    return replace(texture_head(found, adjustments, options), photo_names=used)


def _readable(photos: Sequence[Path]) -> Iterator[Photo]:
    """One at a time, to save memory. Among several, a bad file is one that the head left out."""
    for path in photos:
        try:
            yield read_photo(path)
        except InputError:
            if len(photos) == 1:
                raise
