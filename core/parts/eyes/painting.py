"""Painting whole eyeballs, with the size and colour of the person's irises.

Lengths are in iris radii, and most ramps read the distance from the middle of the pupil.
"""

import cv2
import numpy as np

from ...arrays import Floats, Ints, Pixels
from ...geometry.mesh import Topology, flipped
from ...ramp import Ramp
from ...shape.shape import Shape
from ...texture.grid import Box, Grid, enlarged
from .colours import EyeColours
from .eye import ball_of

PUPIL, PUPIL_CODE = Ramp(0.38, 0.30), 12
OUTER_IRIS = Ramp(0.45, 0.75)
# The limbal ring is the iris's dark rim. The rest is brightened a little, to make up for it.
LIMBAL_RING, LIMBAL_DARKNESS, IRIS_GAIN = Ramp(0.78, 0.98), 0.42, 1.08
SCLERA = Ramp(0.95, 1.09)
CORNERS, CORNER_PINK = Ramp(1.3, 2.4), np.array([0.1, 0.22, 0.22])  # what each channel loses
FURTHEST = 2.5  # beyond it, the sclera stays the same
FRONT_CAP = 1.2  # ahead of the ball's centre; all behind counts as further out, and gets no iris

FIBRES, FIBRE_CONTRAST = 110, 0.09  # the iris's radial streaks
# They bend by these radians, in a wave that runs at these rates outward and around.
FIBRE_BEND, BEND_OUTWARD, BEND_AROUND = 0.04, 9, 5
UNDER_LID, LID_SHADE = Ramp(-0.1, 0.8), 0.3  # the height above the pupil, and the light it loses


def paint_eyes(atlas: Pixels, eyes: EyeColours, shape: Shape, grid: Grid) -> list[Box]:
    """Paint both eyeballs in place, and give the boxes of the atlas that they take."""
    library, from_centre = shape.library, np.zeros_like(shape.vertices)
    for ball in library.eyeballs:
        from_centre[ball] = shape.vertices[ball] - ball_of(shape.vertices[ball])[0]
    cells = grid.spread(from_centre)
    boxes = [_box_of(ball, library.topology, grid, len(atlas)) for ball in library.eyeballs]
    for eye, box in enumerate(boxes):
        x, y, z = cv2.split(enlarged(cells, len(atlas), box) / np.float32(eyes.iris_radius))
        from_pupil = np.hypot(x, y) + (FRONT_CAP - z).clip(0)
        rings = cv2.convertScaleAbs(from_pupil, alpha=255 / FURTHEST)
        fibres = _fibres(np.arctan2(y, x), from_pupil, seed=eye)
        gain = (1 + FIBRE_CONTRAST * fibres) * (1 - LID_SHADE * UNDER_LID(y))
        colours = _ring_colours(eyes, eye).take(rings, axis=0)
        atlas[box] = cv2.convertScaleAbs(colours * gain[..., None].astype(np.float32))
    return boxes


def _box_of(ball: Ints, topology: Topology, grid: Grid, size: int) -> Box:
    """The texels under a ball's UVs, with a cell to spare all round."""
    uv, zoom = flipped(topology.uv[np.isin(topology.corners, ball)]), size // grid.size
    left, top = (uv.min(0) * grid.size - 1).astype(int).clip(0) * zoom
    right, bottom = (uv.max(0) * grid.size + 2).astype(int).clip(0, grid.size) * zoom
    return np.s_[top:bottom, left:right]


def _ring_colours(eyes: EyeColours, eye: int) -> Floats:
    """(256, 3) from the middle of the pupil out to FURTHEST."""
    rings = np.linspace(0, FURTHEST, 256)[:, None]
    inner, outer = eyes.inner_iris[eye], eyes.outer_iris[eye]
    iris = inner + (outer - inner) * OUTER_IRIS(rings)
    iris *= IRIS_GAIN * (1 - LIMBAL_DARKNESS * LIMBAL_RING(rings))
    iris += (np.minimum(iris, PUPIL_CODE) - iris) * PUPIL(rings)
    sclera = eyes.sclera * (1 - CORNERS(rings) * CORNER_PINK)
    return (iris + (sclera - iris) * SCLERA(rings)).astype(np.float32)


def _fibres(angle: Floats, from_pupil: Floats, seed: int) -> Floats:
    """Noise that varies around the pupil, and is zero outside the iris."""
    strengths = np.random.default_rng(seed).normal(size=FIBRES)
    bent = angle + FIBRE_BEND * np.sin(BEND_OUTWARD * from_pupil + BEND_AROUND * angle)
    noise = np.interp(bent, np.linspace(-np.pi, np.pi, FIBRES), strengths)
    return np.where(from_pupil < 1, noise, 0)
