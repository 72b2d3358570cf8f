"""A scanline rasteriser with a depth buffer, vectorised over all triangles at once."""

from dataclasses import dataclass
from typing import cast

import numpy as np

from ..arrays import Floats, Ints, Mask, Values
from .mesh import counted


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
class Spans:
    """The stretches of the picture's rows that triangles cover, before any is hidden by another."""

    size: tuple[int, int]
    triangles: Ints  # (spans,)
    first: Ints  # (spans,) its leftmost pixel, as row * width + column
    lengths: Ints  # (spans,)
    # (3, spans) each corner's barycentric weight over its depth, there and for each step right.
    start: Floats
    slope: Floats

    def expanded(self) -> tuple[Ints, Ints, Floats]:
        """Every pixel of every span: which span, which pixel, and one over its depth."""
        span, step = np.repeat(np.arange(len(self.lengths)), self.lengths), counted(self.lengths)
        start, slope = (np.repeat(one.sum(0), self.lengths) for one in (self.start, self.slope))
        nearness = start + slope * step.astype(np.float32)
        return span, np.repeat(self.first, self.lengths) + step, nearness

    def nearest(self) -> Fragments:
        return self.winners(*self.expanded())

    def winners(self, span: Ints, pixel: Ints, ranks: Floats) -> Fragments:
        """At each pixel, the one of these with the highest rank, which is a positive float32."""
        # Positive floats order as their bits do, so one maximum finds both the rank and its owner.
        buffer = np.zeros(self.size[0] * self.size[1], np.int64)
        np.maximum.at(buffer, pixel, ranks.view(np.int32).astype(np.int64) << 32 | span)
        covered = np.flatnonzero(buffer)
        span = buffer.take(covered) & 0xFFFFFFFF
        step = (covered - self.first.take(span)).astype(np.float32)
        weights = self.start.take(span, axis=1) + self.slope.take(span, axis=1) * step
        depth = 1 / weights.sum(0)
        weights = np.ascontiguousarray((weights * depth).T)
        return Fragments(self.size, covered, self.triangles.take(span), weights, depth)


def rasterise(
    points: Floats, triangles: Ints, size: tuple[int, int], cull: bool | Mask = True
) -> Fragments:
    """The nearest of the triangles over (n, 3) points, as `Camera.project` gives them."""
    return scan(points, triangles, size, cull).nearest()


def scan(points: Floats, triangles: Ints, size: tuple[int, int], cull: bool | Mask) -> Spans:
    """Cut triangles over (n, 3) points of pixel x, pixel y and depth into spans, in their order.

    Triangles that reach behind the camera are left out, and with `cull` those that face away.
    """
    width, height = size
    drawn = _in_view(points, triangles, size)
    x, y, z = (points[:, k].take(triangles.take(drawn, axis=0).T) for k in range(3))
    area = (x[1] - x[0]) * (y[2] - y[0]) - (x[2] - x[0]) * (y[1] - y[0])
    # With y down, a triangle that faces the camera has a negative area.
    culled = np.broadcast_to(cull, len(triangles)).take(drawn)
    kept = np.flatnonzero((np.where(culled, -area, abs(area)) > 1e-12) & (z.min(0) > 0))
    drawn, x, y, z, area = (one.take(kept, axis=-1) for one in (drawn, x, y, z, area))
    top = _cell(y.min(0), height)
    rows = _cell(y.max(0), height) - top

    # Each corner's barycentric weight over its depth is linear: across * x + down * y + offset.
    after, before, scale = [1, 2, 0], [2, 0, 1], 1 / (area * z)
    across = (y[after] - y[before]) * scale
    down = (x[before] - x[after]) * scale
    offset = (x[after] * y[before] - x[before] * y[after]) * scale + (across + down) / 2

    owner = np.repeat(np.arange(len(drawn)), rows)
    row = top.take(owner) + counted(rows)
    slope = across.take(owner, axis=1)
    start = down.take(owner, axis=1) * row + offset.take(owner, axis=1)
    with np.errstate(divide="ignore", invalid="ignore"):
        crossing = -start / slope
    # A pixel whose centre is on a shared edge goes to the triangle on its right, and only to that.
    left = np.ceil(np.where(slope > 0, crossing, 0).max(0) - 1e-6).clip(0, width).astype(np.intp)
    right = np.ceil(np.where(slope < 0, crossing, width).min(0) - 1e-6).clip(0, width)
    lengths = right.astype(np.intp) - left

    kept = np.flatnonzero(lengths > 0)
    owner, row, left, lengths = (one.take(kept) for one in (owner, row, left, lengths))
    slope = slope.take(kept, axis=1)
    start = start.take(kept, axis=1) + slope * left
    first = row * width + left
    return Spans(
        size, drawn.take(owner), first, lengths, start.astype(np.float32), slope.astype(np.float32)
    )


def _in_view(points: Floats, triangles: Ints, size: tuple[int, int]) -> Ints:
    """The triangles that reach across both a row and a column of the pixels' centres.

    In a small picture most are smaller than that, and this is the cheapest way to drop them.
    """
    corners, crosses = np.ascontiguousarray(triangles.T), np.ones(len(triangles), bool)
    for axis, side in enumerate(size):
        a, b, c = _cell(points[:, axis], side).astype(np.int32).take(corners)
        crosses &= (a != b) | (a != c)
    return np.flatnonzero(crosses)


def _cell(places: Floats, side: int) -> Ints:
    """The first pixel whose centre is not before each place."""
    return np.ceil(places - 0.5).clip(0, side).astype(np.intp)
