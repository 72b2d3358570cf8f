"""A scanline rasteriser with a depth buffer, vectorised over all triangles at once."""

from dataclasses import dataclass
from typing import cast

import numpy as np

from ..arrays import Floats, Ints, Values
from .mesh import counted


@dataclass(frozen=True, eq=False)
class Fragments:
    """The nearest surface at the centre of each covered pixel."""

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


def rasterise(
    points: Floats, triangles: Ints, size: tuple[int, int], cull: bool = True
) -> Fragments:
    """Draw triangles over (n, 3) points of pixel x, pixel y and depth, as `Camera.project` gives.

    Triangles that reach behind the camera are left out, and with `cull` those that face away.
    """
    width, height = size
    x, y, z = (points[:, k].take(triangles.T) for k in range(3))
    area = (x[1] - x[0]) * (y[2] - y[0]) - (x[2] - x[0]) * (y[1] - y[0])
    top = np.ceil(y.min(0) - 0.5).clip(0, height).astype(np.intp)
    rows = np.ceil(y.max(0) - 0.5).clip(0, height).astype(np.intp) - top
    # With y down, a triangle that faces the camera has a negative area.
    drawn = np.flatnonzero(((-area if cull else abs(area)) > 1e-12) & (rows > 0) & (z.min(0) > 0))
    x, y, z, area = x[:, drawn], y[:, drawn], z[:, drawn], area[drawn]

    # Each corner's barycentric weight over its depth is linear: across * x + down * y + offset.
    after, before, scale = [1, 2, 0], [2, 0, 1], 1 / (area * z)
    across = (y[after] - y[before]) * scale
    down = (x[before] - x[after]) * scale
    offset = (x[after] * y[before] - x[before] * y[after]) * scale

    owner = np.repeat(np.arange(len(drawn)), rows[drawn])
    row = top[drawn][owner] + counted(rows[drawn])
    slope = across.take(owner, axis=1)
    start = down.take(owner, axis=1) * (row + 0.5) + offset.take(owner, axis=1) + slope * 0.5
    with np.errstate(divide="ignore", invalid="ignore"):
        crossing = -start / slope
    # The slack closes cracks where a pixel's centre lies exactly on a shared edge.
    left = np.ceil(np.where(slope > 0, crossing, 0).max(0) - 1e-6).clip(0, width).astype(np.intp)
    right = np.floor(np.where(slope < 0, crossing, width).min(0) + 1e-6).clip(-1, width - 1)
    lengths = (right.astype(np.intp) - left + 1).clip(0)

    span = np.repeat(np.arange(len(row)), lengths)
    column = left[span] + counted(lengths)
    pixel = (row * width)[span] + column
    nearness = start.sum(0)[span] + slope.sum(0)[span] * column

    # Positive floats order as their bits do, so one maximum finds both the depth and its owner.
    keys = nearness.astype(np.float32).view(np.int32).astype(np.int64) << 32 | span
    buffer = np.zeros(width * height, np.int64)
    np.maximum.at(buffer, pixel, keys)
    covered = np.flatnonzero(buffer)
    span = buffer[covered] & 0xFFFFFFFF
    weights = start.take(span, axis=1) + slope.take(span, axis=1) * (covered - (row * width)[span])
    depth = 1 / weights.sum(0)
    weights = np.ascontiguousarray((weights * depth).T, np.float32)
    return Fragments(size, covered, drawn[owner[span]], weights, depth.astype(np.float32))
