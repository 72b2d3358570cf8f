"""The raster engine: the lights and skin of the Cycles engine, without Blender.

Light is worked out at the vertices. Texture and sharp shadows are looked up four times a pixel.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np

from ...arrays import Floats, Ints
from ...colour import LUMINANCE
from ...geometry.mesh import unit, vertex_normals
from ...geometry.raster import Fragments
from ...head import Head
from ..plan.lighting import Lamp
from ..plan.view import View
from .engine import GLOSS, ROUGHNESS, Draw
from .shadows import DIRECTIONS, SHARP, open_sky, shadow_map, soft_light
from .texturing import Texturer, texturer, to_picture

# The table of soft shadows is made once, with the lips parted so that teeth get their light.
TABLE_KEYS = {"jawOpen": 0.2, "mouthUpperUpLeft": 0.3, "mouthUpperUpRight": 0.3}
LARGEST_SHADOW_MAP = 512


@contextmanager
def open_raster(head: Head, samples: int = 0, threads: int = 0) -> Iterator[Draw]:
    """The engine for one head. It has no use for Cycles' samples and threads."""
    triangles = head.topology.triangles
    keys = {k: v for k, v in head.key_values.items() if not k.startswith(("eye", "jaw", "mouth"))}
    vertices = head.posed(keys | {k: v for k, v in TABLE_KEYS.items() if k in head.shape_keys})
    sky = open_sky(vertices, vertex_normals(vertices, triangles), triangles)
    yield partial(_draw, triangles, sky, texturer(head))


def _draw(
    triangles: Ints, sky: Floats, texture: Texturer, view: View, fragments: Fragments
) -> Floats:
    normals = vertex_normals(view.vertices.astype(np.float32), triangles).astype(np.float32)
    facing = normals @ DIRECTIONS.T
    np.maximum(facing, 0, out=facing)
    facing *= sky
    albedo = texture(view, fragments)
    colour = albedo * fragments.interpolate(facing @ soft_light(view.lighting), triangles)
    for lamp in view.lighting.lamps:
        if lamp.size < SHARP:
            side = min(max(view.camera.size), LARGEST_SHADOW_MAP)
            shadows = shadow_map(view.vertices, normals, triangles, lamp.direction, side)
            at_vertices = np.column_stack([shadows.places, *_reflected(view, normals, lamp)])
            seen = fragments.interpolate(at_vertices, triangles)
            lit = shadows.lit(seen[:, :3], lamp.size)
            matt, sheen = seen[:, 3] * lit, seen[:, 4] * lit * (albedo @ LUMINANCE)
            for channel, strength in enumerate(lamp.colour.tolist()):
                colour[:, channel] += (albedo[:, channel] * matt + sheen) * strength
    return to_picture(fragments, colour)


def _reflected(view: View, normals: Floats, lamp: Lamp) -> tuple[Floats, Floats]:
    """(vertices,) the diffuse and the glossy share of a lamp's light that reaches the camera."""
    to_eye = unit((view.camera.position - view.vertices).astype(np.float32))
    towards = lamp.direction.astype(np.float32)
    lit = (normals @ towards).clip(0)
    seen = np.einsum("nd,nd->n", normals, to_eye).clip(0)
    halfway = np.einsum("nd,nd->n", normals, unit(to_eye + towards))
    alpha2 = ROUGHNESS**4
    facets = alpha2 / (1 + (alpha2 - 1) * halfway**2) ** 2  # pi times GGX's distribution
    masking = (lit + np.sqrt(alpha2 + (1 - alpha2) * lit**2)) * (
        seen + np.sqrt(alpha2 + (1 - alpha2) * seen**2)
    )
    return (1 - GLOSS) * lit, GLOSS * facets * lit / masking
