"""Drawing, growing and filling masks over a picture."""

import cv2
import numpy as np

from ..arrays import Floats, Mask

FRACTION_BITS = 4  # OpenCV draws from integers, of which this many bits are parts of a pixel


def hull(points: Floats) -> Floats:
    """The (m, 2) convex outline around (n, 2) points."""
    return np.asarray(cv2.convexHull(points.astype(np.float32)), float).reshape(-1, 2)


def filled(outline: Floats, size: tuple[int, int]) -> Mask:
    """The pixels inside an (n, 2) outline of pixel indices, on a canvas (width, height) large."""
    canvas = np.zeros(size[::-1], np.uint8)
    corners = np.round(outline * 2**FRACTION_BITS).astype(np.int32)
    return cv2.fillPoly(canvas, [corners], (1,), shift=FRACTION_BITS) > 0


def grown(mask: Mask, by: float) -> Mask:
    """Larger by this many pixels, or smaller where that is negative."""
    if by < 0:
        return ~grown(~mask, -by)
    return cv2.distanceTransform((~mask).astype(np.uint8), cv2.DIST_L2, 3) <= by


def spread(values: Floats, weights: Floats | Mask) -> Floats:
    """A (height, width, 3) picture, with what has no weight filled in from ever wider around."""
    weights = weights.astype(np.float32)
    if min(weights.shape) < 2:
        return np.broadcast_to(
            (values * weights[..., None]).sum((0, 1)) / (weights.sum() + 1e-9), values.shape
        )
    fine = cv2.merge([weights] * 3)
    share = cv2.pyrDown(weights)
    # One of the four pixels that make a coarser one is enough to give it its full weight.
    coarse = spread(
        cv2.pyrDown(values * fine) / cv2.merge([share + 1e-9] * 3), np.minimum(4 * share, 1)
    )
    around = cv2.pyrUp(np.ascontiguousarray(coarse, np.float32), dstsize=weights.shape[::-1])
    return around + (values - around) * fine
