"""The raster engine: the lights and skin of the Cycles engine, without Blender.

Light is worked out at the vertices. Texture and sharp shadows are looked up four times a pixel.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial

import cv2
import numpy as np

from ..arrays import Floats
from ..colour import LUMINANCE, to_linear
from ..geometry.mesh import unit, vertex_normals
from ..geometry.raster import Fragments
from ..head import Head
from .engine import GLOSS, ROUGHNESS, Engine, atlas
from .lighting import Lamp
from .plan import View
from .shadows import DIRECTIONS, SHARP, look_up, open_sky, shadow_map, soft_light

# The table of soft shadows is made once, with the lips parted so that teeth get their light.
TABLE_KEYS = {"jawOpen": 0.2, "mouthUpperUpLeft": 0.3, "mouthUpperUpRight": 0.3}
PIXEL_FILTER = np.array([0.1, 0.4, 0.4, 0.1], np.float32)  # close to Cycles' Blackman-Harris
LARGEST_SHADOW_MAP = 512


@dataclass(frozen=True, eq=False)
class _Prepared:
    """What stays the same in all the views of a head."""

    head: Head
    open_sky: Floats  # (vertices, directions)
    uv_per_metre: float  # on the face
    texture: Callable[[str, int], Floats]  # linear, by name and by how often it was halved


@contextmanager
def open_raster(head: Head, samples: int = 0, threads: int = 0) -> Iterator[Engine]:
    """The engine for one head. It has no use for Cycles' samples and threads."""

    @cache
    def texture(name: str, level: int) -> Floats:
        pixels = atlas(head, name)
        size = max(pixels.shape[1] >> level, 1), max(pixels.shape[0] >> level, 1)
        return np.asarray(cv2.resize(to_linear(pixels), size, interpolation=cv2.INTER_AREA))

    triangles = head.topology.triangles
    keys = {k: v for k, v in head.key_values.items() if not k.startswith(("eye", "jaw", "mouth"))}
    vertices = head.posed(keys | {k: v for k, v in TABLE_KEYS.items() if k in head.shape_keys})
    sky = open_sky(vertices, vertex_normals(vertices, triangles), triangles)
    yield partial(_draw, _Prepared(head, sky, _uv_per_metre(head), texture))


def _uv_per_metre(head: Head) -> float:
    topology = head.topology
    near = np.isin(topology.triangles, head.landmarks.vertices[:68]).any(1)
    in_atlas = np.diff(topology.uv[topology.triangle_corners[near]], axis=1)
    in_space = np.diff(head.vertices[topology.triangles[near]], axis=1)
    return float(np.linalg.norm(in_atlas, axis=2).sum() / np.linalg.norm(in_space, axis=2).sum())


def _draw(prepared: _Prepared, view: View, fragments: Fragments) -> Floats:
    triangles = prepared.head.topology.triangles
    normals = vertex_normals(view.vertices, triangles).astype(np.float32)
    facing = normals @ DIRECTIONS.T
    np.maximum(facing, 0, out=facing)
    facing *= prepared.open_sky
    albedo = _albedo(prepared, view, fragments)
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
    covered = np.ones((len(colour), 4), np.float32)
    covered[:, :3] = colour
    fine = cv2.sepFilter2D(fragments.image(covered), -1, PIXEL_FILTER, PIXEL_FILTER, anchor=(1, 1))
    return np.ascontiguousarray(fine[::2, ::2])


def _albedo(prepared: _Prepared, view: View, fragments: Fragments) -> Floats:
    """(n, 3) from the copy of the atlas that has one or two texels to a fragment."""
    topology, name = prepared.head.topology, view.lighting.texture
    per_metre = 2 * view.camera.focal / float(np.linalg.norm(view.camera.translation))
    texels = prepared.uv_per_metre * atlas(prepared.head, name).shape[1] / per_metre
    texture = prepared.texture(name, int(math.log2(max(texels, 1))))
    uv = fragments.interpolate(topology.uv, topology.triangle_corners)
    return look_up(texture, uv[:, 0] * texture.shape[1], (1 - uv[:, 1]) * texture.shape[0])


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
