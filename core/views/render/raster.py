"""The raster engine: the lights and materials of the Cycles engine, without Blender.

Soft light is worked out at the vertices. Texture, sharp lamps and their shadows are worked out for
each fragment.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from ...arrays import Floats
from ...colour import LUMINANCE
from ...notices import Tell
from .batch import Batch, batch_of, vertices_of
from .engine import USUAL_ALBEDO, Draw, Drawing, has_own_highlight, specular_share, translucency
from .gbuffer import OVERSAMPLING, GBuffer
from .gloss import gloss_of, reflected
from .scene import Objects, Scene
from .shadows import DIRECTIONS, SHARP, open_sky, shadow_map, soft_light
from .texturing import Texturer, texturer, to_picture

LARGEST_SHADOW_MAP = 512  # texels on a side


@dataclass(frozen=True)
class Raster:
    needs_blender: ClassVar[bool] = False

    @contextmanager
    def open(self, objects: Objects, threads: int = 0, tell: Tell | None = None) -> Iterator[Draw]:
        yield stage_of(objects).draw


@dataclass(frozen=True, eq=False)
class Stage:
    """What is worked out once for some objects, to draw them in any pose and light."""

    batch: Batch
    sky: Floats  # by `open_sky`
    texture: Texturer

    @cached_property
    def through(self) -> Floats:
        """(twins, 1) how much each gets of its front's soft light. A front has little behind it."""
        batch, shares = self.batch, np.zeros(len(self.batch.neutral), np.float32)
        by_part = np.array([translucency(part.material) for part in batch.parts])
        shares[batch.triangles] = by_part[batch.triangle_parts, None]
        return shares[batch.sheet_vertices, None]

    def soft_transfer(self, surfaces: GBuffer) -> Floats:
        """(vertices and their twins, directions) how much each takes of the light from there."""
        facing = surfaces.normals @ DIRECTIONS.T
        np.maximum(facing, 0, out=facing)
        facing *= self.sky
        return facing

    def draw(self, scene: Scene) -> Drawing:
        batch, lighting = self.batch, scene.lighting
        surfaces = GBuffer(batch, vertices_of(scene.objects), scene.camera)
        fragments, shares, solid = surfaces.layers.blend()
        fragment_size = scene.camera.metres_per_pixel() / OVERSAMPLING
        albedo = self.texture(lighting.texture, fragments, fragment_size)
        parts = batch.triangle_parts.take(fragments.triangles)
        own = np.array([has_own_highlight(part.material) for part in batch.parts])
        soft = self.soft_transfer(surfaces) @ soft_light(lighting)
        soft[len(batch.neutral) :] += self.through * soft.take(batch.sheet_vertices, axis=0)
        colour = fragments.interpolate(soft, surfaces.sides)
        if own.any():
            # A highlight that is as dark as the texture adds what it takes from the diffuse light.
            share = (own * [specular_share(part.material) for part in batch.parts]).astype("f4")
            colour *= albedo + share.take(parts)[:, None] * (USUAL_ALBEDO - albedo)
        else:
            colour *= albedo
        if lamps := [lamp for lamp in lighting.lamps if lamp.size < SHARP]:
            gloss = gloss_of(surfaces, fragments)
            mirrored = np.where(own.take(parts), np.float32(USUAL_ALBEDO), albedo @ LUMINANCE)
            side = min(max(scene.camera.size), LARGEST_SHADOW_MAP)
            for lamp in lamps:
                shadows = shadow_map(
                    surfaces.vertices, surfaces.normals, batch, lamp.direction, side
                )
                lit = shadows.lit(fragments.interpolate(shadows.places, surfaces.sides), lamp.size)
                diffuse, specular = reflected(gloss, lamp)
                diffuse, specular = diffuse * lit, specular * lit * mirrored
                for channel, strength in enumerate(lamp.colour.tolist()):
                    colour[:, channel] += (albedo[:, channel] * diffuse + specular) * strength
        return Drawing(to_picture(fragments, colour, shares, solid), surfaces)


def stage_of(objects: Objects) -> Stage:
    batch = batch_of(objects)
    return Stage(batch, open_sky(batch), texturer(batch))
