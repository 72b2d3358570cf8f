"""A full beard's bulk, which stands off the jaw that was fitted under it."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.distance import cdist

from ..arrays import Floats
from ..geometry.mesh import unit
from ..library.format import Library
from ..library.zones import FACE_CENTRE, zones_of
from ..ramp import Ramp
from ..units import MM
from ..vision import landmarks as lm
from .parsed_face import FULL_BEARD, ways_out
from .shape import Shape

# The most that it stands off at each of the jaw's landmarks, from one ear to the chin.
LONGEST = np.array([2, 5, 10, 15, 19, 24, 30, 38, 45, 50, 52]) * MM
ALONG_JAW = 1.2  # landmarks, over which its outline is smoothed
FACING = Ramp(-0.45, -0.1)  # the sine by which a side of the jaw is turned to the camera
FORWARD = 0.3  # of its length: a beard hangs a little ahead of the chin, clear of the throat
# Metres from the jaw's line over which the bulk dies away, on the face and on the neck.
UP_FACE, DOWN_NECK = Ramp(30 * MM, 0.0), Ramp(55 * MM, 5 * MM)
OFF_LIPS, OFF_EARS = Ramp(4 * MM, 20 * MM), Ramp(3 * MM, 15 * MM)
BLEND = 14 * MM  # within which the skin follows several of the jaw's landmarks


def with_beard(shape: Shape, points: Floats, beard: Floats) -> Shape:
    """`points` are the main photo's landmarks, and `beard` is its ParsedFace's."""
    if not FULL_BEARD(beard).any():
        return shape
    library, camera = shape.library, shape.cameras[0]
    jaw = library.landmarks[lm.JAW].on(shape.posed(0))
    short = ((points[lm.JAW, :2] - camera.project(jaw)[:, :2]) * ways_out(points)).sum(1)
    lengths = (beard + short * camera.metres_per_pixel(FACE_CENTRE)).clip(0) * FULL_BEARD(beard)
    # Both sides are alike, and the one that the camera sees better tells more.
    seen = FACING(np.sign(jaw[:, 0]) * unit(camera.position)[0]) + 1e-3
    lengths = (lengths * seen + (lengths * seen)[::-1]) / (seen + seen[::-1])
    lengths = np.minimum(gaussian_filter1d(lengths, ALONG_JAW), np.r_[LONGEST, LONGEST[-2::-1]])
    shares, ways = _spread(library)
    return replace(shape, vertices=shape.vertices + shares @ (lengths[:, None] * ways))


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
