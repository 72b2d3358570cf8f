"""Portraits of heads whose shape is known: people's own skins on shapes drawn near their own."""

from collections.abc import Iterator

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from face_from_photo.core.arrays import Floats, Pixels
from face_from_photo.core.colour import to_linear, to_srgb
from face_from_photo.core.geometry.camera import FRONT, Camera
from face_from_photo.core.geometry.mesh import flipped, unit, vertex_normals
from face_from_photo.core.geometry.raster import rasterise
from face_from_photo.core.library.format import Library
from face_from_photo.core.parts.hair import grow_hair
from face_from_photo.core.pipeline.meshing import mesh_estimate
from face_from_photo.core.shape.estimate import Estimate
from face_from_photo.core.texture.atlas import bake_atlas
from face_from_photo.core.views.plan.lighting import direction
from face_from_photo.core.views.render.shadows import shadow_map
from face_from_photo.core.vision import landmarks as lm
from face_from_photo.core.vision.face_mesh import read_face, read_mesh, window_around
from face_from_photo.core.vision.faces import SURE_MESH
from face_from_photo.core.vision.photo import Photo
from face_from_photo.core.vision.sighting import Sighting
from face_from_photo.core.vision.windows import Pyramid

SIZE, FIELD = 288, 0.3  # pixels and metres across a portrait
# A drawn shape keeps this much of the person's own, so that skin still tells what it does in life.
OWN_SHARE, DRAWN_SHARE = 0.6, 0.75
CLAY = np.array([205, 160, 135])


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
    shape, hair = grow_hair(mesh_estimate(estimate, [sighting]), [sighting])
    albedo, posed = bake_atlas(shape, hair, [sighting], 512).albedo, shape.posed(0)
    modes = library.landmarks.on(library.basis)
    parting = np.linalg.qr(
        (modes[:, lm.UPPER_INNER_LIP[2:9:3]] - modes[:, lm.LOWER_INNER_LIP[2:9:3]])[..., 1]
    )[0]
    for _ in range(count):
        change = (
            usual
            + OWN_SHARE * (own - usual)
            + DRAWN_SHARE * random.normal(size=len(own))
            - estimate.identity
        )
        change -= parting @ (parting.T @ change)  # the lips stay as open as the skin shows them
        if seen := _seen(library, posed + library.head(change) - library.mean, albedo, random):
            yield seen, estimate.identity + change


def busts(
    library: Library, usual: Floats, count: int, random: np.random.Generator
) -> Iterator[tuple[Sighting, Floats]]:
    """Heads of the whole population in clay, where nothing but the shading tells their shape."""
    for _ in range(count):
        identity = usual / 2 + 0.95 * random.normal(size=len(usual))
        vertices = library.head(identity).astype(float)
        for key, share, most in (("mouthSmile", 0.25, 0.45), ("eyeBlink", 0.15, 1.0)):
            value = random.uniform(0, most) * (random.random() < share)
            vertices += value * (
                library.expressions[key + "Left"] + library.expressions[key + "Right"]
            )
        clay = CLAY * random.uniform(0.7, 1.1) * random.uniform(0.95, 1.05, 3)
        if seen := _seen(library, vertices, np.full((8, 8, 3), clay, np.uint8), random):
            yield seen, identity


def _seen(
    library: Library, vertices: Floats, albedo: Pixels, random: np.random.Generator
) -> Sighting | None:
    camera = _camera(random)
    pyramid = Pyramid(_picture(library, vertices, albedo, camera, random))
    window = window_around(camera.project(library.landmarks.on(vertices)))
    points, presence, _ = read_mesh(pyramid, window)
    if presence <= SURE_MESH:
        return None
    return Sighting(Photo("portrait", pyramid.levels[0]), read_face(pyramid, window_around(points)))


def _camera(random: np.random.Generator) -> Camera:
    """Mostly from the front, and from a selfie's distance to a studio's."""
    angles = np.clip(random.normal(size=2) * [random.choice([5, 22], p=[0.65, 0.35]), 7], -45, 45)
    distance = np.clip(random.lognormal(np.log(1.4), 0.7), 0.2, 6)
    rotation = FRONT @ Rotation.from_euler("YX", angles, degrees=True).as_matrix().T
    translation = [0, 0, distance] - rotation @ [0, 0, 0.075]
    return Camera(
        rotation, translation, SIZE * distance / FIELD, np.full(2, SIZE / 2), (SIZE, SIZE)
    )


def _picture(
    library: Library, vertices: Floats, albedo: Pixels, camera: Camera, random: np.random.Generator
) -> Pixels:
    """Under a sky and three soft lamps, with the sheen, exposure and tone curve all varied."""
    topology = library.topology
    normals, to_eye = vertex_normals(vertices, topology.triangles), unit(camera.position - vertices)
    sky, gloss = random.uniform(0.1, 0.7), random.uniform(10, 40)
    matt = sky * (0.15 + 0.85 * library.openness) * (1 + random.uniform(0, 0.6) * normals[:, 1])
    sheen, key = np.zeros_like(matt), random.normal([0, 25], [20, 15])
    for scatter in (15, 15, 35):
        lamp = direction(*(key + random.normal(size=2) * scatter))
        shadows = shadow_map(vertices, normals, library.skin, lamp, 96)
        lit = (
            (0.15 + 0.85 * shadows.lit(shadows.places, 25))
            * (normals @ lamp).clip(0)
            * (1.1 - sky)
            / 3
        )
        matt, sheen = (
            matt + lit,
            sheen + lit * (normals * unit(to_eye + lamp)).sum(1).clip(0) ** gloss,
        )
    fragments = rasterise(camera.project(vertices), topology.triangles, camera.size)
    texels = fragments.image(
        fragments.interpolate(flipped(topology.uv) * len(albedo) - 0.5, topology.triangle_corners)
    )
    colours = to_linear(
        cv2.remap(albedo, texels, None, cv2.INTER_LINEAR).reshape(-1, 3)[fragments.pixels]
    )
    light = fragments.interpolate(
        np.column_stack([matt, sheen * random.uniform(0, 0.15)]), topology.triangles
    )
    colours = (
        (colours * light[:, :1] + light[:, 1:])
        * random.lognormal(0.1, 0.2)
        * random.lognormal(0, 0.05, 3)
    )
    picture = to_srgb(
        fragments.image(colours.clip(0) ** random.uniform(0.9, 1.15), random.uniform(0.02, 0.8))
    )
    picture = cv2.GaussianBlur(picture, (0, 0), random.uniform(0.4, 0.9))
    return picture[..., [1, 1, 1]].copy() if random.random() < 0.08 else picture
