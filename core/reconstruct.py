"""Photos of one person in, their head out."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from .errors import InputError
from .geometry.mesh import SurfacePoints
from .head import HAIR_KEY, Head
from .library.format import Library, load_library
from .options import HeadOptions
from .shape.finish import finish_shape
from .shape.fit import first_pose, fit_shape
from .shape.hair import grow_hair
from .shape.learned import Learned, load_learned
from .shape.side_views import side_sighting
from .texture.atlas import bake_atlas
from .texture.plain import plain_photo
from .vision import landmarks as lm
from .vision.faces import choose_face
from .vision.photo import Photo, read_photo
from .vision.side_view import find_side_view
from .vision.sighting import Sighting

DEFAULTS = HeadOptions()
AS_FRONTAL = 0.03  # in the cosine of the turn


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
    read, from_side = [], []
    for photo, number in zip(photos, [options.face, *[None] * len(photos)], strict=False):
        if len(photos) > 1 and number in (None, 1) and (view := find_side_view(photo)):
            from_side.append(side_sighting(library, photo, view))
        else:
            read.append(Sighting(photo, choose_face(photo, number, options.unattended)))
    if not read:
        raise InputError(f"{photos[0].name}: all the photos are side views; add one from the front")
    # Photos that are about as frontal keep their order, so that the first gives the expression.
    frontal = [first_pose(library, one).towards[2] for one in read]
    main = next(n for n, value in enumerate(frontal) if value > max(frontal) - AS_FRONTAL)
    return [read.pop(main), *read, *from_side]


def head_from(
    sightings: Sequence[Sighting],
    library: Library,
    options: HeadOptions = DEFAULTS,
    learned: Learned | None = None,
) -> Head:
    estimate = fit_shape(library, sightings, learned or load_learned(), options.method)
    shape = finish_shape(estimate, sightings)
    shape, hair = grow_hair(shape, sightings)
    atlas = bake_atlas(shape, hair, sightings, options.atlas_size)
    plain = plain_photo(atlas.main, library)
    worn = {} if options.neutral else shape.values[0]
    return Head(
        topology=library.topology,
        vertices=shape.vertices,
        shape_keys=shape.keys,
        key_values={name: float(worn.get(name, 0)) for name in shape.keys}
        | {HAIR_KEY: options.hair},
        landmarks=_labels(library),
        albedo=atlas.albedo,
        colours=atlas.colours,
        photo=plain.pixels,
        photo_uv=plain.uv,
        camera=plain.camera,
    )


def _labels(library: Library) -> SurfacePoints:
    """Multi-PIE's 68 points and the pupils."""
    points = library.landmarks[lm.MULTI_PIE]
    vertices, weights = [points.vertices], [points.weights]
    for eye, side in enumerate((np.arange(lm.COUNT), lm.MIRROR)):
        if library.eyeballs:  # the pupil is in the middle of the foremost quad, so on its diagonal
            front = library.eyeballs[eye][np.argsort(-library.mean[library.eyeballs[eye], 2])[:4]]
            ends = front[np.argsort(library.mean[front, :2].sum(1))[[0, 3]]]
        else:
            ends = library.landmarks.vertices[side[[159, 145]], 0]
        vertices.append(ends[None, [0, 1, 1]])
        weights.append(np.array([[0.5, 0.5, 0.0]]))
    return SurfacePoints(np.vstack(vertices), np.vstack(weights))
