"""Rasterising with alpha: the nearest solid surface, and a veil of all that is sheer before it.

How much the veil hides is exact, in any order of its surfaces, as their transparencies multiply.
Its colour is that of one of them, so a pixel is shaded at most twice, however deep the hair is.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...arrays import Floats, Ints
from ...geometry.raster import Fragments, Spans, rasterise, scan
from .batch import Batch

DENSE = 0.5  # the alpha from which a surface stands for its pixel
FAINTEST = 0.004  # one code of alpha; anything less is a hole
CLOSED = 0.98  # behind a veil that hides this much, nothing is shaded


@dataclass(frozen=True, eq=False)
class Layers:
    solid: Fragments
    veil: Fragments  # the nearest dense one of its surfaces, or else the densest
    cover: Floats  # (veil's fragments,) the share of the pixel that all of them hide

    @cached_property
    def front(self) -> Fragments:
        """Whichever of the two shows more at each pixel."""
        if not len(self.cover):
            return self.solid
        shown = self.solid[np.flatnonzero(self._over_solid < DENSE)]
        return shown.joined(self.veil[np.flatnonzero(self.cover >= DENSE)])

    def blend(self) -> tuple[Fragments, Floats, int]:
        """All that shows, each one's share of its pixel, and how many of the first are solid."""
        if not len(self.cover):
            return self.solid, np.ones(len(self.solid.pixels), np.float32), len(self.solid.pixels)
        shown = np.flatnonzero(self._over_solid < CLOSED)
        shares = 1 - self._over_solid.take(shown), np.where(self.cover < CLOSED, self.cover, 1)
        return self.solid[shown].joined(self.veil), np.concatenate(shares), len(shown)

    @cached_property
    def _over_solid(self) -> Floats:
        return self.veil.image(self.cover).take(self.solid.pixels)


def unveiled(solid: Fragments) -> Layers:
    return Layers(solid, solid[np.arange(0)], np.zeros(0, np.float32))


def rasterise_layers(
    batch: Batch, points: Floats, size: tuple[int, int], fragment_size: float, clear: bool = True
) -> Layers:
    """`points` are the batch's vertices in the picture, and `fragment_size` is in metres.

    Without `clear`, opacities are ignored, so that a lens hides what is behind it.
    """
    count = batch.solid_count
    solid = rasterise(points, batch.triangles[:count], size, batch.one_sided[:count])
    if count == len(batch.triangles):
        return unveiled(solid)
    spans = scan(points, batch.triangles[count:], size, batch.one_sided[count:])
    span, pixel, nearness = spans.expanded()
    before = np.flatnonzero(nearness > solid.image(1 / solid.depth).take(pixel))
    span, pixel, nearness = span.take(before), pixel.take(before), nearness.take(before)
    alpha = _alphas(batch, spans, span, pixel, nearness, fragment_size, clear)

    # Every dense surface outranks every faint one, whose ranks are far below any nearness.
    seen = np.flatnonzero(alpha > FAINTEST)
    span, pixel, nearness, alpha = (one.take(seen) for one in (span, pixel, nearness, alpha))
    veil = spans.winners(span, pixel, np.where(alpha >= DENSE, nearness, alpha * np.float32(1e-9)))
    through = np.bincount(pixel, np.log(np.maximum(1 - alpha, FAINTEST**2)))
    cover = 1 - np.exp(through.take(veil.pixels).astype(np.float32))
    veil = Fragments(size, veil.pixels, veil.triangles + count, veil.weights, veil.depth)
    return Layers(solid, veil, cover)


def _alphas(
    batch: Batch,
    spans: Spans,
    span: Ints,
    pixel: Ints,
    nearness: Floats,
    fragment_size: float,
    clear: bool,
) -> Floats:
    """At these pixels of the sheer triangles' spans, which come part after part."""
    triangles = spans.triangles + batch.solid_count
    ends = np.searchsorted(batch.triangle_parts.take(triangles), np.arange(len(batch.parts) + 1))
    ends = np.searchsorted(span, ends)
    # UV over depth is linear along a span, as the weights are.
    corners = batch.uv.T.take(batch.triangle_corners.take(triangles, axis=0).T, axis=1)
    start, slope = ((corners * one).sum(1) for one in (spans.start, spans.slope))
    alpha = np.ones(len(span), np.float32)
    for number, part in enumerate(batch.parts):
        own = slice(ends[number], ends[number + 1])
        if number in batch.alphas:
            step = (pixel[own] - spans.first.take(span[own])).astype(np.float32)
            over_depth = start.take(span[own], axis=1) + slope.take(span[own], axis=1) * step
            u, v = over_depth / nearness[own]
            alpha[own] = batch.alphas[number].sample(u, v, fragment_size)
        if clear:
            alpha[own] *= part.material.opacity
    return alpha
