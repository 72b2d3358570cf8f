"""Polygon meshes, and points that ride on them."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np
from scipy import sparse

from ..arrays import Floats, Ints, Mask


class Tissue(IntEnum):
    """The polygon groups of a library's mesh. The numbers are stored in files."""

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
    groups: Ints  # (polygons,) which group each is in; on a library's mesh, a Tissue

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
    def triangle_groups(self) -> Ints:
        return self.groups[self.triangle_polygons]

    def vertices_of(self, *tissues: Tissue) -> Mask:
        """(vertices,) which ones a polygon of these tissues uses."""
        used = np.zeros(self.vertex_count, bool)
        used[self.triangles[np.isin(self.triangle_groups, tissues)]] = True
        return used


@dataclass(frozen=True, eq=False)
class SurfacePoints:
    """Points fixed to a mesh, which follow it through any change of shape."""

    vertices: Ints  # (n, k), where k is 3 for points on the triangles
    weights: Floats  # (n, k), each row summing to one

    def on(self, values: Floats) -> Floats:
        """Interpolate (..., vertices, d) values to (..., n, d)."""
        return np.einsum("...nkd,nk->...nd", values[..., self.vertices, :], self.weights)

    def matrix(self, vertex_count: int) -> sparse.csr_matrix:
        """`on` as an (n, vertices) matrix, which is quicker for many values."""
        starts = np.arange(len(self.vertices) + 1) * self.vertices.shape[1]
        entries = self.weights.ravel(), self.vertices.ravel(), starts
        return sparse.csr_matrix(entries, shape=(len(self.vertices), vertex_count))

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


def sphere_directions(count: int) -> Floats:
    """(count, 3) unit vectors that a Fibonacci spiral spreads evenly over the sphere."""
    up, around = 1 - (2 * np.arange(count) + 1) / count, np.arange(count) * np.pi * (3 - 5**0.5)
    across = np.sqrt(1 - up**2)
    return np.column_stack([across * np.sin(around), up, across * np.cos(around)])


def uv_tangents(places: Floats, uv: Floats) -> tuple[Floats, Floats]:
    """(triangles, 3) metres for each unit of U and of V, from their corners' places and UVs.

    They are zero on a triangle that has no area in the map.
    """
    (a, b), (da, db) = (np.moveaxis(one[:, 1:] - one[:, :1], 1, 0) for one in (places, uv))
    area = da[:, :1] * db[:, 1:] - db[:, :1] * da[:, 1:]
    scale = np.divide(1, area, out=np.zeros_like(area), where=abs(area) > 1e-14)
    return (a * db[:, 1:] - b * da[:, 1:]) * scale, (b * da[:, :1] - a * db[:, :1]) * scale


def vertex_normals(vertices: Floats, triangles: Ints) -> Floats:
    """(vertices, 3) unit normals, weighted by area."""
    corners = np.ascontiguousarray(triangles.T)
    places = np.ascontiguousarray(vertices.T).take(corners, axis=1)  # numpy is quicker along rows
    (ax, ay, az), (bx, by, bz) = places[:, 1] - places[:, 0], places[:, 2] - places[:, 0]
    areas = ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx
    sums = [np.bincount(corners.ravel(), np.tile(one, 3), len(vertices)) for one in areas]
    return unit(np.column_stack(sums))
