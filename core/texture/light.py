"""The light in a photo, as the smooth gain that it puts on the skin."""

import numpy as np

from ..arrays import Floats
from ..colour import LUMINANCE
from ..geometry.alignment import smoothstep
from ..library.format import Library
from ..library.zones import zones_of
from ..parts.hair import Hair
from .grid import Grid
from .layers import Layer

LOPSIDED_REACH = 0.0035  # metres: anything smaller, such as a mole, is the skin's own
EVEN_REACH = 0.008
EVEN_SHARE = 0.65  # of what is the same on both sides; the rest is taken for stubble, blush and tan
TRUE_TONE = 0.6  # the skin has its own tone where it is lit more than this share of the face
HAIR_LIGHT = 0.6  # how much of the skin's light is also taken off the hair
BEARD_SHARE = 0.45
STRONGEST = 1.1  # the logarithm of the largest gain, in sRGB codes


def estimate_light(layer: Layer, grid: Grid, library: Library, hair: Hair) -> Floats:
    """(vertices, 3) the logarithm of the gain. Skin is taken to be even and symmetric."""
    zones = zones_of(library)
    colours, weight = grid.gather(
        layer.colours, layer.weight * smoothstep(0.3, 0.8, layer.skin) * grid.skin
    )
    weight *= smoothstep(0.004, 0.008, zones.from_features)
    area = np.zeros(len(weight))
    area[zones.membrane.used] = zones.membrane.areas
    on_face = weight * area * (zones.from_face < 0.004)
    if on_face.sum() < 1e-4:
        return np.zeros_like(colours)
    seen = np.log(colours + 4)
    seen -= np.average(seen, axis=0, weights=on_face)
    grey = seen @ LUMINANCE

    terms = _soft_light_terms(layer.mapping.normals, library.openness)
    ridge = np.diag([0, 0.001, 0.002, 0.01, 0.01, 0.01, 0.01, 0.01, 0.02, 0.01])
    share = on_face / on_face.sum()
    for _ in range(3):
        shading = terms @ np.linalg.solve(terms.T * share @ terms + ridge, terms.T * share @ grey)
        share = on_face / (1 + ((grey - shading) / 0.08) ** 2)
        share /= share.sum()
    shading = np.clip(shading, *np.quantile(shading[on_face > 0], [0.02, 0.99]))
    shading = zones.membrane.fit(shading[:, None], weight + 0.002, 0.002)

    # What is left and differs between the sides is cast shadow or coloured light.
    rest = seen - shading
    twin = library.mirror.on(np.column_stack([rest, weight]))
    both = np.minimum(weight, twin[:, 3])
    lopsided = zones.membrane.fit(
        (rest - twin[:, :3]) / 2 * (both > 0.01)[:, None], both + 0.004, LOPSIDED_REACH
    )
    even = zones.membrane.fit(
        (rest - lopsided) * (weight > 0.01)[:, None], weight + 0.01, EVEN_REACH
    )
    # On the face only brightness is evened out; off it, in the jaw's shadow, the colour as well.
    off_face = np.maximum(
        smoothstep(0.0, 0.015, zones.from_face), smoothstep(0.75, 0.45, layer.mapping.normals[:, 2])
    )[:, None]
    # Where a beard may grow, much of the darkness may be the beard.
    grey = (shading + even @ LUMINANCE[:, None]).clip(max=0)
    stubble = BEARD_SHARE * zones.beard[:, None] * grey
    light = (
        shading
        - stubble
        + lopsided
        + EVEN_SHARE * (1 - off_face) * (even @ LUMINANCE)[:, None]
        + off_face * even
    )
    order = np.argsort(light @ LUMINANCE)
    light -= (light @ LUMINANCE)[
        order[np.searchsorted(np.cumsum(on_face[order]), TRUE_TONE * on_face.sum())]
    ]
    on_hair = smoothstep(-0.015, 0.01, hair.inside)[:, None] * (hair.colour is not None)
    light += (HAIR_LIGHT * (light @ LUMINANCE)[:, None] - light) * on_hair
    return np.clip(light, -STRONGEST, STRONGEST) * zones.skin[:, None]


def _soft_light_terms(normals: Floats, openness: Floats) -> Floats:
    """(n, 10). Soft light is quadratic in the normal (Ramamoorthi and Hanrahan, 2001)."""
    x, y, z = normals.T
    return np.column_stack(
        [1 + 0 * x, x, y, z, x * y, x * z, y * z, x * x - y * y, z * z, openness]
    )
