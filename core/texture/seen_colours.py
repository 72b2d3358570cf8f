"""The colours that the photos show: a region's usual one, and their continuation past its edge.

A colour here has four numbers: three sRGB codes, and the contrast of its fine detail, which the
detail noise is later given.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from ..arrays import Floats
from ..colour import LUMINANCE
from ..library.format import Library
from ..library.zones import zones_of
from ..ramp import Ramp
from .grid import Grid

CONTRAST = 3  # its place in a colour
MOST_CONTRAST = 0.3  # more than this is an edge, and no detail
# Codes that are added to both sides of a ratio, which would enlarge the noise in the dark.
BLACK, CONTRAST_BLACK = 10, 12
REACH = 0.003  # metres over which what is seen is smoothed, before it is continued

FEWEST_CELLS = 20
# The usual colour is the median of a third of the cells, in the order of their brightness.
# That third starts here, and lower under highlights.
USUAL_START, HIGHLIGHT_SHIFT = 0.3, 0.25
WIDE_RANGE = Ramp(1.5, 2.2)  # the bright cells over the dark ones
USUAL_CONTRAST = 0.65  # a quantile
GREY = Ramp(0.3, 0.15)  # saturation


@dataclass(frozen=True, eq=False)
class SeenColours:
    colours: Floats  # (n, n, 4)
    grey: Floats  # (n, n)
    grid: Grid
    library: Library

    def usual(self, weights: Floats) -> Floats | None:
        """(4,) the typical colour of the cells that weigh over a half; None if they are too few."""
        chosen = self.colours[::2, ::2][weights[::2, ::2] > 0.5]
        count = len(chosen)
        if count < FEWEST_CELLS:
            return None
        chosen = chosen[np.argsort(chosen[:, :3] @ LUMINANCE)]
        # Brightness that ranges widely and ends in grey is a highlight on a darker colour.
        dark, bright = chosen[[count // 10, -count // 4], :3] @ LUMINANCE + BLACK
        highlit = greyness(chosen[-count // 4 :, :3].mean(0)) * WIDE_RANGE(bright / dark)
        start = int((USUAL_START - HIGHLIGHT_SHIFT * highlit) * count)
        colour = np.median(chosen[start : start + count // 3, :3], axis=0)
        return np.r_[colour, np.quantile(chosen[:, CONTRAST], USUAL_CONTRAST)]

    def continued(self, weights: Floats, usual: Floats, fade: float | Floats) -> Floats:
        """(vertices, 4) as the weighted cells have it, giving way to `usual` over `fade` metres."""
        colours, weight = self.grid.gather(self.colours, weights)
        usual_weight = (REACH / fade) ** 2
        total = weight + usual_weight
        colours += (usual - colours) * (usual_weight / total)[:, None]
        return zones_of(self.library).membrane.fit(colours, total, REACH)


def seen_colours(colours: Floats, grid: Grid, library: Library) -> SeenColours:
    """From (n, n, 3) sRGB codes on the grid."""
    grey = cv2.transform(colours, LUMINANCE[None])
    contrast = abs(grey - cv2.blur(grey, (5, 5))) / (grey + CONTRAST_BLACK)
    channels = [*cv2.split(colours), np.minimum(contrast, MOST_CONTRAST)]
    return SeenColours(cv2.merge(channels), grey, grid, library)


def greyness(colour: Floats) -> Floats:
    """1 for three sRGB codes without a hue, 0 for those with a clear one."""
    return GREY(np.ptp(colour) / (colour.max() + 1))
