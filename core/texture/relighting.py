"""The main photo's light, for all in the lit atlas that does not come from that photo."""

import numpy as np

from ..arrays import Floats
from ..library.format import Library
from ..library.zones import zones_of
from .filling import Fill
from .grid import Grid
from .logarithms import to_log

REACH, FADE = 0.002, 0.04  # metres over which it is smoothed, and dies away where it is not seen


def light_on(fill: Fill, lit: Floats, weight: Floats, grid: Grid, library: Library) -> Floats:
    """(n, n, 3) the smooth gain that takes the fill to the weighted `lit` colours."""
    zones = zones_of(library)
    light, seen = grid.gather(to_log(lit) - fill.colours, weight)
    return grid.spread(np.exp(zones.continued(light, seen * zones.off_features, REACH, FADE)))
