"""Photos of one person in, their head out."""

from collections.abc import Sequence
from dataclasses import replace

from ..arguments import PhotosLike, as_photos, expect
from ..head import HAIR_KEY, FitRecord, Head
from ..library.format import Library, load_library
from ..options import Adjustments, HeadOptions, Pin
from ..parts.hair import grow_hair
from ..shape.clicks import CLICKED, click_pixels
from ..shape.fit import BASELINE_TRUST, FULL_TRUST, Trust, converge, fit_shape
from ..shape.labels import labels_of
from ..shape.statistics import ShapeStatistics, load_statistics
from ..texture.atlas import bake_atlas
from ..texture.photo_texture import photo_texture
from ..threads import one_blas_thread
from ..vision.sighting import Sighting
from .refit import library_places, refit, with_marks
from .sightings import DEFAULTS, gather_sightings
from .stored_fit import Fit, signature_of, to_text, without_photos

# A face that had to be clicked is unlike the photos that its looks were learned from.
CLICKED_TRUST = Trust()


@one_blas_thread()
def reconstruct(photos: PhotosLike, options: HeadOptions = DEFAULTS) -> Head:
    """The head of one person, from a photo or several. Its `notices` name what was left out."""
    expect(options, HeadOptions, "the head's options")
    library = load_library(options.library)
    sightings, notices = gather_sightings(as_photos(photos), library, options)
    return replace(head_from(sightings, library, options), notices=notices)


def head_from(
    sightings: Sequence[Sighting],
    library: Library,
    options: HeadOptions = DEFAULTS,
    statistics: ShapeStatistics | None = None,
) -> Head:
    return texture_head(*fit_to(sightings, library, options, statistics), options)


def fit_to(
    sightings: Sequence[Sighting],
    library: Library,
    options: HeadOptions = DEFAULTS,
    statistics: ShapeStatistics | None = None,
) -> tuple[Fit, Adjustments]:
    """The fit, and the adjustments that the options ask of it."""
    main, statistics, adjustments = (
        sightings[0],
        statistics or load_statistics(),
        options.adjustments,
    )
    if main.face.guessed and options.clicks:  # the average head, which the clicks then pin
        estimate = converge(library, sightings, statistics, BASELINE_TRUST)[0]
        pixels = click_pixels(main.photo, options.clicks).tolist()
        pins = (Pin(int(landmark), x, y) for landmark, (x, y) in zip(CLICKED, pixels, strict=True))
        adjustments = replace(adjustments, pins=tuple(pins))
    else:
        trust = CLICKED_TRUST if options.clicks else FULL_TRUST
        estimate = fit_shape(library, sightings, statistics, options.method, trust)
    return Fit(estimate, tuple(sightings), tuple(map(signature_of, sightings))), adjustments


def texture_head(fit: Fit, adjustments: Adjustments, options: HeadOptions = DEFAULTS) -> Head:
    """Give a fit its hair and texture. Of the options, only those of hair and atlas count."""
    # The photos lie best on the head that is most like them, whatever the sliders say.
    bare = without_photos(fit)  # as refits are remembered
    exact, final = refit(bare, Adjustments(pins=adjustments.pins)), refit(bare, adjustments)
    sightings = with_marks(fit, exact.marks)
    shape, hair = grow_hair(exact.shape, sightings)
    atlas = bake_atlas(shape, hair, sightings, options.atlas_size)
    library, grown = shape.library, shape.keys[HAIR_KEY]
    plain = photo_texture(atlas.main, library)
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
        source=FitRecord(
            to_text(fit), adjustments, adjustments.pins, library_places(library), grown
        ),
    )
