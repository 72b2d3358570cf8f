"""Moving the rims onto the line that the photo's own pixels show near the parser's edge."""

import cv2
import numpy as np

from ...arrays import Floats
from ...ramp import Ramp
from .outline import Belief, Rims, derivatives, rims_of
from .view import FINEST, View

EDGES = np.arange(-9.0, 9.1, FINEST)  # outside the outline, where the rim's outer edge is tried
WIDTHS = np.array([1.0, 2.0, 3.0, 4.5, 6.0])  # of the bars that are tried
FLANK = 1.5  # the width of the strip on each side of a bar, which it must differ from
OFFSETS = np.arange(EDGES[0] - WIDTHS[-1] - FLANK - FINEST, EDGES[-1] + FLANK + 0.1, FINEST)
FOLD = 1.2  # CIE76 taken off for each mm of width, as folds of skin are wide and faint
FAINT = 4.0  # CIE76: beyond this, contrast counts by its logarithm
# The lashes and the lid's crease are bars too. They lie within this half width and height of the
# eye, and count for this little.
EYE, OFF_EYE, ON_EYE = np.array([17.0, 8.0]), Ramp(0.8, 1.2), 0.25
EVIDENCE = 0.9  # the log-odds that a unit of that strength at one point is worth
# A rim that is paler than the skin counts for this: less round a clear lens, as highlights and the
# gap under a brow are pale too, and more round a dark one, whose own edge is so strong.
PALE = (0.8, 1.25)
# The cross-entropy method: its rounds, the outlines that each tries and the best that it keeps.
ROUNDS, TRIED, KEPT = 6, 600, 40
PARSER_TRUST = 0.3  # neighbouring points of the parser's edge err together


def sharpened(belief: Belief, view: View, dark: bool) -> Rims:
    """One point of a rim is easily taken for a wrinkle, so whole outlines are tried."""
    rims = rims_of(belief.weights, view)
    edges = rims.across(EDGES)
    counted = view.in_sight(rims.seat, edges) * (
        ON_EYE + (1 - ON_EYE) * _off_eye(rims, view, edges)
    )
    darker, paler = _bar_contrasts(view.lab(rims.seat, rims.across(OFFSETS)), dark)
    rows = derivatives(rims, view).reshape(-1, len(belief.weights)) / FINEST
    precision = PARSER_TRUST * belief.precision + (1 - PARSER_TRUST) * np.eye(len(belief.weights))
    results = []
    for contrast, worth in ((darker, EVIDENCE), (paler, EVIDENCE * PALE[dark])):
        strength = (worth * counted * np.log1p(contrast / FAINT)).reshape(len(rows), -1)
        results.append(
            _search(strength.astype(np.float32), rows, Belief(belief.weights, precision))
        )
    return rims_of(max(results, key=lambda one: one[0])[1], view)


def _search(strength: Floats, rows: Floats, belief: Belief) -> tuple[float, Floats]:
    """The best score and its weights. `rows` take a change of weights to steps along EDGES."""
    random, count = np.random.default_rng(0), len(belief.weights)
    mean, covariance = np.zeros(count), np.linalg.inv(belief.precision)
    starts = np.arange(len(rows)) * len(EDGES)
    for left in range(ROUNDS)[::-1]:
        # The first rounds see a blurred rim, so that a near miss counts.
        soft = cv2.GaussianBlur(strength, (13, 1), 0.5 + 0.4 * left).ravel()
        changes = mean + random.standard_normal((TRIED, count)) @ np.linalg.cholesky(covariance).T
        changes[0] = mean
        steps = (changes @ rows.T + len(EDGES) / 2).astype(np.intp).clip(0, len(EDGES) - 1)
        scores = soft[starts + steps].sum(1) - (changes @ belief.precision * changes).sum(1) / 2
        best = changes[scores.argsort()[-KEPT:]]
        mean, covariance = best.mean(0), 0.75 * np.cov(best.T) + 0.25 * covariance
    return float(np.sort(scores)[-KEPT:].mean()), belief.weights + mean


def _off_eye(rims: Rims, view: View, points: Floats) -> Floats:
    """(2, ...) 0 where the eye shows behind these points, and 1 clear of it."""
    both = view.both(rims.seat, points)
    behind = both - view.towards * (both[..., 2:] + 3) / view.towards[2]
    return OFF_EYE(
        np.hypot((abs(behind[..., 0]) - view.wearer.eye) / EYE[0], (behind[..., 1] - 1) / EYE[1])
    )


def _bar_contrasts(lab: Floats, dark: bool) -> tuple[Floats, Floats]:
    """(..., OFFSETS, 3) colours -> (..., EDGES) how much a dark bar stands out, and a pale one.

    A bar differs from both its flanks, but a dark one round a dark lens only from the outer.
    """
    sums = np.cumsum(lab, -2)

    def mean(low: Floats, high: Floats) -> Floats:
        first, last = (np.round((one - OFFSETS[0]) / FINEST).astype(np.intp) for one in (low, high))
        return (sums.take(last, -2) - sums.take(first, -2)) / (last - first)[..., None].astype(
            np.float32
        )

    outer, inner = EDGES[:, None], EDGES[:, None] - WIDTHS
    bar = mean(inner, outer + 0 * inner)
    outward, inward = bar - mean(outer, outer + FLANK), bar - mean(inner - FLANK, inner)
    is_darker = outward[..., 0] < 0
    if dark:
        inward = np.where(is_darker[..., None], outward, inward)
    contrast = np.sqrt(np.einsum("...k,...k", outward, inward).clip(0))
    contrast = (contrast - FOLD * (WIDTHS - WIDTHS[0])).clip(0)
    if dark:
        return (contrast * is_darker)[..., 1], (contrast * ~is_darker).max(-1)
    return (contrast * is_darker).max(-1), (contrast * ~is_darker).max(-1)
