"""Drawing, growing and filling masks over a picture."""

import cv2
import numpy as np

from ..arrays import Floats, Mask


def hull(points: Floats) -> Floats:
    return np.asarray(cv2.convexHull(points.astype(np.float32)), float).reshape(-1, 2)


def filled(outline: Floats, size: tuple[int, int]) -> Mask:
    """The pixels inside an outline that is given in pixel indices."""
    canvas = np.zeros(size[::-1], np.uint8)
    return cv2.fillPoly(canvas, [np.round(outline * 16).astype(np.int32)], (1,), shift=4) > 0


def grown(mask: Mask, by: float) -> Mask:
    """Larger by this many pixels, or smaller."""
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
    coarse = spread(
        cv2.pyrDown(values * fine) / cv2.merge([share + 1e-9] * 3), np.minimum(4 * share, 1)
    )
    around = cv2.pyrUp(np.ascontiguousarray(coarse, np.float32), dstsize=weights.shape[::-1])
    return around + (values - around) * fine
