"""Which surface each pixel of a scene shows. Both engines take their classes and depth from it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...arrays import Floats, Ints, Pixels
from ...geometry.camera import Camera
from ...geometry.mesh import vertex_normals
from ...geometry.raster import Fragments, rasterise
from ...head import Part
from .scene import Objects

OVERSAMPLING = 2  # fragments along a pixel's side
MASK_CLASSES = (
    *("background", "skin", "eyes", "teeth", "mouth"),
    *("nose", "brows", "upper lip", "lower lip", "occluder"),
    *("hair", "ears", "neck", "clothes", "glasses", "headwear"),
)


@dataclass(frozen=True, eq=False)
class Batch:
    """All the objects of a scene as one list of triangles, which is drawn in one go."""

    parts: tuple[Part, ...]
    triangles: Ints  # (triangles, 3) into the objects' vertices, one object after another
    triangle_parts: Ints  # (triangles,) into `parts`
    triangle_corners: Ints  # (triangles, 3) into `uv`
    uv: Floats  # (corners, 2) in each part's atlas
    neutral: Floats  # (vertices, 3)


def batch_of(objects: Objects) -> Batch:
    parts: list[Part] = []
    triangles, owners, corners = [], [], []
    vertices_before = corners_before = 0
    for one in objects:
        topology = one.mesh.topology
        for part in one.parts:
            triangles.append(topology.triangles[part.triangles] + vertices_before)
            corners.append(topology.triangle_corners[part.triangles] + corners_before)
            owners.append(np.full(len(part.triangles), len(parts)))
            parts.append(part)
        vertices_before += len(one.vertices)
        corners_before += len(topology.uv)
    return Batch(
        tuple(parts),
        np.vstack(triangles),
        np.concatenate(owners),
        np.vstack(corners),
        np.vstack([one.mesh.topology.uv for one in objects]),
        np.vstack([one.mesh.vertices for one in objects]),
    )


def vertices_of(objects: Objects) -> Floats:
    return np.vstack([one.vertices for one in objects])


@dataclass(frozen=True, eq=False)
class GBuffer:
    """Each map is worked out when it is first asked for, as most datasets want few of them."""

    batch: Batch
    vertices: Floats  # (vertices, 3) posed
    camera: Camera

    @cached_property
    def fine(self) -> Fragments:
        """OVERSAMPLING fragments along each pixel's side."""
        width, height = (side * OVERSAMPLING for side in self.camera.size)
        return self._seen_by(self.camera.cropped(np.zeros(2), OVERSAMPLING, (width, height)))

    @cached_property
    def centres(self) -> Fragments:
        """One fragment at the centre of each pixel."""
        return self._seen_by(self.camera)

    @cached_property
    def normals(self) -> Floats:
        """(vertices, 3) in the head frame."""
        return vertex_normals(self.vertices, self.batch.triangles).astype(np.float32)

    def classes(self) -> Pixels:
        """(height, width) each part's number in MASK_CLASSES."""
        numbers = [MASK_CLASSES.index(part.mask_class) for part in self.batch.parts]
        parts = self.batch.triangle_parts[self.centres.triangles]
        return self.centres.image(np.array(numbers, np.uint8)[parts])

    def depth(self) -> Floats:
        """(height, width) metres along the camera's axis; 0 where there is nothing."""
        return self.centres.image(self.centres.depth)

    def _seen_by(self, camera: Camera) -> Fragments:
        return rasterise(camera.project(self.vertices), self.batch.triangles, camera.size)
