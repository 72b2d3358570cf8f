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
from .shape.fit import fit_shape
from .shape.hair import grow_hair
from .texture.atlas import bake_atlas
from .texture.plain import plain_photo
from .vision import landmarks as lm
from .vision.faces import choose_face
from .vision.photo import read_photo
from .vision.sighting import Sighting

DEFAULTS = HeadOptions()


def reconstruct(photos: Sequence[Path], options: HeadOptions = DEFAULTS) -> Head:
    if not photos:
        raise InputError("no photo was given")
    library = load_library(options.library)
    read = [read_photo(path) for path in photos]
    return head_from(
        [Sighting(photo, choose_face(photo, options.face)) for photo in read], library, options
    )


def head_from(
    sightings: Sequence[Sighting], library: Library, options: HeadOptions = DEFAULTS
) -> Head:
    shape = finish_shape(fit_shape(library, sightings, options.method), sightings)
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
