"""Locks for where no photo shows them, pieced together from patches of those that one does.

So curls, coils and braids go on round the head, at their own size and in their own colours.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from ...arrays import Floats
from ...geometry.mesh import unit
from ...ramp import Ramp
from . import chart
from .picture import BLACK, COARSE, TEXEL, Picture
from .volume import Mass

PATCH = 0.018  # metres across
LONGEST = 0.03  # metres of the photo in a patch; a longer one is stretched
STAGGER = 0.38  # of their length, between patches side by side
WIDEST_LOCK = 0.011
FALLS = Ramp(0.11, 0.17)  # metres from the crown, past which patches run straight down
PATCHES = 32  # along each side of the quilt, after which it repeats
BEST = 0.85  # patches are taken from where they are trusted at least this much of the most
GAINS = 0.55, 1.7


def unrolled(mass: Mass, flow: Floats) -> Floats:
    """(CELLS, CELLS, 4) metres round the mass and down it, and the flow in those directions."""
    x, y, z = np.moveaxis(mass.outer - mass.outer[chart.CELLS // 2, chart.CELLS // 2], -1, 0)
    out = np.hypot(x, z)
    # Both sides are measured from the back. The second term keeps them from being mirror images.
    around = np.radians(chart.AROUND - 180) * out + 0.1 * x
    metres = np.dstack([around, np.hypot(out, 1.2 * y)])
    along_x, along_y = chart.slopes(metres)
    way = np.asarray(along_x * flow[..., :1] + along_y * flow[..., 1:], np.float32)
    # A flow that turned within a patch would bend it like the grain of wood.
    smooth = chart.blurred(unit(way), PATCH / 2)
    smooth[..., 1] += 4 * FALLS(chart.ARC)
    return np.dstack([metres, unit(smooth)])


def quilt(
    pictures: Sequence[Picture], surface: Floats, length: float, random: np.random.Generator
) -> Floats:
    """(n, n, 3) gains on the hair's broad colour, over (n, n, 4) of an unrolled surface.

    The patches are `length` metres long, and are turned so that their strands follow the flow.
    """
    picture = max(pictures, key=lambda one: float(one.trust.sum()))
    around, down, flow_around, flow_down = cv2.split(surface)
    around = around / PATCH + 4 * PATCHES
    column = np.floor(around)
    down = down / length + STAGGER * column
    row = np.floor(down)
    patches = cv2.remap(
        _patches(picture, random), column, row, cv2.INTER_NEAREST, None, cv2.BORDER_WRAP
    )
    x, y, grain_x, grain_y = cv2.split(patches)
    around, down = (around - column - 0.5) * (PATCH / TEXEL), (down - row - 0.5) * (length / TEXEL)
    along, across = around * flow_around + down * flow_down, around * flow_down - down * flow_around
    along *= min(1.0, LONGEST / length)
    x, y = x + along * grain_x - across * grain_y, y + along * grain_y + across * grain_x
    return np.asarray(cv2.remap(_gains(picture), x, y, cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT))


def _gains(picture: Picture) -> Floats:
    size = picture.colours.shape[1::-1]
    colours = picture.colours + np.float32(BLACK)
    # A patch that was lighter or darker as a whole would show as one.
    gains = colours / cv2.blur(colours, (round(WIDEST_LOCK / TEXEL),) * 2)
    trust = cv2.merge([cv2.resize(picture.trust, size)] * 3)
    return np.asarray(1 + (gains.clip(*GAINS) - 1) * trust)


def _patches(picture: Picture, random: np.random.Generator) -> Floats:
    """(PATCHES, PATCHES, 4) each one's middle in the picture, and the way that its strands run."""
    whole = cv2.blur(picture.trust, (round(PATCH / TEXEL / COARSE),) * 2)
    rows, columns = random.choice(np.argwhere(whole >= BEST * whole.max()), (PATCHES,) * 2).T
    cosine, sine = cv2.blur(picture.grain, (5, 5))[rows, columns].transpose(2, 0, 1)
    angle = np.arctan2(sine, cosine) / 2
    patches = np.dstack([columns * COARSE, rows * COARSE, np.cos(angle), np.sin(angle)])
    return patches.astype(np.float32)
