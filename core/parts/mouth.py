"""The colours of teeth, gums and tongue."""

import numpy as np

from ..arrays import Floats
from ..geometry.mesh import Tissue, vertex_normals
from ..library.format import Library
from ..library.zones import zones_of
from ..ramp import Ramp
from ..shape.parsed_face import NARROWEST_GAP
from ..vision import landmarks as lm
from ..vision.sighting import Sighting
from ..vision.teeth import read_gap

# sRGB codes, as in a well exposed portrait
ENAMEL, GUM = np.array([226.0, 214.0, 194.0]), np.array([190.0, 104.0, 104.0])
TONGUE = np.array([222.0, 118.0, 122.0])  # pale, as it always lies in shade
TONGUE_KEY = "tongueOut"  # which moves the tongue alone

# The mouth is painted darker towards the throat, where no renderer's light should reach.
NEAR_LIPS, THROAT_SHADE = Ramp(0.045, 0.014), 0.28  # metres behind the lips, and a gain
IN_SMILE = Ramp(0.065, 0.025)  # a broad smile lights the teeth as far back as the molars
TONGUE_TIP = Ramp(0.085, 0.025)  # the tongue faces the light, and stays bright further in
# Teeth and gums are also darker where they turn in towards their neighbours. The ramps read the
# cosine between the normal and the way out from the middle of the dental arch.
ARCH_CENTRE = 0.035  # metres behind the lips
TOOTH_FACING, TOOTH_SHADE = Ramp(-0.1, 0.6), 0.8
GUM_FACING, GUM_SHADE = Ramp(-0.2, 0.5), 0.6

FEWEST_PIXELS = 80  # of the gap's samples, for the teeth's colour to be read
# The photo has the teeth in the lips' shade, which a renderer adds again. So their colour is a
# high quantile, and is brightened, but never up to white.
LIT_QUANTILE, UNSHADED, BRIGHTEST = 0.8, 1.35, 248


def mouth_colours(library: Library, sighting: Sighting, exposure: float) -> Floats:
    """(vertices, 3) sRGB codes. `exposure` is the photo's brightness, with 1 for a good one."""
    topology, mean = library.topology, library.mean
    teeth = topology.vertices_of(Tissue.TEETH)
    colours = np.where(teeth[:, None], _enamel(sighting, exposure), GUM * exposure)
    lips = library.landmarks[lm.INNER_LIPS].on(mean)[:, 2].max()
    outward = mean * [1, 0, 1] - [0, 0, lips - ARCH_CENTRE]
    normals = vertex_normals(mean, topology.triangles)
    facing = (normals * outward).sum(1) / np.linalg.norm(outward, axis=1)
    deep = lips - mean[:, 2]
    shade = np.where(
        teeth,
        _shade(THROAT_SHADE, IN_SMILE(deep)) * _shade(TOOTH_SHADE, TOOTH_FACING(facing)),
        _shade(THROAT_SHADE, NEAR_LIPS(deep)) * _shade(GUM_SHADE, GUM_FACING(facing)),
    )
    tongue = library.expressions.get(TONGUE_KEY, 0 * mean).any(1) & ~zones_of(library).sheet
    colours[tongue] = TONGUE * np.sqrt(exposure)
    shade[tongue] = _shade(THROAT_SHADE, TONGUE_TIP(deep[tongue]))
    return colours * shade[:, None]


def _shade(darkest: float, lit: Floats) -> Floats:
    return darkest + (1 - darkest) * lit


def _enamel(sighting: Sighting, exposure: float) -> Floats:
    """Half way from the usual enamel to the photo's, if it shows teeth."""
    points, teeth = sighting.face.points, np.zeros((0, 3))
    if sighting.face.traced and lm.lip_gap(points) * lm.metres_per_pixel(points) > NARROWEST_GAP:
        gap = read_gap(sighting.pyramid, points)
        teeth = gap.colours[gap.toothness > 0].astype(float)
    if len(teeth) < FEWEST_PIXELS:
        return ENAMEL * np.sqrt(exposure)
    colour = (ENAMEL * np.sqrt(exposure) + UNSHADED * np.quantile(teeth, LIT_QUANTILE, axis=0)) / 2
    return colour / max(1.0, float(colour.max()) / BRIGHTEST)
