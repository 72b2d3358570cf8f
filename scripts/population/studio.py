"""Photographing a head with a random camera and light, as people's photos vary."""

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from face_from_photo.core.arrays import Floats, Pixels
from face_from_photo.core.colour import to_linear, to_srgb
from face_from_photo.core.geometry.camera import FRONT, Camera
from face_from_photo.core.geometry.mesh import flipped, unit, vertex_normals
from face_from_photo.core.geometry.raster import rasterise
from face_from_photo.core.library.format import Library
from face_from_photo.core.views.plan.lighting import direction
from face_from_photo.core.views.render.shadows import shadow_map

SIZE, FIELD = 288, 0.3  # pixels and metres across a portrait
AIM = np.array([0, 0, 0.075])  # the point of the face that is in its middle
# Most portraits are nearly frontal, and the rest are turned: standard deviations in degrees.
YAW_SPREADS, YAW_CHANCES, PITCH_SPREAD, WIDEST_TURN = (5, 22), (0.65, 0.35), 7, 45
# Metres, log-normal, from a selfie's distance to a studio's.
USUAL_DISTANCE, DISTANCE_SPREAD, DISTANCES = 1.4, 0.7, (0.2, 6)

# A pair of numbers below is the range that a value is drawn from evenly, unless it says otherwise.
SKY, ALL_LIGHT = (0.1, 0.7), 1.1  # the lamps share what the sky leaves of all the light
SKY_FROM_ABOVE = (0, 0.6)  # how much more of it skin that faces up gets
BOUNCE = 0.15  # of the light still reaches a shadow
KEY_DIRECTION, KEY_SPREAD = (0, 25), (20, 15)  # mean and deviation of azimuth and elevation
LAMP_SPREADS = (15, 15, 35)  # degrees from that direction: two lamps make one wide one, and a fill
LAMP_SIZE, SHADOW_MAP = 25, 96  # degrees across a lamp, and texels across its shadow map
HIGHLIGHT_STRENGTH, HIGHLIGHT_POWER = (0, 0.15), (10, 40)  # Blinn-Phong's
EXPOSURE, WHITE_BALANCE = (0.1, 0.2), (0, 0.05)  # mean and deviation of their logarithms
GAMMA, BACKDROP, BLUR = (0.9, 1.15), (0.02, 0.8), (0.4, 0.9)  # the blur is in pixels
BLACK_AND_WHITE = 0.08  # of the portraits


def random_camera(random: np.random.Generator) -> Camera:
    angles = random.normal(size=2) * [random.choice(YAW_SPREADS, p=YAW_CHANCES), PITCH_SPREAD]
    turn = Rotation.from_euler("YX", angles.clip(-WIDEST_TURN, WIDEST_TURN), degrees=True)
    distance = np.clip(random.lognormal(np.log(USUAL_DISTANCE), DISTANCE_SPREAD), *DISTANCES)
    rotation = FRONT @ turn.as_matrix().T
    translation, focal = [0, 0, distance] - rotation @ AIM, SIZE * distance / FIELD
    return Camera(rotation, translation, focal, np.full(2, SIZE / 2), (SIZE, SIZE))


def photograph(
    library: Library, vertices: Floats, albedo: Pixels, camera: Camera, random: np.random.Generator
) -> Pixels:
    """(SIZE, SIZE, 3) with the light, the exposure and the tone curve all drawn at random."""
    topology = library.topology
    fragments = rasterise(camera.project(vertices), topology.triangles, camera.size)
    texels = flipped(topology.uv) * len(albedo) - 0.5
    texels = fragments.image(fragments.interpolate(texels, topology.triangle_corners))
    codes = cv2.remap(albedo, texels, None, cv2.INTER_LINEAR).reshape(-1, 3)[fragments.pixels]
    light = fragments.interpolate(_light(library, vertices, camera, random), topology.triangles)
    colours = to_linear(codes) * light[:, :1] + light[:, 1:]
    colours = colours * random.lognormal(*EXPOSURE) * random.lognormal(*WHITE_BALANCE, 3)
    colours = colours.clip(0) ** random.uniform(*GAMMA)
    picture = to_srgb(fragments.image(colours, random.uniform(*BACKDROP)))
    picture = cv2.GaussianBlur(picture, (0, 0), random.uniform(*BLUR))
    return picture[..., [1, 1, 1]].copy() if random.random() < BLACK_AND_WHITE else picture


def _light(
    library: Library, vertices: Floats, camera: Camera, random: np.random.Generator
) -> Floats:
    """(vertices, 2) the diffuse light and the highlights, under a sky and three soft lamps."""
    normals = vertex_normals(vertices, library.topology.triangles)
    to_eye = unit(camera.position - vertices)
    sky, power = random.uniform(*SKY), random.uniform(*HIGHLIGHT_POWER)
    from_above = 1 + random.uniform(*SKY_FROM_ABOVE) * normals[:, 1]
    diffuse = sky * (BOUNCE + (1 - BOUNCE) * library.openness) * from_above
    highlights, key = np.zeros_like(diffuse), random.normal(KEY_DIRECTION, KEY_SPREAD)
    for spread in LAMP_SPREADS:
        lamp = direction(*(key + random.normal(size=2) * spread))
        shadows = shadow_map(vertices, normals, library.skin, lamp, SHADOW_MAP)
        reaching = BOUNCE + (1 - BOUNCE) * shadows.lit(shadows.places, LAMP_SIZE)
        lit = reaching * (normals @ lamp).clip(0) * (ALL_LIGHT - sky) / len(LAMP_SPREADS)
        diffuse = diffuse + lit
        highlights = highlights + lit * (normals * unit(to_eye + lamp)).sum(1).clip(0) ** power
    return np.column_stack([diffuse, highlights * random.uniform(*HIGHLIGHT_STRENGTH)])
