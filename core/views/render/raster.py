"""The raster engine: the lights and materials of the Cycles engine, without Blender.

Soft light is worked out at the vertices. Texture, sharp lamps and their shadows are worked out for
each fragment.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import numpy as np

from ...arrays import Floats
from ...colour import LUMINANCE
from ...geometry.mesh import unit, vertex_normals
from ...notices import Tell
from ..plan.lighting import Lamp
from .engine import Draw, Drawing, specular_share
from .gbuffer import Batch, GBuffer, batch_of, vertices_of
from .scene import Objects, Scene
from .shadows import DIRECTIONS, SHARP, open_sky, shadow_map, soft_light
from .texturing import Texturer, texturer, to_picture

LARGEST_SHADOW_MAP = 512  # texels on a side


@dataclass(frozen=True)
class Raster:
    needs_blender: ClassVar[bool] = False

    @contextmanager
    def open(self, objects: Objects, threads: int = 0, tell: Tell | None = None) -> Iterator[Draw]:
        batch, vertices = batch_of(objects), vertices_of(objects)
        sky = open_sky(vertices, vertex_normals(vertices, batch.triangles), batch.triangles)
        yield partial(_draw, batch, sky, texturer(batch))


@dataclass(frozen=True, eq=False)
class _Gloss:
    """What a highlight depends on at each fragment, whatever the lamp."""

    normals: Floats  # (3, n): numpy is quicker along rows
    to_eye: Floats  # (3, n)
    facing: Floats  # (n,) the cosine between those two
    alpha: Floats  # (n,) GGX's width: the square of the roughness
    share: Floats  # (n,) by `specular_share`


def _draw(batch: Batch, sky: Floats, texture: Texturer, scene: Scene) -> Drawing:
    surfaces = GBuffer(batch, vertices_of(scene.objects), scene.camera)
    fragments, normals = surfaces.fine, surfaces.normals
    facing = normals @ DIRECTIONS.T
    np.maximum(facing, 0, out=facing)
    facing *= sky
    albedo = texture(scene, fragments)
    colour = albedo * fragments.interpolate(facing @ soft_light(scene.lighting), batch.triangles)
    if lamps := [lamp for lamp in scene.lighting.lamps if lamp.size < SHARP]:
        gloss, luminance = _gloss_of(surfaces), albedo @ LUMINANCE
        side = min(max(scene.camera.size), LARGEST_SHADOW_MAP)
        for lamp in lamps:
            shadows = shadow_map(surfaces.vertices, normals, batch.triangles, lamp.direction, side)
            lit = shadows.lit(fragments.interpolate(shadows.places, batch.triangles), lamp.size)
            diffuse, specular = _reflected(gloss, lamp)
            diffuse, specular = diffuse * lit, specular * lit * luminance
            for channel, strength in enumerate(lamp.colour.tolist()):
                colour[:, channel] += (albedo[:, channel] * diffuse + specular) * strength
    return Drawing(to_picture(fragments, colour), surfaces)


def _gloss_of(surfaces: GBuffer) -> _Gloss:
    batch, fragments = surfaces.batch, surfaces.fine
    at_vertices = np.hstack([surfaces.normals, unit(surfaces.camera.position - surfaces.vertices)])
    normals, to_eye = np.vsplit(fragments.interpolate(at_vertices, batch.triangles).T.copy(), 2)
    normals /= np.sqrt(np.einsum("dn,dn->n", normals, normals) + 1e-12)
    facing = np.einsum("dn,dn->n", normals, to_eye).clip(0)
    by_part = [(part.material.roughness**2, specular_share(part.material)) for part in batch.parts]
    parts = batch.triangle_parts.take(fragments.triangles)
    alpha, share = np.array(by_part, np.float32).T.take(parts, axis=1)
    return _Gloss(normals, to_eye, facing, alpha, share)


def _reflected(gloss: _Gloss, lamp: Lamp) -> tuple[Floats, Floats]:
    """(n,) the diffuse and the specular share of a lamp's light that reaches the camera."""
    towards = lamp.direction.astype(np.float32)
    lit, seen = (towards @ gloss.normals).clip(0), gloss.facing
    # The squared cosine between the normal and the direction halfway from the lamp to the eye.
    halfway = np.minimum((lit + seen) ** 2 / (2 + 2 * (towards @ gloss.to_eye) + 1e-5), 1)
    # A lamp that is no point spreads the highlight, by half its angular radius in the normal.
    alpha2 = gloss.alpha**2 + (math.radians(lamp.size) / 4) ** 2 + 1e-5
    facets = alpha2 / (1 + (alpha2 - 1) * halfway) ** 2  # pi times GGX's distribution
    masking = (lit + np.sqrt(alpha2 + (1 - alpha2) * lit**2)) * (
        seen + np.sqrt(alpha2 + (1 - alpha2) * seen**2)
    )
    return (1 - gloss.share) * lit, gloss.share * facets * lit / masking
