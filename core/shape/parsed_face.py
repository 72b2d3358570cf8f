"""What the pixels add to a face's landmarks: which of them show, and which teeth.

It is kept with the fit, so that a refit without the photo gives the same head.
"""

from dataclasses import dataclass, field

import numpy as np

from ..arrays import Floats
from ..geometry.mesh import unit
from ..ramp import Ramp
from ..units import MM
from ..vision import landmarks as lm
from ..vision.labels import Label
from ..vision.regions import Regions
from ..vision.sighting import Sighting
from ..vision.teeth import teeth_shares

COVERS = (Label.HAIR, Label.HEADWEAR, Label.CLOTHES, Label.OCCLUDER, Label.DARK_LENS)
COVERED = Ramp(0.35, 0.75)  # their share around a landmark
# That share is the mean of these places, so that a single strand hides nothing.
AROUND = 3 * MM * np.array([[0, 0], [1, 0], [0, 1], [-1, 0], [0, -1]])
INSIDE_OUTLINE = 5 * MM  # the outline borders on hair and clothes, so it is judged this far in

NARROWEST_GAP = 2 * MM  # between the lips; a narrower one is too blurred to show teeth


@dataclass(frozen=True, eq=False)
class ParsedFace:
    """Without arguments, a face of which nothing is known but its landmarks."""

    shown: Floats = field(default_factory=lambda: np.ones(lm.MESH_COUNT))  # 0 where covered
    # (2,) the shares of the gap between the lips that the upper and the lower teeth fill.
    teeth: Floats | None = None


def parse_face(sighting: Sighting) -> ParsedFace:
    if sighting.face.guessed:
        return ParsedFace()
    points = sighting.face.points
    shown = _shown(sighting.regions, points)
    is_readable = lm.lip_gap(points) * lm.metres_per_pixel(points) > NARROWEST_GAP
    is_readable &= sighting.face.traced and shown[lm.INNER_LIPS].mean() > 0.5
    return ParsedFace(shown, teeth_shares(sighting.pyramid, points) if is_readable else None)


def _shown(regions: Regions, points: Floats) -> Floats:
    metres, places = lm.metres_per_pixel(points), points[: lm.MESH_COUNT, :2].copy()
    places[lm.OUTLINE] += unit(places.mean(0) - places[lm.OUTLINE]) * INSIDE_OUTLINE / metres
    return 1 - COVERED(regions.at(regions.of(*COVERS), places[:, None] + AROUND / metres).mean(1))
