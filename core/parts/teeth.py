"""Seating the teeth behind this person's lips, so that those show which the photo shows."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats, Mask
from ..geometry.mesh import Tissue, unit
from ..library.zones import FACE_CENTRE, zones_of
from ..ramp import Ramp
from ..shape.expressions import JAW_KEY
from ..shape.shape import Shape
from ..units import MM
from ..vision import landmarks as lm

FRONT_TEETH = 8 * MM  # to either side of the midline
# A row of which the photo shows less than this is put well behind its lip.
HIDDEN, BEHIND_LIP = Ramp(1.5 * MM, 0.5 * MM), 1.5 * MM
LONGEST_SHOW = 12 * MM  # of the upper row, with its gum
TUCKED = 1.5 * MM  # an upper row that fills the gap ends this far behind the lower lip
BITE_PLAY = 4 * MM  # how far the whole bite may move up or down
FREEWAY = 2.5 * MM  # how far the lower row may hang below the upper one at rest
JAW_PLAY = (-3 * MM, 7 * MM)  # and how much further it may drop when the jaw's key is 1
LEAST_JAW = 0.02  # a jaw that is less open than this cannot move its row
RECEDING = 0.7  # a row that drops goes back by this share, or it would come through the chin


def seat_teeth(shape: Shape, teeth: Floats | None) -> Shape:
    """`teeth` are the shares of the main photo's gap that the upper and the lower row fill."""
    library, jaw_key = shape.library, shape.keys.get(JAW_KEY)
    crowns = library.topology.vertices_of(Tissue.TEETH)
    if teeth is None or jaw_key is None or not crowns.any():
        return shape
    # Teeth, gums and tongue: all that is in the mouth and not joined to the skin.
    loose = library.topology.vertices_of(Tissue.TEETH, Tissue.MOUTH) & ~zones_of(library).sheet
    on_jaw = loose & jaw_key.any(1)
    upper_lip, lower_lip, upper_row, lower_row = _edges(shape, crowns & ~on_jaw, crowns & on_jaw)
    gap = upper_lip - lower_lip
    wanted = teeth * gap - BEHIND_LIP * HIDDEN(teeth * gap)
    wanted[0] += TUCKED * (teeth[0] == 1)
    too_long = upper_lip - upper_row - min(wanted[0], LONGEST_SHOW)
    # Hidden teeth may be anywhere behind the lip, so they move only if they would show.
    lift = np.clip(too_long if wanted[0] > 0 else max(too_long, 0), -BITE_PLAY, BITE_PLAY)
    too_long = lower_row - lower_lip + lift - wanted[1]
    drop = too_long if wanted[1] > 0 else max(too_long, 0)
    at_rest = np.clip(drop, 0, FREEWAY)
    by_key = np.clip((drop - at_rest) / max(shape.values[0][JAW_KEY], LEAST_JAW), *JAW_PLAY)
    vertices, jaw_key = shape.vertices.copy(), jaw_key.copy()
    vertices[loose & ~on_jaw, 1] += lift
    for moved, down in ((vertices, at_rest - lift), (jaw_key, by_key)):
        moved[on_jaw] -= [0, down, RECEDING * max(down, 0)]
    return replace(shape, vertices=vertices, keys={**shape.keys, JAW_KEY: jaw_key})


def _edges(shape: Shape, upper: Mask, lower: Mask) -> tuple[float, float, float, float]:
    """How high the main photo's camera sees both lips' edges and both rows', in metres."""
    posed, position = shape.posed(0), shape.cameras[0].position
    # From above, the upper lip hides more of the teeth that lie behind it.
    heights = posed[:, 1:2] - posed[:, 2:] * unit(position - FACE_CENTRE)[1]
    lips = lm.UPPER_INNER_LIP[lm.LIP_MIDDLE], lm.LOWER_INNER_LIP[lm.LIP_MIDDLE]
    top, bottom = (shape.library.landmarks[lip].on(heights).mean() for lip in lips)
    in_front = abs(shape.library.mean[:, 0]) < FRONT_TEETH
    return top, bottom, heights[upper & in_front].min(), heights[lower & in_front].max()
