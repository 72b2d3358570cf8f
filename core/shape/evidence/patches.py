"""Finding the patches of one picture in another that is nearly aligned with it."""

from dataclasses import dataclass

import cv2
import numpy as np

from ...arrays import Floats, Ints

FINE, COARSE = 0.6, 2.0  # pixels: finer changes are noise, and coarser ones are light, not skin
CONTRAST_BLUR = 4  # pixels over which the contrast is evened out, so that faint skin counts too
PATCH = 6  # pixels between the patches that are matched
PATCH_BLUR = 1.4  # patches that are compared as one
SEARCH = (7, 4)  # pixels across and down; heads turn more than they nod
LEAST_VALID = 0.5  # of a patch must be seen in both pictures
LEAST_CORRELATION = 0.3  # of a match
CORRELATION_NOISE = 0.04  # a shift that correlates less by this is e times less likely
# A match's variance is the sum of three parts.
NOISE = 2.0  # pixels, for a clear match; large, as neighbouring patches overlap
FAR_DOUBT = 0.3  # times the square of the shift, as a far match is more often a false one
SPREAD_DOUBT = 8.0  # times the variance of the likely shifts


@dataclass(frozen=True, eq=False)
class Matches:
    rows: Ints  # (n,) the middle of each patch
    columns: Ints
    shifts: Floats  # (n, 2) pixels across and down to its place in the other picture
    whitening: Floats  # (n, 2, 2) takes a shift to units of its noise


def fine_detail(light: Floats, valid: Floats) -> Floats:
    """The contrast that skin keeps from photo to photo, with a spread of one, where `valid` is 1.

    `light` is the logarithm of the brightness, (size, size).
    """

    def blurred(image: Floats, blur: float) -> Floats:
        return cv2.GaussianBlur(image * valid, (0, 0), blur) / (
            cv2.GaussianBlur(valid, (0, 0), blur) + 1e-4
        )

    detail = blurred(light, FINE) - blurred(light, COARSE)
    return detail / np.sqrt(blurred(detail**2, CONTRAST_BLUR) + 1e-4)


def match_patches(one: Floats, other: Floats, valid: Floats) -> Matches:
    """The patches of `one` that are clearly found in `other`. All three are (size, size)."""
    one, other, size = one * valid, other * valid, len(valid)
    cells = size // PATCH

    def by_patch(values: Floats) -> Floats:
        means = cv2.resize(values, (cells, cells), interpolation=cv2.INTER_AREA)
        return cv2.GaussianBlur(means, (0, 0), PATCH_BLUR)

    across, down = SEARCH
    padded = np.pad(other, ((down, down), (across, across)))
    tried = np.mgrid[-down : down + 1, -across : across + 1][::-1].reshape(2, -1).T
    correlation = np.array(
        [by_patch(one * padded[down + y :, across + x :][:size, :size]) for x, y in tried]
    )
    correlation /= np.sqrt(by_patch(one * one) * by_patch(other * other)) + 1e-3
    middle = np.arange(cells) * PATCH + PATCH // 2
    row, column = np.nonzero(
        (by_patch(valid) > LEAST_VALID)
        & (valid[np.ix_(middle, middle)] > 0)
        & (correlation.max(0) > LEAST_CORRELATION)
    )
    # Taken as a likelihood, one clear peak gives a narrow spread; an edge gives one along itself.
    correlation = correlation[:, row, column]
    chance = np.exp((correlation - correlation.max(0)) / CORRELATION_NOISE)
    chance /= chance.sum(0)
    shifts = chance.T @ tried
    spread = np.einsum("sn,si,sj->nij", chance, tried, tried) - shifts[:, :, None] * shifts[:, None]
    own = (NOISE**2 + FAR_DOUBT * (shifts**2).sum(1))[:, None, None] * np.eye(2)
    whitening = np.linalg.inv(np.linalg.cholesky(SPREAD_DOUBT * spread + own))
    return Matches(middle[row], middle[column], shifts, whitening)
