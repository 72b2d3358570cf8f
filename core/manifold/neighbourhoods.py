"""Neighbourhoods of a fixed size, and the adaptive ones of Zhang and Zhuang."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints


@dataclass(frozen=True)
class Fixed:
    """The `size` nearest samples."""

    size: int

    def select(self, point: Floats, samples: Floats) -> Ints:
        return nearest(point, samples, self.size)


@dataclass(frozen=True)
class Adaptive:
    """As many of the nearest samples as lie close to one flat patch of `dimensions`."""

    dimensions: int = 5  # the paper's d
    most: int = 40  # K; the paper's neighbourhoods reach 32
    flatness: float = 0.35  # eta: spread off the patch over spread along it
    spare: int = 2  # k0: d + 1 points are always flat, so fewer than d + 2 say nothing

    def select(self, point: Floats, samples: Floats) -> Ints:
        candidates = nearest(point, samples, self.most)
        ordered = samples[candidates]
        return candidates[self.expand(ordered, self.contract(ordered))]

    def contract(self, ordered: Floats) -> int:
        """How many of the (k, features) neighbours, nearest first, to keep.

        That is the most that are flat enough or, where no number is, the flattest.
        """
        ordered = ordered - ordered[0]
        gram = ordered @ ordered.T
        ratios = {}
        for size in range(len(ordered), self.dimensions + self.spare - 1, -1):
            inner = gram[:size, :size] - gram[:size, :size].mean(0)
            # The centred Gram matrix's eigenvalues are the squared singular values, ascending.
            energy = np.linalg.eigvalsh(inner - inner.mean(1, keepdims=True)).clip(0)
            along, off = energy[-self.dimensions :].sum(), energy[: -self.dimensions].sum()
            ratios[size] = np.sqrt(off / along) if along else 0.0
            if ratios[size] < self.flatness:
                return size
        return min(ratios, key=ratios.__getitem__, default=len(ordered))

    def expand(self, ordered: Floats, kept: int) -> Ints:
        """The first `kept` neighbours, and others that lie more along their patch than off it."""
        centred = ordered - ordered[:kept].mean(0)
        patch = np.linalg.svd(centred[:kept], full_matrices=False)[2][: self.dimensions]
        along = ((centred @ patch.T) ** 2).sum(1)
        off = (centred**2).sum(1) - along
        return np.flatnonzero((np.arange(len(ordered)) < kept) | (off <= along))


Neighbourhood = Fixed | Adaptive


def nearest(point: Floats, samples: Floats, count: int) -> Ints:
    """Indices of the `count` rows of `samples` that are closest to `point`, nearest first."""
    gaps = samples - point
    return np.argsort(np.einsum("ij,ij->i", gaps, gaps), kind="stable")[:count]
