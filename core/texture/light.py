"""The light in a photo, as the smooth gain that it puts on the skin.

Skin is taken to be even in colour and the same on both sides. All values here are logarithms of
sRGB codes, so that gains add up. The light is the sum of three terms: the shading that the
normals explain, what differs between the sides, and a share of the smooth remainder.
"""

import numpy as np

from ..arrays import Floats
from ..colour import LUMINANCE
from ..library.format import Library
from ..library.zones import zones_of
from ..ramp import Ramp
from .grid import Grid
from .layers import Layer

# Light is read off bare skin only.
LIKE_SKIN = Ramp(0.3, 0.8)  # the photo's mask of skin
OFF_FEATURES = Ramp(0.004, 0.008)  # metres from the lips, lids and brows
FACE_MARGIN = 0.004  # metres
LEAST_SKIN = 1e-4  # square metres; with less, the photo is left as it is
BLACK = 4  # codes that are added before the logarithm, which would enlarge the noise in the dark

# The shading is fitted again with less weight on outliers, such as cast shadows and stubble.
ROUNDS = 3
OUTLIER = 0.08  # a miss of this size halves a vertex's weight
# For each of `_soft_light_terms`. The higher orders are held back most.
RIDGE = np.diag([0, 0.001, 0.002, 0.01, 0.01, 0.01, 0.01, 0.01, 0.02, 0.01])
SHADING_RANGE = (0.02, 0.99)  # quantiles on the face, which bound it on normals that were not seen

# Each term is smoothed over a reach, in metres. Anything smaller, such as a mole, is the skin's
# own. Its floor is a weight that skin has even where it is not seen.
SHADING_REACH, SHADING_FLOOR = 0.002, 0.002
ASYMMETRY_REACH, ASYMMETRY_FLOOR = 0.0035, 0.004
REMAINDER_REACH, REMAINDER_FLOOR = 0.008, 0.01
LEAST_WEIGHT = 0.01  # below it, a vertex counts as not seen

REMAINDER_SHARE = 0.65  # on the face; the rest is taken for stubble, blush and tan
OFF_FACE = Ramp(0.0, 0.015)  # metres
TURNED_ASIDE = Ramp(0.75, 0.45)  # the normal's z
BEARD_SHARE = 0.45  # of the darkness where a beard may grow, which may be the beard itself


def estimate_light(layer: Layer, grid: Grid, library: Library) -> Floats:
    """(vertices, 3) the logarithm of the gain, but for a constant."""
    zones, normals = zones_of(library), layer.mapping.normals
    colours, weight = grid.gather(layer.colours, layer.weight * LIKE_SKIN(layer.skin) * grid.skin)
    weight *= OFF_FEATURES(zones.from_features)
    area = np.zeros(len(weight))
    area[zones.membrane.used] = zones.membrane.areas
    face_area = weight * area * (zones.from_face < FACE_MARGIN)
    if face_area.sum() < LEAST_SKIN:
        return np.zeros_like(colours)
    seen = np.log(colours + BLACK)
    seen -= np.average(seen, axis=0, weights=face_area)

    shading = _shading(seen @ LUMINANCE, _soft_light_terms(normals, library.openness), face_area)
    shading = zones.membrane.fit(shading[:, None], weight + SHADING_FLOOR, SHADING_REACH)
    asymmetry = _asymmetry(seen - shading, weight, library)
    remainder = (seen - shading - asymmetry) * (weight > LEAST_WEIGHT)[:, None]
    remainder = zones.membrane.fit(remainder, weight + REMAINDER_FLOOR, REMAINDER_REACH)

    # On the face only brightness is evened out; off it, in the jaw's shadow, the colour as well.
    off_face = np.maximum(OFF_FACE(zones.from_face), TURNED_ASIDE(normals[:, 2]))[:, None]
    evened = REMAINDER_SHARE * (1 - off_face) * _grey(remainder) + off_face * remainder
    beard = BEARD_SHARE * zones.beard[:, None] * (shading + _grey(remainder)).clip(max=0)
    return (shading + asymmetry + evened - beard) * zones.skin[:, None]


def _soft_light_terms(normals: Floats, openness: Floats) -> Floats:
    """(n, 10). Soft light is quadratic in the normal (Ramamoorthi and Hanrahan, 2001)."""
    x, y, z = normals.T
    return np.column_stack(
        [np.ones_like(x), x, y, z, x * y, x * z, y * z, x * x - y * y, z * z, openness]
    )


def _shading(grey: Floats, terms: Floats, face_area: Floats) -> Floats:
    """(vertices,) the mix of the terms that best explains the face's brightness."""
    share = face_area / face_area.sum()
    for _ in range(ROUNDS):
        shading = terms @ np.linalg.solve(terms.T * share @ terms + RIDGE, terms.T * share @ grey)
        share = face_area / (1 + ((grey - shading) / OUTLIER) ** 2)
        share /= share.sum()
    return np.clip(shading, *np.quantile(shading[face_area > 0], SHADING_RANGE))


def _asymmetry(colours: Floats, weight: Floats, library: Library) -> Floats:
    """(vertices, 3) what differs smoothly between the sides: cast shadow, or coloured light."""
    twin = library.mirror.on(np.column_stack([colours, weight]))
    both = np.minimum(weight, twin[:, 3])
    half = (colours - twin[:, :3]) / 2 * (both > LEAST_WEIGHT)[:, None]
    return zones_of(library).membrane.fit(half, both + ASYMMETRY_FLOOR, ASYMMETRY_REACH)


def _grey(colours: Floats) -> Floats:
    return (colours @ LUMINANCE)[:, None]
