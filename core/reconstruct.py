"""Photos of one person in, their head out."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from .errors import InputError, NoFaceError
from .fitted import Fit, glimpse_of, to_text, without_photos
from .head import HAIR_KEY, Head, Source
from .library.format import Library, load_library
from .options import Adjustments, HeadOptions, Pin
from .refit import library_places, refit, with_marks
from .shape.clicks import CLICKED, click_pixels, clicked_face
from .shape.fit import BASELINE_TRUST, FULL_TRUST, Trust, converge, first_pose, fit_shape
from .shape.hair import grow_hair
from .shape.labels import labels_of
from .shape.learned import Learned, load_learned
from .shape.side_views import side_sighting
from .texture.atlas import bake_atlas
from .texture.plain import plain_photo
from .threads import one_blas_thread
from .vision.faces import choose_face
from .vision.photo import Photo, read_photo
from .vision.side_view import find_side_view
from .vision.sighting import Sighting

DEFAULTS = HeadOptions()
AS_FRONTAL = 0.03  # in the cosine of the turn
# A face that had to be clicked is unlike the photos that its looks were learned from.
CLICKED_TRUST = Trust()


@one_blas_thread()
def reconstruct(photos: Sequence[Path], options: HeadOptions = DEFAULTS) -> Head:
    if not photos:
        raise InputError("no photo was given")
    library = load_library(options.library)
    return head_from(
        sight([read_photo(path) for path in photos], library, options), library, options
    )


def sight(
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


def head_from(
    sightings: Sequence[Sighting],
    library: Library,
    options: HeadOptions = DEFAULTS,
    learned: Learned | None = None,
) -> Head:
    return dress(*fit_to(sightings, library, options, learned), options)


def fit_to(
    sightings: Sequence[Sighting],
    library: Library,
    options: HeadOptions = DEFAULTS,
    learned: Learned | None = None,
) -> tuple[Fit, Adjustments]:
    """The fit, and the adjustments that the options ask of it."""
    main, learned, adjustments = sightings[0], learned or load_learned(), options.adjustments
    if main.face.guessed and options.clicks:  # the average head, which the clicks then pin
        estimate = converge(library, sightings, learned, BASELINE_TRUST)[0]
        pixels = click_pixels(main.photo, options.clicks).tolist()
        pins = (Pin(int(landmark), x, y) for landmark, (x, y) in zip(CLICKED, pixels, strict=True))
        adjustments = replace(adjustments, pins=tuple(pins))
    else:
        trust = CLICKED_TRUST if options.clicks else FULL_TRUST
        estimate = fit_shape(library, sightings, learned, options.method, trust)
    return Fit(estimate, tuple(sightings), tuple(map(glimpse_of, sightings))), adjustments


def dress(fit: Fit, adjustments: Adjustments, options: HeadOptions = DEFAULTS) -> Head:
    """Give a fit its hair and texture. Of the options, only those of hair and atlas count."""
    # The photos lie best on the head that is most like them, whatever the sliders say.
    bare = without_photos(fit)  # as refits are remembered
    exact, final = refit(bare, Adjustments(pins=adjustments.pins)), refit(bare, adjustments)
    sightings = with_marks(fit, exact.marks)
    shape, hair = grow_hair(exact.shape, sightings)
    atlas = bake_atlas(shape, hair, sightings, options.atlas_size)
    library, grown = shape.library, shape.keys[HAIR_KEY]
    plain = plain_photo(atlas.main, library)
    keys = {**final.shape.keys, HAIR_KEY: grown}
    return Head(
        topology=library.topology,
        vertices=final.shape.vertices * final.scale,
        shape_keys={name: offsets * final.scale for name, offsets in keys.items()},
        key_values={**final.key_values, HAIR_KEY: options.hair},
        landmarks=labels_of(library),
        albedo=atlas.albedo,
        colours=atlas.colours,
        photo=plain.pixels,
        photo_uv=plain.uv,
        camera=final.camera_like(plain.camera, exact),
        source=Source(to_text(fit), adjustments, adjustments.pins, library_places(library), grown),
        crowds=tuple((one.photo.name, one.face.among) for one in sightings if one.face.among > 1),
    )
