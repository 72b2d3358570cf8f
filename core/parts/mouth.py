"""The colours of teeth, gums and tongue."""

import numpy as np

from ..arrays import Floats
from ..colour import LUMINANCE
from ..geometry.alignment import smoothstep
from ..geometry.mesh import Tissue, vertex_normals
from ..library.format import Library
from ..vision import landmarks as lm
from ..vision.masks import filled
from ..vision.sighting import Sighting

# sRGB codes, as they look in a well exposed portrait
ENAMEL, GUM = np.array([226.0, 214.0, 194.0]), np.array([176.0, 92.0, 92.0])


def mouth_colours(library: Library, sighting: Sighting, exposure: float) -> Floats:
    """(vertices, 3). They darken towards the throat, where no renderer's light should reach."""
    topology, mean = library.topology, library.mean
    teeth = topology.vertices_of(Tissue.TEETH)
    colours = np.where(teeth[:, None], _enamel(sighting, exposure), GUM * exposure)
    lips = library.landmarks[lm.INNER_LIPS].on(mean)[:, 2].max()
    shade = 0.28 + 0.72 * smoothstep(0.045, 0.014, lips - mean[:, 2])
    # A tooth is darker where it turns in towards its neighbour.
    normals = vertex_normals(mean, topology.triangles)
    outward = mean * [1, 0, 1] - [0, 0, lips - 0.035]
    facing = (normals * outward).sum(1) / np.linalg.norm(outward, axis=1)
    shade *= np.where(
        teeth, 0.8 + 0.2 * smoothstep(-0.1, 0.6, facing), 0.6 + 0.4 * smoothstep(-0.2, 0.5, facing)
    )
    return colours * shade[:, None]


def _enamel(sighting: Sighting, exposure: float) -> Floats:
    """Half way from the usual enamel to the photo's, if it shows teeth."""
    window = sighting.face.window
    inside = filled(
        window.to_window(sighting.face.points[lm.INNER_LIPS, :2]) * 256 - 0.5, (256, 256)
    )
    pixels = sighting.pyramid.cut(window, 256)[inside].astype(float)
    pale = pixels[(pixels[:, 1] > 0.75 * pixels[:, 0]) & (pixels @ LUMINANCE > 110 * exposure)]
    if len(pale) < 40:
        return ENAMEL * exposure
    # The photo has them in the lips' shade, which a renderer adds again.
    colour = (ENAMEL * exposure + 1.25 * np.quantile(pale, 0.8, axis=0)) / 2
    return colour / max(1.0, float(colour.max()) / 245)
