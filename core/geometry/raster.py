"""A scanline rasteriser with a depth buffer, vectorised over all triangles at once."""

from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from ..arrays import Floats, Ints, Mask, Values


@dataclass(frozen=True, eq=False)
class Fragments:
    """One surface at the centre of each covered pixel."""

    size: tuple[int, int]  # width, height
    pixels: Ints  # (n,) row * width + column
    triangles: Ints  # (n,) which triangle is seen
    weights: Floats  # (n, 3) barycentric, corrected for perspective
    depth: Floats  # (n,)

    def interpolate(self, values: Floats, triangles: Ints) -> Floats:
        """(m, d) values, which the (triangles, 3) table indexes -> (n, d) at the fragments."""
        at_corners = values.astype(np.float32).take(triangles.take(self.triangles, axis=0), axis=0)
        return np.einsum("nk,nkd->nd", self.weights, at_corners)

    def image(self, values: Values, background: float = 0.0) -> Values:
        """(n, ...) values at the fragments -> (height, width, ...)."""
        width, height = self.size
        flat = np.full((height * width, *values.shape[1:]), background, values.dtype)
        flat[self.pixels] = values
        return cast(Values, flat.reshape(height, width, *values.shape[1:]))

    def __getitem__(self, which: Ints) -> "Fragments":
        pixels, triangles = self.pixels.take(which), self.triangles.take(which)
        weights, depth = self.weights.take(which, axis=0), self.depth.take(which)
        return Fragments(self.size, pixels, triangles, weights, depth)

    def joined(self, other: "Fragments") -> "Fragments":
        return Fragments(
            self.size,
            np.concatenate([self.pixels, other.pixels]),
            np.concatenate([self.triangles, other.triangles]),
            np.concatenate([self.weights, other.weights]),
            np.concatenate([self.depth, other.depth]),
        )


@dataclass(frozen=True, eq=False)
class Scan:
    """Every pixel that some triangles cover, before any is hidden by another."""

    size: tuple[int, int]
    triangles: Ints  # (m,) those that are drawn, in their order
    corner: Floats  # (2, m) the first corner of each, less the half pixel to a pixel's centre
    # (3, 3, m) each corner's barycentric weight over its depth is linear in the picture. These are
    # its value at the first corner, and its change across and down.
    planes: Floats
    owners: Ints  # (n,) into `triangles`, rising
    pixels: Ints  # (n,)
    nearness: Floats  # (n,) one over the depth

    def __getitem__(self, which: Ints) -> "Scan":
        owners, pixels = self.owners.take(which), self.pixels.take(which)
        return replace(self, owners=owners, pixels=pixels, nearness=self.nearness.take(which))

    def interpolate(self, at_corners: Floats) -> Floats:
        """(d, 3, m) values at the corners of `triangles` -> (d, n) at the pixels."""
        planes = np.einsum("dkm,pkm->pdm", at_corners, self.planes)
        return self._evaluated(planes, self.owners, self.pixels) / self.nearness

    def winners(self, ranks: Floats) -> Fragments:
        """At each pixel, the one with the highest of these ranks, which are positive float32."""
        # Positive floats order as their bits do, so one maximum finds both the rank and its owner.
        buffer = np.zeros(self.size[0] * self.size[1], np.int64)
        np.maximum.at(
            buffer, self.pixels, ranks.view(np.int32).astype(np.int64) << 32 | self.owners
        )
        covered = np.flatnonzero(buffer > 0)
        owners = buffer.take(covered) & 0xFFFFFFFF
        weights = self._evaluated(self.planes, owners, covered)
        depth = 1 / weights.sum(0)
        weights = np.ascontiguousarray((weights * depth).T)
        return Fragments(self.size, covered, self.triangles.take(owners), weights, depth)

    def _evaluated(self, planes: Floats, owners: Ints, pixels: Ints) -> Floats:
        rows = pixels // self.size[0]
        x, y = self.corner.take(owners, axis=1)
        x, y = (pixels - rows * self.size[0]).astype(np.float32) - x, rows.astype(np.float32) - y
        value, across, down = planes.take(owners, axis=2)
        return value + across * x + down * y


def rasterise(
    points: Floats, triangles: Ints, size: tuple[int, int], cull: bool | Mask = True
) -> Fragments:
    """The nearest of the triangles over (n, 3) points, as `Camera.project` gives them."""
    found = scan(points, triangles, size, cull)
    return found.winners(found.nearness)


def scan(points: Floats, triangles: Ints, size: tuple[int, int], cull: bool | Mask) -> Scan:
    """Of triangles over (n, 3) points of pixel x, pixel y and depth.

    Triangles that reach behind the camera are left out, and with `cull` those that face away.
    """
    drawn = _in_view(points, triangles, size)
    x, y, z = np.ascontiguousarray(points.T).take(triangles.take(drawn, axis=0).T, axis=1)
    area = (x[1] - x[0]) * (y[2] - y[0]) - (x[2] - x[0]) * (y[1] - y[0])
    # With y down, a triangle that faces the camera has a negative area.
    culled = np.broadcast_to(cull, len(triangles)).take(drawn)
    kept = np.flatnonzero((np.where(culled, -area, abs(area)) > 1e-12) & (z.min(0) > 0))
    drawn, x, y, z, area = (one.take(kept, axis=-1) for one in (drawn, x, y, z, area))
    x, y = x - 0.5, y - 0.5  # so that the pixels' centres are whole numbers

    after, before, scale = [1, 2, 0], [2, 0, 1], 1 / (area * z)
    planes = np.zeros((3, *x.shape), np.float32)
    planes[0, 0] = 1 / z[0]
    planes[1], planes[2] = (y[after] - y[before]) * scale, (x[before] - x[after]) * scale

    owners, rows, left, lengths = _spans(x, y, size)
    across, down = (one.take(owners) for one in planes[1:].sum(1, np.float64))
    start = (1 / z[0]).take(owners) + down * (rows - y[0].take(owners))
    start += across * (left - x[0].take(owners))
    span = np.repeat(np.arange(len(lengths)), lengths)
    steps = np.arange(len(span)) - (np.cumsum(lengths) - lengths).take(span)
    nearness = across.astype(np.float32).take(span) * steps.astype(np.float32)
    nearness += start.astype(np.float32).take(span)
    pixels = (rows * size[0] + left).take(span) + steps
    corner = np.array([x[0], y[0]], np.float32)
    return Scan(size, drawn, corner, planes, owners.take(span), pixels, nearness)


def _spans(x: Floats, y: Floats, size: tuple[int, int]) -> tuple[Ints, Ints, Ints, Ints]:
    """The stretches of rows that (3, m) triangles cover: whose, which row, from where, how long.

    An edge is always followed from its upper end, so both of its triangles find the same crossings.
    No pixel is then left out between them, or drawn twice.
    """
    top, middle, bottom = (np.array([x[k], y[k]]) for k in range(3))
    top, middle = _downwards(top, middle)
    middle, bottom = _downwards(middle, bottom)
    top, middle = _downwards(top, middle)
    with np.errstate(divide="ignore", invalid="ignore"):  # no row crosses a level edge
        long, upper, lower = (
            np.array([*start, (end[0] - start[0]) / (end[1] - start[1])])
            for start, end in ((top, bottom), (top, middle), (middle, bottom))
        )
    first, last = _cell(top[1], size[1]), _cell(bottom[1], size[1])
    owners = np.repeat(np.arange(len(first)), last - first)
    rows = np.arange(len(owners)) - (np.cumsum(last - first) - last).take(owners)
    short = np.hstack([upper, lower]).take(
        owners + len(first) * (rows >= middle[1].take(owners)), 1
    )
    one, other = (
        _cell(from_x + (rows - from_y) * slope, size[0])
        for from_x, from_y, slope in (long.take(owners, axis=1), short)
    )
    return owners, rows, np.minimum(one, other), abs(one - other)


def _downwards(one: Floats, other: Floats) -> tuple[Floats, Floats]:
    """Of two (2, m) corners, the upper and the lower."""
    in_order = one[1] <= other[1]
    return np.where(in_order, one, other), np.where(in_order, other, one)


def _in_view(points: Floats, triangles: Ints, size: tuple[int, int]) -> Ints:
    """The triangles that reach across both a row and a column of the pixels' centres.

    In a small picture most are smaller than that, and this is the cheapest way to drop them.
    """
    corners, crosses = np.ascontiguousarray(triangles.T), np.ones(len(triangles), bool)
    for axis, side in enumerate(size):
        a, b, c = _cell(points[:, axis] - 0.5, side).astype(np.int32).take(corners)
        crosses &= (a != b) | (a != c)
    return np.flatnonzero(crosses)


def _cell(places: Floats, side: int) -> Ints:
    """The first whole number that is not before each place, within the picture."""
    return np.ceil(places).clip(0, side).astype(np.intp)
