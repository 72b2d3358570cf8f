"""Moving the edges between a square's (n, n, kinds) shares onto the photo's own."""

import cv2
import numpy as np

from face_from_photo.core.arrays import Floats, Pixels

PRESENT = 0.2  # a kind whose share is nowhere this large is dropped
GUIDE_BOX, GUIDE_SLACK = (7, 7), 0.02**2
# Pixels: how far inside a kind its colour is read, how far that is carried, and how far its edge
# may move.
CORE, CARRIED, PLAY = 2, 3.0, 1.6
# Lab codes from a kind's colour: the usual, and what stands in where it has none nearby.
USUAL_GAP, UNKNOWN_GAP = 14.0, 22.0


def guided(shares: Floats, pixels: Pixels) -> Floats:
    """Each share as a local linear function of the colours (He et al. 2010), then sharpened."""

    def mean(maps: Floats) -> Floats:
        return cv2.blur(maps.reshape(*pixels.shape[:2], -1), GUIDE_BOX).reshape(maps.shape)

    guide, present = pixels / np.float32(255), np.flatnonzero(shares.max((0, 1)) > PRESENT)
    values, colour = np.ascontiguousarray(shares[..., present]), mean(guide)
    level, column, row = mean(values), guide[..., None], guide[:, :, None]
    spread = mean(column * row) - colour[..., None] * colour[:, :, None]
    together = mean(column * values[:, :, None]) - colour[..., None] * level[:, :, None]
    slopes = np.linalg.inv(spread + GUIDE_SLACK * np.eye(3, dtype=np.float32)) @ together
    offsets = level - (colour[:, :, None] @ slopes)[:, :, 0]
    result = np.zeros_like(shares)
    result[..., present] = ((row @ mean(slopes))[:, :, 0] + mean(offsets)).clip(0) ** 2
    return result / (result.sum(-1, keepdims=True) + 1e-9)


def by_colour(shares: Floats, pixels: Pixels) -> Floats:
    """Near an edge, a pixel goes to the kind whose colour it has.

    Without this the teachers' hair reaches a millimetre or two into the backdrop.
    """
    lab, result = cv2.cvtColor(pixels, cv2.COLOR_RGB2Lab).astype(np.float32), np.zeros_like(shares)
    kernel, likeliest = np.ones((2 * CORE + 1,) * 2, np.uint8), shares.argmax(-1)
    for kind in np.flatnonzero(shares.max((0, 1)) > PRESENT):
        share = np.ascontiguousarray(shares[..., kind])
        core = cv2.erode(np.float32(likeliest == kind), kernel)
        near = cv2.GaussianBlur(core, (0, 0), CARRIED)
        colour = cv2.GaussianBlur(lab * core[..., None], (0, 0), CARRIED) / (near[..., None] + 1e-9)
        gaps = np.where(near > 1e-3, np.einsum("ijc,ijc->ij", *[lab - colour] * 2), UNKNOWN_GAP**2)
        likeness = (1 + gaps / USUAL_GAP**2) ** -1.5
        # What is well inside a kind stays that, as a highlight in the hair does.
        likeness = np.maximum(likeness, core)
        result[..., kind] = (share + cv2.GaussianBlur(share, (0, 0), PLAY)) * likeness
    return result / (result.sum(-1, keepdims=True) + 1e-12)
