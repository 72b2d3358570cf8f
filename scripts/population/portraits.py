"""Portraits of heads whose shape is known: people's own skins on shapes drawn near their own."""

from collections.abc import Iterator

import numpy as np

from face_from_photo.core.arrays import Floats, Pixels
from face_from_photo.core.library.format import Library
from face_from_photo.core.pipeline.meshing import mesh_estimate
from face_from_photo.core.shape.estimate import Estimate
from face_from_photo.core.texture.atlas import bake_atlas
from face_from_photo.core.vision import landmarks as lm
from face_from_photo.core.vision.face_mesh import read_face, read_mesh, window_around
from face_from_photo.core.vision.faces import SURE_MESH
from face_from_photo.core.vision.photo import Photo
from face_from_photo.core.vision.sighting import Sighting
from face_from_photo.core.vision.windows import Pyramid

from .studio import photograph, random_camera

# A drawn shape keeps this much of the person's own, so that skin still tells what it does in life.
OWN_SHARE, DRAWN_SHARE = 0.6, 0.75
ATLAS_SIZE = 512  # as fine as a portrait shows
# Busts are spread almost as widely as the library, about a point halfway to the real people's mean.
BUST_SPREAD = 0.95
BUST_KEYS = (("mouthSmile", 0.25, 0.45), ("eyeBlink", 0.15, 1.0))  # (key, chance, largest value)
CLAY, CLAY_BRIGHTNESS, CLAY_TINT = np.array([205, 160, 135]), (0.7, 1.1), (0.95, 1.05)


def portraits(
    estimate: Estimate,
    sighting: Sighting,
    own: Floats,
    usual: Floats,
    count: int,
    random: np.random.Generator,
) -> Iterator[tuple[Sighting, Floats]]:
    """Each portrait with its identity. `own` is the person's, and `usual` their population's."""
    library = estimate.model.library
    shape = mesh_estimate(estimate, [sighting])
    albedo, posed = bake_atlas(shape, [sighting], ATLAS_SIZE, shaved=False).albedo, shape.posed(0)
    modes = library.landmarks.on(library.basis)
    # The changes of identity that part the lips at their middle and at either side of it.
    upper, lower = (lip[2:9:3] for lip in (lm.UPPER_INNER_LIP, lm.LOWER_INNER_LIP))
    parting = np.linalg.qr((modes[:, upper] - modes[:, lower])[..., 1])[0]
    for _ in range(count):
        drawn = usual + OWN_SHARE * (own - usual) + DRAWN_SHARE * random.normal(size=len(own))
        change = drawn - estimate.identity
        change -= parting @ (parting.T @ change)  # the lips stay as open as the skin shows them
        if seen := _sighted(library, posed + library.head(change) - library.mean, albedo, random):
            yield seen, estimate.identity + change


def busts(
    library: Library, usual: Floats, count: int, random: np.random.Generator
) -> Iterator[tuple[Sighting, Floats]]:
    """Heads of the whole population in clay, where nothing but the shading tells their shape."""
    for _ in range(count):
        identity = usual / 2 + BUST_SPREAD * random.normal(size=len(usual))
        vertices = library.head(identity).astype(float)
        for key, chance, most in BUST_KEYS:
            value = random.uniform(0, most) * (random.random() < chance)
            vertices += value * (
                library.expressions[key + "Left"] + library.expressions[key + "Right"]
            )
        clay = CLAY * random.uniform(*CLAY_BRIGHTNESS) * random.uniform(*CLAY_TINT, 3)
        if seen := _sighted(library, vertices, np.full((8, 8, 3), clay, np.uint8), random):
            yield seen, identity


def _sighted(
    library: Library, vertices: Floats, albedo: Pixels, random: np.random.Generator
) -> Sighting | None:
    """The head in a random portrait; None if the mesh network is not sure of its face there."""
    camera = random_camera(random)
    pyramid = Pyramid(photograph(library, vertices, albedo, camera, random))
    window = window_around(camera.project(library.landmarks.on(vertices)))
    points, presence, _ = read_mesh(pyramid, window)
    if presence <= SURE_MESH:
        return None
    return Sighting(Photo("portrait", pyramid.levels[0]), read_face(pyramid, window_around(points)))
