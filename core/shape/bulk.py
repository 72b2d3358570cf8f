"""Bulk that stands off the fitted jaw: a full beard, or cheeks that the fit left too narrow."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.distance import cdist

from ..arrays import Floats
from ..geometry.mesh import unit
from ..library.format import Library
from ..library.zones import CHEEK_PLANE, zones_of
from ..ramp import Ramp
from ..units import MM
from ..vision import landmarks as lm
from .expressions import JAW_KEY
from .parsed_face import FULL_BEARD, NO_EDGE, ParsedFace, ways_out
from .shape import Shape

# The most that it stands off at each of the jaw's landmarks, from one ear to the chin.
LONGEST = np.array([2, 5, 10, 15, 19, 24, 30, 38, 45, 50, 52]) * MM
BESIDE_MOUTH = np.array([1, 1, 1, 1, 1, 1, 0.6, 0.2, 0, 0, 0])  # where cheeks count; not the chin
CHEEK_SLACK, FULLEST_CHEEKS = 2 * MM, 6 * MM  # the first is about the parser's own error
JAW_AT_REST = Ramp(0.35, 0.15)  # its key's value; an open jaw's outline is not the face's own
ALONG_JAW = 1.2  # landmarks, over which its outline is smoothed
# A beard is seen best on the near side, and a cheek's outline on the far side.
FACING = Ramp(-0.45, -0.1)  # the sine by which one side is turned to the camera, or from it
FORWARD = 0.3  # of its length: a beard hangs a little ahead of the chin, clear of the throat
# Metres from the jaw's line over which the bulk dies away, on the face and on the neck.
UP_FACE, DOWN_NECK = Ramp(30 * MM, 0.0), Ramp(55 * MM, 5 * MM)
OFF_LIPS, OFF_EARS = Ramp(4 * MM, 20 * MM), Ramp(3 * MM, 15 * MM)
BLEND = 14 * MM  # within which the skin follows several of the jaw's landmarks


def with_bulk(shape: Shape, points: Floats, parsed: ParsedFace) -> Shape:
    """`points` and `parsed` are the main photo's."""
    if not parsed.beard.any() and (parsed.cheeks == NO_EDGE).all():
        return shape
    library, camera, posed = shape.library, shape.cameras[0], shape.posed(0)
    # How far the head's outline lies inside the landmarks'. It may be anywhere along their tracks.
    tracks = camera.project(library.tracks.on(posed))[:, :2].reshape(len(lm.OUTLINE), -1, 2)
    misses = points[lm.JAW, None, :2] - tracks[np.isin(lm.OUTLINE, lm.JAW)]
    short = np.einsum("jsd,jd->js", misses, ways_out(points)).min(1)
    short *= camera.metres_per_pixel(CHEEK_PLANE)
    towards = np.sign(library.landmarks[lm.JAW].on(posed)[:, 0]) * unit(camera.position)[0]

    is_edge = (parsed.cheeks != NO_EDGE) * parsed.shown[lm.JAW]
    beard = (parsed.beard + short).clip(0) * FULL_BEARD(parsed.beard)
    cheeks = (parsed.cheeks + short - CHEEK_SLACK).clip(0, FULLEST_CHEEKS) * _both(BESIDE_MOUTH)
    cheeks *= JAW_AT_REST(shape.values[0].get(JAW_KEY, 0.0))
    lengths = np.maximum(_even(beard, FACING(towards)), _even(cheeks, FACING(-towards) * is_edge))
    lengths = np.minimum(gaussian_filter1d(lengths, ALONG_JAW), _both(LONGEST))
    shares, ways = _spread(library)
    return replace(shape, vertices=shape.vertices + shares @ (lengths[:, None] * ways))


def _both(half: Floats) -> Floats:
    """(JAW,) from the values between one ear and the chin."""
    return np.r_[half, half[-2::-1]]


def _even(lengths: Floats, weights: Floats) -> Floats:
    """(JAW,) the weighted mean of the two sides, and 0 where neither has any weight."""
    return (lengths * weights + (lengths * weights)[::-1]) / (weights + weights[::-1] + 1e-3)


@lru_cache(maxsize=2)
def _spread(library: Library) -> tuple[Floats, Floats]:
    """(vertices, JAW) how far the skin follows each landmark, and the (JAW, 3) ways they move."""
    zones, marks = zones_of(library), library.landmarks.on(library.mean)
    jaw, ways = marks[lm.JAW], ways_out(marks * [1, -1, 1]) * [1, -1]
    line = np.linspace(jaw[:-1], jaw[1:], 4).reshape(-1, 3)
    off_line, apart = cdist(library.mean, line).min(1), cdist(library.mean, jaw)
    bulk = np.where(zones.from_face > 0, DOWN_NECK(off_line), UP_FACE(off_line))
    bulk *= OFF_LIPS(zones.from_features) * OFF_EARS(zones.from_ears) * zones.skin
    shares = np.exp((apart.min(1, keepdims=True) ** 2 - apart**2) / (2 * BLEND**2))
    shares *= (bulk / shares.sum(1))[:, None]
    return shares, np.column_stack([ways, FORWARD * -ways[:, 1].clip(max=0)])
