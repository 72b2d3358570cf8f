"""Finding one person in their photos."""

from collections.abc import Sequence

from ..arguments import PhotoSource, load_photo
from ..errors import InputError, NoFaceError
from ..library.format import Library
from ..notices import Notice
from ..options import HeadOptions
from ..shape.clicks import click_pixels, clicked_face
from ..shape.fit import first_pose
from ..shape.side_views import side_sighting
from ..vision.faces import choose_face
from ..vision.photo import Photo
from ..vision.side_view import find_side_view
from ..vision.sighting import Sighting

DEFAULTS = HeadOptions()
AS_FRONTAL = 0.03  # in the cosine of the turn


def gather_sightings(
    photos: Sequence[PhotoSource], library: Library, options: HeadOptions = DEFAULTS
) -> tuple[list[Sighting], tuple[Notice, ...]]:
    """The sightings that a head is made from, and what the user should know about them."""
    if not photos:
        raise InputError("no photo was given")
    read = [load_photo(photo) for photo in photos]
    sightings = find_sightings(read, library, options)
    notices = []
    for one in sightings:
        crowd = f"{one.photo.name}: {one.face.among} faces; the largest was used"
        if one.face.among > 1 and one.photo is not read[0]:
            notices.append(Notice(crowd))
        elif one.face.among > 1 and options.face is None:
            notices.append(Notice(f"{crowd}, and --face N takes another"))
    return sightings, tuple(notices)


def find_sightings(
    photos: Sequence[Photo], library: Library, options: HeadOptions = DEFAULTS
) -> list[Sighting]:
    """The person in each photo, the most frontal first. `options.face` is of the first."""
    if options.clicks:
        face = clicked_face(library, photos[0], click_pixels(photos[0], options.clicks))
        others = (_sighting(photo, library, options, None, True) for photo in photos[1:])
        return [Sighting(photos[0], face), *others]
    numbers = [options.face, *[None] * len(photos)]
    sightings = [
        _sighting(photo, library, options, number, len(photos) > 1)
        for photo, number in zip(photos, numbers, strict=False)
    ]
    read = [one for one in sightings if not one.face.guessed]
    if not read:
        return sightings
    # Photos that are about as frontal keep their order, so that the first gives the expression.
    frontal = [first_pose(library, one).towards[2] for one in read]
    main = next(n for n, value in enumerate(frontal) if value > max(frontal) - AS_FRONTAL)
    return [read.pop(main), *read, *(one for one in sightings if one.face.guessed)]


def _sighting(
    photo: Photo, library: Library, options: HeadOptions, number: int | None, among_others: bool
) -> Sighting:
    if among_others and number in (None, 1) and (view := find_side_view(photo)):
        return side_sighting(library, photo, view)
    try:
        return Sighting(photo, choose_face(photo, number, options.unattended))
    except NoFaceError:
        if view := find_side_view(photo):
            return side_sighting(library, photo, view)
        raise
