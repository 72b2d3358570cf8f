"""What the two engines have in common."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import ClassVar, Protocol

import numpy as np

from ...arrays import Floats
from ...geometry.raster import Fragments, rasterise
from ...head import Head
from ...notices import Tell
from ..plan.view import View

# The skin of both engines: diffuse, with this share of a colourless GGX sheen. The sheen follows
# the texture's brightness, so that black hair stays as black as in the photo.
GLOSS = 0.08
ROUGHNESS = 0.55
OVERSAMPLING = 2

# Gives a view as (height, width, 4) linear light, premultiplied by the coverage in the last.
Draw = Callable[[View, Fragments], Floats]


class Engine(Protocol):
    needs_blender: ClassVar[bool]

    def open(self, head: Head, threads: int, tell: Tell) -> AbstractContextManager[Draw]: ...


def see(head: Head, view: View, zoom: int = OVERSAMPLING) -> Fragments:
    """The surface at each pixel of the view, enlarged by `zoom`."""
    width, height = view.camera.size
    camera = view.camera.cropped(np.zeros(2), zoom, (width * zoom, height * zoom))
    return rasterise(camera.project(view.vertices), head.topology.triangles, camera.size)
