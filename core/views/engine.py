"""What the two engines have in common."""

from collections.abc import Callable
from contextlib import AbstractContextManager

import numpy as np

from ..arrays import Floats
from ..geometry.raster import Fragments, rasterise
from ..head import Head
from .plan import View

# The skin of both engines: diffuse, with this share of a colourless GGX sheen. The sheen follows
# the texture's brightness, so that black hair stays as black as in the photo.
GLOSS = 0.08
ROUGHNESS = 0.55
OVERSAMPLING = 2

# Gives a view as (height, width, 4) linear light, premultiplied by the coverage in the last.
Engine = Callable[[View, Fragments], Floats]
# Takes the head, the number of samples and the number of threads.
OpenEngine = Callable[[Head, int, int], AbstractContextManager[Engine]]


def see(head: Head, view: View, zoom: int = OVERSAMPLING) -> Fragments:
    """The surface at each pixel of the view, enlarged by `zoom`."""
    width, height = view.camera.size
    camera = view.camera.cropped(np.zeros(2), zoom, (width * zoom, height * zoom))
    return rasterise(camera.project(view.vertices), head.topology.triangles, camera.size)
