"""The measurements by which photos are compared, of a face's map and of the whole head.

A front and a side share little skin, and a side's landmarks are only roughly placed. So beside the
cues that compare place with place, there are others that count colours over whole regions.
"""

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter

from ...arrays import Floats, Mask, Pixels
from ...units import MM
from ...vision.crops.descriptors import gradients
from ...vision.masks import filled, grown, hull
from .face_map import HEAD_SIDE, HEAD_SIZE, HeadCut, UsualFace

Ranges = tuple[tuple[float, float], ...]
_LOG = np.log(np.arange(256, dtype=np.float32) / 255 + np.float32(0.05))

# Parts of half a face map, in pixels from its top and its midline. Gradients are taken in two
# squares, round the eye and round the mouth, at half the map's detail.
SQUARE, SQUARE_TOPS, SQUARE_CELLS, SURROUND = 88, (24, 112), 10, 3
ACROSS = slice(4, 76)  # the part that a front and a side share
GRID, GRID_CELLS, TINT_CELLS = (slice(16, 200), ACROSS), (6, 15), (8, 20)
CHEEK = slice(84, 135), slice(15, 70)
FEATURES = ((10, 60), (55, 95), (90, 135), (130, 175), (170, 205))  # brow, eye, nose, mouth, chin
CHROMA = (1, 3, 3)  # colour differs far less than brightness does, and lamps change it less
# Differences of `log_colours` that count as plain. Larger ones count little more, so that teeth or
# a misplaced brow cannot outweigh the rest.
PLAIN = np.array([0.25, 0.0625, 0.0625])
TONE_BINS, TONE_RANGES = (8, 8, 8), ((-1.8, 0.5), (-0.25, 0.3), (-0.2, 0.2))  # from the cheek's

# Heights in the head frame. The head ends above the clothes.
HEAD_PIXEL = HEAD_SIDE / HEAD_SIZE
HEIGHTS = ((HEAD_SIZE / 2 - 0.5 - np.arange(HEAD_SIZE)) * HEAD_PIXEL)[:, None]
HAIRLINE, NECK = 90 * MM, -80 * MM
CROWN = 25 * MM  # on a bald or cropped head, this much of the top stands for the hair
HAIR_QUANTILES = (0.1, 0.3, 0.5, 0.7, 0.9)
ROUND_FACE = 45 * MM  # a front shows this much beyond the face, and nothing of a ponytail
PALETTE_BINS, PALETTE_RANGES = (12, 10, 10), ((-3, 0.1), (-0.1, 0.7), (-0.6, 0.2))
BIN_BLUR = 0.6
LEVELS, LEVEL_ROWS = 15, slice(40, 190)  # level bands of the head's cut, from the crown to the chin
LEAST_AREA = 50  # pixels; a band with fewer, at the very top, fades out
DARK, DARK_EDGE = -0.7, 0.2  # log brightness from the skin's at which hair begins, and how softly
HUE_STEP = 0.2  # as PLAIN, between hair and skin
# Roughness is what a blur of the first width takes from the brightness, averaged over the second.
STRAND, STRANDS, SMOOTHEST = 1.0, 2.0, 0.01


def log_colours(pixels: Pixels) -> Floats:
    """(..., 3) brightness, redness and blueness. As logarithms, so that light adds."""
    red, green, blue = np.moveaxis(_LOG[pixels], -1, 0)
    return np.stack([(red + green + blue) / 3, red - green, blue - green], -1)


def face_cues(half: Pixels) -> dict[str, Floats]:
    """Of one half of a face's map, with the midline at its left."""
    squares = [
        cv2.resize(half[top : top + SQUARE, :SQUARE], None, None, 0.5, 0.5, cv2.INTER_AREA)
        for top in SQUARE_TOPS
    ]
    colours = log_colours(half)
    grid, tints = (
        cv2.resize(colours[GRID], cells, interpolation=cv2.INTER_AREA)
        for cells in (GRID_CELLS, TINT_CELLS)
    )
    tones = colours[:, ACROSS] - np.median(colours[CHEEK], (0, 1))
    return {
        "gradients": gradients(np.array(squares), SQUARE_CELLS, SURROUND),
        "pattern": (grid - grid.mean((0, 1))) * CHROMA,
        "tints": np.tanh((tints - np.median(tints, (0, 1))) / PLAIN),
        "tones": np.array([_counted(tones[a:b], TONE_BINS, TONE_RANGES) for a, b in FEATURES]),
    }


def head_cues(head: HeadCut, usual: UsualFace) -> dict[str, Floats]:
    """Of the whole head, whose hair and light stay the same only within a sitting."""
    colours, inside = log_colours(head.pixels), head.inside
    roughness, face = _roughness(colours[..., 0], inside), _face_within(head, usual)
    top = float(HEIGHTS[inside.any(1)].max())
    crown = inside & (min(HAIRLINE, top - CROWN) < HEIGHTS)
    hair = np.quantile(colours[crown], HAIR_QUANTILES, axis=0).ravel()
    whole = inside & (HEIGHTS > NECK)
    front = whole & grown(face, ROUND_FACE / HEAD_PIXEL)
    return {
        "hair": np.r_[hair, np.quantile(roughness[crown], HAIR_QUANTILES), top],
        "palette": _counted(colours[whole], PALETTE_BINS, PALETTE_RANGES),
        "front palette": _counted(colours[front], PALETTE_BINS, PALETTE_RANGES),
        "levels": _levels(colours - np.median(colours[face], 0), roughness, inside),
    }


def _counted(colours: Floats, bins: tuple[int, ...], ranges: Ranges) -> Floats:
    """A histogram of (..., 3) colours. Its square root, so that rare colours count too."""
    counts = np.histogramdd(colours.reshape(-1, 3), bins, ranges)[0]
    return np.sqrt(gaussian_filter(counts / (counts.sum() + 1), BIN_BLUR))


def _face_within(head: HeadCut, usual: UsualFace) -> Mask:
    """Where the usual face would lie in the cut, at this turn."""
    (x, y, z), yaw = usual.landmarks.T, np.radians(head.yaw)
    places = np.column_stack([x * np.cos(yaw) - z * np.sin(yaw), -y]) / HEAD_PIXEL
    return filled(hull(places + HEAD_SIZE / 2 - 0.5), (HEAD_SIZE, HEAD_SIZE))


def _roughness(brightness: Floats, inside: Mask) -> Floats:
    """A logarithm, which is high on curls and stubble and low on bare skin."""
    detail = abs(brightness - cv2.GaussianBlur(brightness, (0, 0), STRAND))
    total, share = (
        cv2.GaussianBlur(one.astype(np.float32), (0, 0), STRANDS)
        for one in (detail * inside, inside)
    )
    return np.log1p(total / (share + 1e-3) / SMOOTHEST)


def _levels(from_skin: Floats, roughness: Floats, inside: Mask) -> Floats:
    """(LEVELS, 4) how dark, red, blue and rough the head is at each height, which a turn keeps."""
    dark = np.tanh((DARK - from_skin[..., 0]) / DARK_EDGE / 2) + 1
    traits = np.dstack([dark, np.tanh(from_skin[..., 1:] / HUE_STEP), roughness / 2])
    sums = (traits * inside[..., None])[LEVEL_ROWS].reshape(LEVELS, -1, 4).sum(1)
    areas = inside[LEVEL_ROWS].reshape(LEVELS, -1, 1).sum(1)
    return sums / (areas + LEAST_AREA)
