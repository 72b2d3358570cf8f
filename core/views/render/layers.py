"""Rasterising with alpha: the nearest solid surface, and a veil of all that is sheer before it.

How much the veil hides is exact, in any order of its surfaces, as their transparencies multiply.
Its colour is that of one of them, so a pixel is shaded at most twice, however deep the hair is.
"""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from ...arrays import Floats
from ...geometry.raster import Fragments, Scan, rasterise, scan
from .batch import Batch

DENSE = 0.5  # the alpha from which a surface stands for its pixel
# The same for its colour, which differs among a pixel's four fragments, so that cards blend.
DITHER = np.array([[0.125, 0.625], [0.875, 0.375]], np.float32)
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

    Without `clear`, opacities are ignored, so that a lens hides what is behind it, and nothing is
    dithered.
    """
    count = batch.solid_count
    solid = rasterise(points, batch.triangles[:count], size, batch.one_sided[:count])
    if count == len(batch.triangles):
        return unveiled(solid)
    sheer = scan(points, batch.triangles[count:], size, batch.one_sided[count:])
    sheer = replace(sheer, triangles=sheer.triangles + count)
    sheer = sheer[np.flatnonzero(sheer.nearness > solid.image(1 / solid.depth).take(sheer.pixels))]
    alpha = _alphas(batch, sheer, fragment_size, clear)
    seen = np.flatnonzero(alpha > FAINTEST)
    sheer, alpha = sheer[seen], alpha.take(seen)
    # Every dense surface outranks every faint one, whose ranks are far below any nearness.
    dense = _thresholds(size).take(sheer.pixels) if clear else DENSE
    veil = sheer.winners(sheer.nearness * (alpha >= dense) + alpha * np.float32(1e-12))
    through = np.ones(size[0] * size[1], np.float32)
    np.multiply.at(through, sheer.pixels, 1 - alpha)
    return Layers(solid, veil, 1 - through.take(veil.pixels))


@lru_cache(maxsize=4)
def _thresholds(size: tuple[int, int]) -> Floats:
    width, height = size
    return np.tile(DITHER, (height // 2 + 1, width // 2 + 1))[:height, :width].ravel()


def _alphas(batch: Batch, sheer: Scan, fragment_size: float, clear: bool) -> Floats:
    """At the scan's pixels, which come part after part."""
    parts = batch.triangle_parts.take(sheer.triangles)
    ends = np.searchsorted(sheer.owners, np.searchsorted(parts, np.arange(len(batch.parts) + 1)))
    u, v = sheer.interpolate(batch.corner_uv.take(sheer.triangles, axis=2))
    alpha = np.ones(len(u), np.float32)
    for number, part in enumerate(batch.parts):
        own = slice(ends[number], ends[number + 1])
        if number in batch.alphas:
            alpha[own] = batch.alphas[number].sample(u[own], v[own], fragment_size)
        if clear:
            alpha[own] *= part.material.opacity
    return alpha
