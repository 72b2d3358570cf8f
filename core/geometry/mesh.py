"""Polygon meshes, and points that ride on them."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints, Mask


class Part(IntEnum):
    """What a polygon belongs to; each part gets a material of its own."""

    SKIN = 0
    EYES = 1
    TEETH = 2
    MOUTH = 3  # gums, tongue and the mouth's lining


@dataclass(frozen=True, eq=False)
class Topology:
    """Polygons, counter-clockwise seen from outside, stored corner by corner as Blender does."""

    corners: Ints  # (corners,) the vertex at each corner
    sizes: Ints  # (polygons,) how many corners each has
    uv: Floats  # (corners, 2) the atlas layout
    parts: Ints  # (polygons,) a Part each

    @cached_property
    def vertex_count(self) -> int:
        return int(self.corners.max()) + 1

    @cached_property
    def triangle_polygons(self) -> Ints:
        """(triangles,) the polygon that each triangle was cut from."""
        return np.repeat(np.arange(len(self.sizes)), self.sizes - 2)

    @cached_property
    def triangle_corners(self) -> Ints:
        """(triangles, 3) into `corners` and `uv`: a fan from each polygon's first corner."""
        first = (np.cumsum(self.sizes) - self.sizes)[self.triangle_polygons]
        step = counted(self.sizes - 2)
        return np.column_stack([first, first + step + 1, first + step + 2])

    @cached_property
    def triangles(self) -> Ints:
        """(triangles, 3) vertex indices."""
        return self.corners[self.triangle_corners]

    @cached_property
    def triangle_parts(self) -> Ints:
        return self.parts[self.triangle_polygons]

    def vertices_of(self, *parts: Part) -> Mask:
        """(vertices,) which ones a polygon of these parts uses."""
        used = np.zeros(self.vertex_count, bool)
        used[self.triangles[np.isin(self.triangle_parts, parts)]] = True
        return used


@dataclass(frozen=True, eq=False)
class SurfacePoints:
    """Points fixed to a mesh, which follow it through any change of shape."""

    vertices: Ints  # (n, 3)
    weights: Floats  # (n, 3) barycentric

    def on(self, values: Floats) -> Floats:
        """Interpolate (..., vertices, d) values to (..., n, d)."""
        return np.einsum("...nkd,nk->...nd", values[..., self.vertices, :], self.weights)

    def __getitem__(self, which: Ints | Mask) -> "SurfacePoints":
        return SurfacePoints(self.vertices[which], self.weights[which])


def flipped(uv: Floats) -> Floats:
    """Between (..., 2) UVs and places from 0 to 1 across and down a picture, either way."""
    return uv * [1, -1] + [0, 1]


def counted(lengths: Ints) -> Ints:
    """0..n-1 for each n of `lengths`, joined: [2, 3] -> [0, 1, 0, 1, 2]."""
    return np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)


def unit(vectors: Floats) -> Floats:
    """Scale the last axis to length one; zero stays zero."""
    return vectors / np.sqrt(np.einsum("...i,...i", vectors, vectors) + 1e-30)[..., None]


def vertex_normals(vertices: Floats, triangles: Ints) -> Floats:
    """(vertices, 3) unit normals, weighted by area."""
    a, b, c = (vertices[triangles[:, k]] for k in range(3))
    areas = np.repeat(np.cross(b - a, c - a), 3, axis=0)
    sums = [np.bincount(triangles.ravel(), areas[:, k], len(vertices)) for k in range(3)]
    return unit(np.column_stack(sums))
