"""Photos of one person in, their head out."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from ..arguments import PhotosLike, as_photos, expect
from ..balance.correction import balanced
from ..balance.grading import regraded
from ..errors import MismatchError
from ..head import HAIR_KEY, FitRecord, Head
from ..library.format import Library, load_library
from ..material import ALBEDO, LIT, PHOTO
from ..notices import Notice
from ..options import Adjustments, HeadOptions, Pin
from ..parts.attachment import Piece, attach, carried
from ..parts.glasses import glasses_pieces
from ..parts.hair import hair_pieces, is_shaved
from ..parts.headwear import headwear_pieces
from ..parts.tissues import head_of_tissues, skin_zones
from ..shape.clicks import CLICKED, click_pixels
from ..shape.fit import BASELINE_TRUST, FULL_TRUST, Trust, converge, fit_shape
from ..shape.labels import labels_of
from ..shape.shape import Shape
from ..shape.statistics import ShapeStatistics, load_statistics
from ..texture.atlas import bake_atlas
from ..texture.photo_texture import photo_texture
from ..threads import one_blas_thread
from ..views.match import misses_of
from ..views.verdict import LEAST_MATCH, Verdict, verdict_of
from ..vision.sighting import Sighting
from .fitted_shape import encode_shape, fitted_shape
from .refit import library_places, refit, with_marks
from .shots import shots_of
from .sightings import DEFAULTS, gather_sightings
from .stored_fit import Fit, signature_of, to_text, without_photos

# A face that had to be clicked is unlike the photos that the depth regressor learned from.
CLICKED_TRUST = Trust()


@one_blas_thread()
def reconstruct(
    photos: PhotosLike,
    options: HeadOptions = DEFAULTS,
    watch: Callable[[float, str], object] = lambda share, step: None,
) -> Head:
    """The head of one person, from a photo or several. Its `notices` name what was left out.

    A head that does not match its photo is refused, unless the options accept that.
    `watch` is told of each step as it begins, with about the share of the time that has passed.
    """
    sources, options = as_photos(photos), expect(options, HeadOptions, "the head's options")
    library = load_library(options.library)
    watch(0.1, "Reading the face")
    sightings, notices = gather_sightings(sources, library, options)
    watch(0.3, "Fitting the shape")
    fit, adjustments = fit_to(sightings, library, options)
    watch(0.55, "Making the texture")
    head = texture_head(fit, adjustments, options)
    # Who clicks a face has looked at it, and goes on to correct the head with pins.
    if head.notices and not (options.accept_mismatch or options.clicks):
        raise MismatchError(f"{head.notices[0].text}; to have it anyway, use --accept-mismatch")
    return replace(
        head,
        notices=notices + head.notices,
        photo_names=tuple(one.photo.name for one in sightings),
        inputs=tuple(
            one.absolute() for one in [*sources, options.library] if isinstance(one, Path)
        ),
    )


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
    """Give a fit its texture and pieces. The options that choose the fit play no part.

    The head has one notice if it does not match its photos, and none if it does.
    """
    # `refit` caches its arguments, which would keep the photos in memory.
    bare = without_photos(fit)
    # The photos are mapped onto the head that is most like them, whatever the sliders say.
    exact, final = refit(bare, Adjustments(pins=adjustments.pins)), refit(bare, adjustments)
    sightings = with_marks(fit, exact.marks)
    if options.correct_colour:
        sightings = balanced(sightings)
    atlas = bake_atlas(
        exact.shape, sightings, options.atlas_size, is_shaved(exact.shape, sightings)
    )
    library = exact.shape.library
    photo = photo_texture(atlas, library)
    # On the skin the hair's key moves nothing. It is the handle that leads the hair's own.
    keys = {**final.shape.keys, HAIR_KEY: 0 * library.mean}
    pieces = _pieces(exact.shape, sightings, options)
    record = FitRecord(
        fit=to_text(fit),
        adjustments=adjustments,
        textured_pins=adjustments.pins,
        places=library_places(library),
        shape=encode_shape(fitted_shape(final), library),
        unworn=tuple(sorted(set(options.pieces) - {piece.mask_class for piece in pieces})),
    )
    head = head_of_tissues(
        topology=library.topology,
        vertices=final.shape.vertices * final.scale,
        shape_keys={name: offsets * final.scale for name, offsets in keys.items()},
        photo_uv=photo.uv,
        maps={ALBEDO: atlas.albedo, LIT: atlas.colours, PHOTO: photo.pixels},
        landmarks=labels_of(library),
        key_values={**final.key_values, HAIR_KEY: options.hair},
        camera=final.camera_like(photo.camera, exact.shape.cameras[0].focal),
        source=record,
        zones=skin_zones(library),
    )
    head = replace(head, shots=shots_of(final, [one.photo for one in fit.sightings], sightings))
    move = library.topology, exact.shape.vertices, final.shape.vertices, final.scale
    head = attach(head, (carried(one, *move) for one in pieces))
    verdict = _judge(head.with_vertices(exact.shape.vertices * final.scale), options)
    fault = f"{head.shots[0].name}: the head does not match the photo: {verdict.cause}"
    notices = (Notice(fault),) if verdict.match < LEAST_MATCH else ()
    return regraded(replace(head, match=verdict.match, notices=notices), options.grade)


def _judge(head: Head, options: HeadOptions) -> Verdict:
    """By the main photo, or else by another that shows what the main one hides."""
    verdicts = (verdict_of(misses_of(head, shot, options.pieces)) for shot in head.shots)
    main = next(verdicts)
    return next((one for one in chain([main], verdicts) if one.match >= LEAST_MATCH), main)


def _pieces(shape: Shape, sightings: Sequence[Sighting], options: HeadOptions) -> list[Piece]:
    """What the person wears in the photos, of all that the options keep."""
    pieces: list[Piece] = []
    if options.glasses == "keep":
        pieces += glasses_pieces(shape, sightings)
    if options.headwear == "keep":
        pieces += headwear_pieces(shape, sightings, options)
    if options.hair > 0:
        pieces += hair_pieces(shape, sightings, options)
    return pieces
