"""All the objects of a scene as one list of triangles, which is drawn in one go."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...arrays import Floats, Ints, Mask
from ...geometry.mesh import unit, uv_tangents
from ...head import Part
from ...material import ALPHA
from .mipmaps import Mipmap, mipmap_of
from .scene import Objects


@dataclass(frozen=True, eq=False)
class Batch:
    parts: tuple[Part, ...]  # the solid ones first
    triangles: Ints  # (triangles, 3) into the objects' vertices, part after part
    triangle_parts: Ints  # (triangles,) into `parts`
    triangle_corners: Ints  # (triangles, 3) into `uv`
    uv: Floats  # (corners, 2) in each part's atlas
    neutral: Floats  # (vertices, 3)
    resting: Floats  # (vertices, 3) as the objects were posed when the batch was made

    @cached_property
    def solid_count(self) -> int:
        """How many of the triangles, from the first, let no light through."""
        return sum(len(part.triangles) for part in self.parts if part.material.solid)

    @cached_property
    def one_sided(self) -> Mask:
        """(triangles,)"""
        return ~np.array([part.material.two_sided for part in self.parts])[self.triangle_parts]

    @cached_property
    def sheet_vertices(self) -> Ints:
        """Those of two-sided triangles. Each has a twin for its back, after all the vertices."""
        return np.unique(self.triangles[~self.one_sided])

    @cached_property
    def sheet_backs(self) -> Ints:
        """(two-sided triangles, 3) the twins of their vertices."""
        fronts = self.triangles[~self.one_sided]
        return len(self.neutral) + np.searchsorted(self.sheet_vertices, fronts)

    def with_twins(self, values: Floats, sign: int = 1) -> Floats:
        """(vertices, d) values, followed by those of the backs, which are `sign` times theirs."""
        if not len(self.sheet_vertices):
            return values
        return np.concatenate([values, sign * values.take(self.sheet_vertices, axis=0)])

    @cached_property
    def corner_uv(self) -> Floats:
        """(2, 3, triangles)"""
        return np.ascontiguousarray(self.uv[self.triangle_corners].T)

    @cached_property
    def tangents(self) -> tuple[Floats, Floats]:
        """(triangles, 3) metres for each unit of U, and of V."""
        return uv_tangents(self.resting[self.triangles], self.uv[self.triangle_corners])

    @cached_property
    def fibres(self) -> Floats:
        """(triangles, 3) the direction of V."""
        return unit(self.tangents[1]).astype(np.float32)

    @cached_property
    def alphas(self) -> dict[int, Mipmap]:
        """By the number of each part that has an alpha map."""
        maps = {number: part.material.maps.get(ALPHA) for number, part in enumerate(self.parts)}
        return {
            number: mipmap_of(pixels, self.tangents, self.triangle_parts == number)
            for number, pixels in maps.items()
            if pixels is not None
        }


def batch_of(objects: Objects) -> Batch:
    rows: list[tuple[Part, Ints, Ints]] = []
    vertices_before = corners_before = 0
    for one in objects:
        topology = one.mesh.topology
        for part in one.parts:
            triangles = topology.triangles[part.triangles] + vertices_before
            rows.append(
                (part, triangles, topology.triangle_corners[part.triangles] + corners_before)
            )
        vertices_before += len(one.vertices)
        corners_before += len(topology.uv)
    rows.sort(key=lambda row: not row[0].material.solid)
    return Batch(
        tuple(part for part, _, _ in rows),
        np.vstack([triangles for _, triangles, _ in rows]),
        np.repeat(np.arange(len(rows)), [len(triangles) for _, triangles, _ in rows]),
        np.vstack([corners for _, _, corners in rows]),
        np.vstack([one.mesh.topology.uv for one in objects]).astype(np.float32),
        np.vstack([one.mesh.vertices for one in objects]),
        vertices_of(objects),
    )


def vertices_of(objects: Objects) -> Floats:
    return np.vstack([one.vertices for one in objects])
