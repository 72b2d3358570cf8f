"""The light in a photo, as the smooth gain that it puts on the skin.

Skin is taken to be even in colour and the same on both sides. All values here are logarithms of
sRGB codes, so that gains add up. The light is the sum of three terms: the shading that the
normals explain, what differs between the sides, and a share of the smooth remainder.
"""

import cv2
import numpy as np

from ..arrays import Floats
from ..colour import LUMINANCE
from ..library.format import Library
from ..library.zones import zones_of
from ..ramp import Ramp
from .grid import Grid
from .layers import Layer
from .logarithms import to_log

BARE = Ramp(0.4, 0.8)  # the parser's share of skin, without hair on it or anything before it
FACE_MARGIN = 0.004  # metres
LEAST_SKIN = 1e-4  # square metres; with less, the photo is left as it is
SHADED_SAY = 0.2  # in the shading, of skin that may lie in the shadow of hair or of a thing

# Daylight, lamps and shade differ from blue to yellow, but hardly from green to pink. What is this
# much greener or pinker than the rest of the face is a birthmark, a tattoo or make-up, and stays.
PINKNESS = np.array([0.5, -1, 0.5], np.float32)
PIGMENT = Ramp(0.07, 0.14)
# Deep shadows have any colour, so that holds only outside them, and in soft light. The light is
# hard if the face's brightness differs this much between these quantiles.
DEEP_SHADOW = Ramp(0.5, 0.75)
HARD_LIGHT, SHADE_AND_LIGHT = Ramp(0.55, 0.95), (0.05, 0.75)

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

# On the face, this share of the remainder is taken for stubble, blush and tan, up to this much.
OWN_SHARE, MOST_OWN = 0.35, 0.035
# Sheen is paler than the skin, and shade has another light's colour. So where the light differs by
# this much from the usual, the remainder's colour is the light's too.
COLOURED_LIGHT = Ramp(0.04, 0.25)
OFF_FACE = Ramp(0.0, 0.015)  # metres
TURNED_ASIDE = Ramp(0.75, 0.45)  # the normal's z
# The share of the darkness that is left alone where a beard may grow, and where one is seen.
STUBBLE_SHARE, BEARD_SHARE = 0.4, 0.9
BEARD_LIGHT = 0.65  # the quantile of the face's light, from which that darkness is counted


def bare_skin(layer: Layer, grid: Grid) -> Floats:
    """(n, n) 1 where the layer shows plain skin. Light is read off nothing else."""
    return layer.weight * BARE(layer.skin) * grid.skin


def hardness_of(colours: Floats, weights: Floats) -> float:
    """From 0 in soft light to 1 in hard, of the (n, 3) logarithms of the face's bare skin."""
    order = np.argsort(red := colours[:, 0])  # which sheen changes least
    dark, bright = np.interp(SHADE_AND_LIGHT, np.cumsum(weights[order]) / weights.sum(), red[order])
    return float(HARD_LIGHT(bright - dark))


def is_plain(colours: Floats, hardness: float) -> Floats:
    """0 for pigment, of (..., 3) logarithms over those of the face's usual colour."""
    pigment = PIGMENT(abs(colours @ PINKNESS)) * (1 - DEEP_SHADOW(-(colours @ LUMINANCE)))
    return 1 - (1 - hardness) * pigment


def estimate_light(layer: Layer, grid: Grid, library: Library) -> Floats:
    """(vertices, 3) the logarithms of the colour that the light gives plain skin."""
    zones, normals = zones_of(library), layer.mapping.normals
    seen, weight = grid.gather(cv2.merge([layer.colours, layer.shaded]), bare_skin(layer, grid))
    seen, shaded, weight = to_log(seen[:, :3]), seen[:, 3], weight * zones.off_features
    face_area = weight * zones.areas * (zones.from_face < FACE_MARGIN)
    if face_area.sum() < LEAST_SKIN:
        return np.zeros_like(seen)
    face_area *= 1 - (1 - SHADED_SAY) * shaded
    usual = np.average(seen, axis=0, weights=face_area)
    seen -= usual
    weight *= is_plain(seen, hardness_of(seen, face_area))

    shading = _shading(seen @ LUMINANCE, _soft_light_terms(normals, library.openness), face_area)
    shading = zones.membrane.fit(shading[:, None], weight + SHADING_FLOOR, SHADING_REACH)
    asymmetry = _asymmetry(seen - shading, weight, library)
    remainder = (seen - shading - asymmetry) * (weight > LEAST_WEIGHT)[:, None]
    remainder = zones.membrane.fit(remainder, weight + REMAINDER_FLOOR, REMAINDER_REACH)

    # Where the face is in the usual light, only its brightness is evened out.
    symmetric = shading + _grey(remainder)
    hue = (remainder - _grey(remainder)) * COLOURED_LIGHT(abs(symmetric))
    off_face = np.maximum(OFF_FACE(zones.from_face), TURNED_ASIDE(normals[:, 2]))[:, None]
    own = MOST_OWN * np.tanh(_grey(remainder) * OWN_SHARE / MOST_OWN)
    evened = (1 - off_face) * (_grey(remainder) - own + hue) + off_face * remainder
    growth = grid.gather(layer.growth, layer.weight)[0]
    symmetric -= np.quantile(symmetric[face_area > 0], BEARD_LIGHT)
    beard = np.maximum(STUBBLE_SHARE * zones.beard[:, None], BEARD_SHARE * growth)
    return usual + shading + asymmetry + evened - beard * symmetric.clip(max=0)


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
