"""The colours of teeth, gums and tongue."""

import numpy as np

from ..arrays import Floats
from ..colour import LUMINANCE
from ..geometry.mesh import Tissue, vertex_normals
from ..library.format import Library
from ..ramp import Ramp
from ..vision import landmarks as lm
from ..vision.masks import filled
from ..vision.sighting import Sighting

# sRGB codes, as in a well exposed portrait
ENAMEL, GUM = np.array([226.0, 214.0, 194.0]), np.array([176.0, 92.0, 92.0])

# The mouth is painted darker towards the throat, where no renderer's light should reach.
NEAR_LIPS, THROAT_SHADE = Ramp(0.045, 0.014), 0.28  # metres behind the lips, and a gain
# Teeth and gums are also darker where they turn in towards their neighbours. The ramps read the
# cosine between the normal and the way out from the middle of the dental arch.
ARCH_CENTRE = 0.035  # metres behind the lips
TOOTH_FACING, TOOTH_SHADE = Ramp(-0.1, 0.6), 0.8
GUM_FACING, GUM_SHADE = Ramp(-0.2, 0.5), 0.6

CUT = 256  # pixels a side of the face's picture, in which teeth are looked for
# Between the lips, a pixel is tooth if it has this much green for its red, and this brightness.
PALE, BRIGHT = 0.75, 110
FEWEST_PIXELS = 40
# The photo has the teeth in the lips' shade, which a renderer adds again. So their colour is a
# high quantile, and is brightened, but never up to white.
LIT_QUANTILE, UNSHADED, BRIGHTEST = 0.8, 1.25, 245


def mouth_colours(library: Library, sighting: Sighting, exposure: float) -> Floats:
    """(vertices, 3) sRGB codes. `exposure` is the photo's brightness, with 1 for a good one."""
    topology, mean = library.topology, library.mean
    teeth = topology.vertices_of(Tissue.TEETH)
    colours = np.where(teeth[:, None], _enamel(sighting, exposure), GUM * exposure)
    lips = library.landmarks[lm.INNER_LIPS].on(mean)[:, 2].max()
    outward = mean * [1, 0, 1] - [0, 0, lips - ARCH_CENTRE]
    normals = vertex_normals(mean, topology.triangles)
    facing = (normals * outward).sum(1) / np.linalg.norm(outward, axis=1)
    shade = _shade(THROAT_SHADE, NEAR_LIPS(lips - mean[:, 2])) * np.where(
        teeth, _shade(TOOTH_SHADE, TOOTH_FACING(facing)), _shade(GUM_SHADE, GUM_FACING(facing))
    )
    return colours * shade[:, None]


def _shade(darkest: float, lit: Floats) -> Floats:
    return darkest + (1 - darkest) * lit


def _enamel(sighting: Sighting, exposure: float) -> Floats:
    """Half way from the usual enamel to the photo's, if it shows teeth."""
    window = sighting.face.window
    lips = window.to_window(sighting.face.points[lm.INNER_LIPS, :2]) * CUT - 0.5
    pixels = sighting.pyramid.cut(window, CUT)[filled(lips, (CUT, CUT))].astype(float)
    teeth = pixels[(pixels[:, 1] > PALE * pixels[:, 0]) & (pixels @ LUMINANCE > BRIGHT * exposure)]
    if len(teeth) < FEWEST_PIXELS:
        return ENAMEL * exposure
    colour = (ENAMEL * exposure + UNSHADED * np.quantile(teeth, LIT_QUANTILE, axis=0)) / 2
    return colour / max(1.0, float(colour.max()) / BRIGHTEST)
