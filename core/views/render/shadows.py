"""Shadows: a shadow map for each sharp lamp, and a table for all the soft light."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from ...arrays import Floats, Ints
from ...geometry.camera import FRONT
from ...geometry.mesh import sphere_directions, vertex_normals
from ...geometry.raster import rasterise
from ..plan.framing import bounds, turn
from ..plan.lighting import Lighting, angles_of, environment, sky_cells
from .batch import Batch
from .layers import rasterise_layers, unveiled
from .mipmaps import sample_bilinear

SHARP = 30.0  # degrees; wider lamps are about as soft as the table's directions are far apart
BOUNCE = 0.2  # of blocked soft light comes back off the skin that blocks it
CASTER_GAP = 0.025  # metres from nose to cheek or chin to neck, which sets the penumbra's width
TABLE_SIDE = 96  # texels of the maps behind the table
LIGHT_DISTANCE = 10.0  # metres; from this far, the rasteriser's perspective correction is nothing
BORDER = 2  # texels of empty map round the objects
LEAST_PENUMBRA = 0.6  # texels, so that even a point's shadow has no steps
BIAS = 1.5  # texels of depth over which a shadow sets in, so that no surface shades itself
VEIL_DEPTH = 0.005  # metres under the hair's surface over which its shadow sets in
LEAST_SPREAD = 11.0  # degrees that soft light spreads over: less would fall between DIRECTIONS
# Where a shadow map is read round each place: four points on a turned square.
_TAPS = np.array([[0.9, 0.4], [-0.4, 0.9], [-0.9, -0.4], [0.4, -0.9]], np.float32)


DIRECTIONS = sphere_directions(48).astype(np.float32)  # that soft light comes from


@dataclass(frozen=True, eq=False)
class ShadowMap:
    depth: Floats  # (side, side) metres along the light, of what is solid
    # (side, side, 2) how much the veil before that hides, and the same times the veil's depth.
    veil: Floats | None
    texel: float  # metres
    places: Floats  # (vertices and their twins, 3) x and y on the map, and depth, just off them

    def lit(self, places: Floats, size: float) -> Floats:
        """How much of a lamp `size` degrees across reaches these (n, 3) places, from 0 to 1."""
        reach = max(
            LEAST_PENUMBRA, CASTER_GAP * math.tan(math.radians(size / 2)) / self.texel * 0.5
        )
        # The bias covers a slope of 45 degrees across the taps, and the ramp hides the texels.
        x, y, depth = np.ascontiguousarray(places.T)
        floor, ramp = depth - (reach + BIAS) * self.texel, 1 / (BIAS * self.texel)
        taps = (sample_bilinear(self.depth, x + dx, y + dy) for dx, dy in _TAPS * np.float32(reach))
        lit = sum(np.clip((nearest - floor) * ramp, 0, 1) for nearest in taps) / len(_TAPS)
        if self.veil is None:
            return np.asarray(lit)
        cover, weighted = sample_bilinear(cv2.GaussianBlur(self.veil, (0, 0), reach * 0.7), x, y).T
        under = depth - weighted / (cover + 1e-6)
        return lit * (1 - cover * np.clip(under / (VEIL_DEPTH + reach * self.texel), 0, 1))


def shadow_map(
    vertices: Floats, normals: Floats, casters: Batch | Ints, towards: Floats, side: int
) -> ShadowMap:
    """Of solid triangles, or of a batch, whose `normals` are of the vertices and their twins."""
    azimuth, elevation = angles_of(towards)
    rotation = FRONT @ turn(0, elevation) @ turn(1, -azimuth)
    seen = rotation @ vertices.T
    low, high = bounds(seen.T)
    texel = max(float((high - low)[:2].max()), 1e-6) / (side - 2 * BORDER)
    scale, origin = (
        np.array([[1 / texel], [1 / texel], [1]]),
        low - (BORDER * texel, BORDER * texel, LIGHT_DISTANCE),
    )
    points = ((seen - origin[:, None]) * scale).T
    places = np.ascontiguousarray(points - (0, 0, LIGHT_DISTANCE), np.float32)
    if isinstance(casters, Batch):
        layers = rasterise_layers(casters, points, (side, side), texel)
        places = casters.with_twins(places)
    else:
        layers = unveiled(rasterise(points, casters, (side, side)))
    depth = layers.solid.image(layers.solid.depth - LIGHT_DISTANCE, high[2] - low[2])
    veil, cover = layers.veil, layers.cover
    sheer = veil.image(np.column_stack([cover, cover * (veil.depth - LIGHT_DISTANCE)]))
    off = normals @ (rotation * scale * texel).T.astype(np.float32)
    np.minimum(off[:, 2], 0, out=off[:, 2])  # never deeper, or hair that is lit from behind is dark
    places += off
    return ShadowMap(depth, sheer if len(cover) else None, texel, places)


def open_sky(batch: Batch) -> Floats:
    """(vertices and their twins, directions) how much of the light from each gets through."""
    fronts = vertex_normals(batch.resting, batch.triangles).astype(np.float32)
    normals = batch.with_twins(fronts, -1)
    maps = (shadow_map(batch.resting, normals, batch, one, TABLE_SIDE) for one in DIRECTIONS)
    lit = np.column_stack([shadows.lit(shadows.places, 0) for shadows in maps])
    return (BOUNCE + (1 - BOUNCE) * lit).astype(np.float32)


def soft_light(lighting: Lighting) -> Floats:
    """(directions, 3) the sky and the wide lamps, shared among the nearest of DIRECTIONS."""
    cells, areas = sky_cells()
    if lighting.environment:
        sky = environment(lighting.environment)[0].reshape(-1, 3) * areas[:, None]
        light = _shares(cells @ turn(1, lighting.rotation).T, 0) @ sky * lighting.ambient
    else:
        light = np.tile(lighting.ambient * areas.sum() / len(DIRECTIONS), (len(DIRECTIONS), 1))
    for lamp in lighting.lamps:
        if lamp.size >= SHARP:
            light += _shares(lamp.direction[None], lamp.size) * lamp.colour
    return light.astype(np.float32)


def _shares(sources: Floats, size: float) -> Floats:
    """(directions, sources) weights that sum to one for each source."""
    deviation = math.radians(max(size / 4, LEAST_SPREAD))
    weights = np.exp((DIRECTIONS @ sources.T.astype(np.float32) - 1) / deviation**2)
    return weights / weights.sum(0)
