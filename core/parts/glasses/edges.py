"""The rim on the photo's own pixels: exactly where it runs, how wide it is and of what colour."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints, Mask
from ...colour import to_linear
from .outline import Rims, moved
from .styles import DIRECTIONS, RAYS
from .view import FINEST, View

OFFSETS = np.arange(-16.0, 8.0, FINEST)  # of the samples across the rim, from its outer edge
WIDTHS = np.array([1.0, 1.5, 2.0, 3.0, 4.0, 5.5, 7.0])  # of the bars that are tried
FLANK = 1.5  # the width of the strip on each side of a bar, which it must differ from
EDGES = np.arange(-5.0, 4.1, FINEST)  # where the bar's outer edge is tried
# In the search along the rim, contrast counts from 0 to 1. A step of 1 mm from one ray to the next
# costs this much of it, and so does the square of each mm from the parser's edge.
STEP_COST, STRAYING_COST = 0.25, 0.012
EDGE_NOISE, PASSES = 0.8, 2
FAINT = 8.0  # CIE76: a bar of this contrast counts half
UPPER, LOWER = DIRECTIONS[:, 1] > 0.45, DIRECTIONS[:, 1] < -0.3
BLUR = 1.3  # pixels that a photo adds to the width of a thin line
WIRE = 1.1  # the width of the thinnest rim
# There is only the lens's edge where the rim is fainter than this, or than this share of the top's.
RIMLESS, HALF_RIM = 4.0, 0.25
MOST_UNMIXED = 1.8  # times the contrast that a blurred wire shows


@dataclass(frozen=True, eq=False)
class Bars:
    """The widths of the rim above and below the lens, 0 where it has none, and its colour."""

    upper: float
    lower: float
    colour: Floats  # (3,) linear


def sharpened(rims: Rims, view: View, dark: bool) -> Rims:
    """The rims moved onto the line that the photo shows near them."""
    for _ in range(PASSES):
        contrast = bar_contrasts(view.lab(rims.seat, rims.across(OFFSETS)), dark).max(-1)
        seen = view.in_sight(rims.seat, rims.across(np.zeros(1)))
        strength = seen * contrast / (contrast + FAINT)
        path = _best_loop(strength - STRAYING_COST * EDGES**2)
        weights = np.take_along_axis(strength, path[..., None], -1)[..., 0]
        rims = moved(rims, view, EDGES[path], weights**2 + 0.05 * seen[..., 0], EDGE_NOISE)
    return rims


def bars_of(rims: Rims, view: View) -> Bars:
    points = rims.across(OFFSETS)
    near = abs(EDGES) <= 2 * FINEST
    contrasts = bar_contrasts(view.lab(rims.seat, points), False)[:, :, near]
    seen = view.in_sight(rims.seat, rims.across(np.zeros(1)))[..., 0] > 0.5
    (upper, above), (lower, below) = (_width(contrasts, seen, arc) for arc in (UPPER, LOWER))

    # The colour is that of the bars with most contrast, before the blur mixed skin into them.
    apparent = np.where(DIRECTIONS[:, 1] > 0, upper, lower)
    fitting = contrasts[:, np.arange(RAYS), :, WIDTHS.searchsorted(apparent)].swapaxes(0, 1)
    strength = fitting.max(-1) * np.where(seen, 1, 1e-3)
    middles = EDGES[near][fitting.argmax(-1)] - apparent / 2
    across = middles[..., None] + np.outer(apparent / 2 + FLANK, [0, -1, 1])
    index = np.round((across - OFFSETS[0]) / FINEST).astype(np.intp)
    colours = np.take_along_axis(view.colours(rims.seat, points), index[..., None], 2)
    bar, inside, outside = np.median(to_linear(colours)[strength >= np.median(strength)], 0)
    true_upper, true_lower = (_unblurred(one, view) for one in (upper, lower))
    unmixing = min(MOST_UNMIXED, (upper + lower) / (true_upper + true_lower))
    colour = (bar * (2 * bar / (inside + outside + 1e-4)) ** (unmixing - 1)).clip(0.004, 0.9)
    has_lower = below > max(RIMLESS, HALF_RIM * above)
    return Bars(true_upper * (has_lower or above > RIMLESS), true_lower * has_lower, colour)


def bar_contrasts(lab: Floats, dark: bool) -> Floats:
    """(..., OFFSETS, 3) colours -> (..., EDGES, WIDTHS) how much a bar differs from both flanks.

    Round a dark lens it need differ only from the outer one.
    """
    sums = np.cumsum(lab, -2)

    def mean(low: Floats, high: Floats) -> Floats:
        first, last = (np.round((one - OFFSETS[0]) / FINEST).astype(np.intp) for one in (low, high))
        return (sums[..., last, :] - sums[..., first, :]) / (last - first)[..., None]

    outer, inner = np.broadcast_arrays(EDGES[:, None], EDGES[:, None] - WIDTHS)
    bar = mean(inner, outer)
    outward = bar - mean(outer, outer + FLANK)
    inward = outward if dark else bar - mean(inner - FLANK, inner)
    return np.sqrt(np.einsum("...k,...k", outward, inward).clip(0))


def _best_loop(scores: Floats) -> Ints:
    """(2, RAYS) the edges with the best sum of (2, RAYS, EDGES) scores, by Viterbi's algorithm.

    The search goes round twice, and the middle lap is kept, so that its ends meet.
    """
    order = np.arange(-RAYS // 2, RAYS + RAYS // 2) % RAYS
    costs = STEP_COST * (EDGES[:, None] - EDGES) ** 2
    total, origins = np.zeros(scores[:, 0].shape), []
    for ray in order:
        arriving = total[:, None] - costs
        origins.append(arriving.argmax(-1))
        total = arriving.max(-1) + scores[:, ray]
    path = [total.argmax(-1)]
    for origin in origins[:0:-1]:
        path.append(origin[[0, 1], path[-1]])
    return np.array(path[::-1])[RAYS // 2 :][:RAYS].T


def _width(contrasts: Floats, seen: Mask, arc: Mask) -> tuple[float, float]:
    """The width that shows best along an arc, and its contrast."""
    chosen = seen & arc if (seen & arc).any() else seen | True
    typical = np.median(contrasts.max(2)[chosen], 0)
    return float(WIDTHS[typical.argmax()]), float(typical.max())


def _unblurred(width: float, view: View) -> float:
    return float(np.sqrt(max(WIRE**2, width**2 - (BLUR * view.pixel) ** 2)))
