"""Which surface each pixel of a scene shows. Both engines take their classes and depth from it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...arrays import Floats, Ints, Pixels
from ...geometry.camera import Camera
from ...geometry.mesh import vertex_normals
from ...geometry.raster import Fragments
from .batch import Batch
from .layers import Layers, rasterise_layers

OVERSAMPLING = 2  # fragments along a pixel's side
MASK_CLASSES = (
    *("background", "skin", "eyes", "teeth", "mouth"),
    *("nose", "brows", "upper lip", "lower lip", "occluder"),
    *("hair", "ears", "neck", "clothes", "glasses", "headwear"),
)


@dataclass(frozen=True, eq=False)
class GBuffer:
    """Each map is worked out when it is first asked for, as most datasets want few of them."""

    batch: Batch
    vertices: Floats  # (vertices, 3) posed
    camera: Camera

    @cached_property
    def layers(self) -> Layers:
        """OVERSAMPLING fragments along each pixel's side."""
        width, height = (side * OVERSAMPLING for side in self.camera.size)
        return self._seen_by(self.camera.cropped(np.zeros(2), OVERSAMPLING, (width, height)), True)

    @property
    def fine(self) -> Fragments:
        """What shows most at each of those, which is the eye behind a clear lens."""
        return self.layers.front

    @cached_property
    def centres(self) -> Fragments:
        """One fragment at the centre of each pixel. A lens counts, however clear it is."""
        return self._seen_by(self.camera, False).front

    @cached_property
    def normals(self) -> Floats:
        """(vertices and their twins, 3) in the head frame."""
        fronts = vertex_normals(self.vertices, self.batch.triangles).astype(np.float32)
        return self.batch.with_twins(fronts, -1)

    @cached_property
    def sides(self) -> Ints:
        """The batch's triangles, with the twins in those that are seen from behind."""
        batch = self.batch
        if not len(batch.sheet_vertices):
            return batch.triangles
        sheets, sides = np.flatnonzero(~batch.one_sided), batch.triangles.copy()
        seen = self.camera.project(self.vertices)
        x, y = (seen[:, k].take(sides.take(sheets, axis=0).T) for k in range(2))
        behind = (x[1] - x[0]) * (y[2] - y[0]) > (x[2] - x[0]) * (y[1] - y[0])
        sides[sheets[behind]] = batch.sheet_backs[behind]
        return sides

    def classes(self) -> Pixels:
        """(height, width) each part's number in MASK_CLASSES."""
        numbers = [MASK_CLASSES.index(part.mask_class) for part in self.batch.parts]
        parts = self.batch.triangle_parts[self.centres.triangles]
        return self.centres.image(np.array(numbers, np.uint8)[parts])

    def depth(self) -> Floats:
        """(height, width) metres along the camera's axis; 0 where there is nothing."""
        return self.centres.image(self.centres.depth)

    def _seen_by(self, camera: Camera, clear: bool) -> Layers:
        points, metres = camera.project(self.vertices), camera.metres_per_pixel()
        return rasterise_layers(self.batch, points, camera.size, metres, clear)
