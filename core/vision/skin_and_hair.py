"""Telling skin from hair, by how common a pixel's appearance is on the cheeks and on the crown.

Appearance is counted in a histogram over lightness, green to red, blue to yellow, and roughness.
Colours are OpenCV's 8-bit Lab, and lengths are pixels of the head's window.
"""

import math

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter

from ..arrays import Floats, Ints, Mask
from . import landmarks as lm
from .head_window import PIXELS_PER_MM, SIZE, SQUARE
from .masks import filled, grown, hull
from .matte import NEUTRAL

BINS = (16, 24, 24, 5)
CELLS = math.prod(BINS)
BIN_BLUR = (0.9, 0.9, 1.0, 0.8)  # bins, so that a colour near a counted one counts too
GREY_BIN = 12  # the middle of either axis of colour
# Skin's colours crowd near grey, so those axes are linear up to this chroma and logarithmic beyond.
LINEAR_CHROMA, CHROMA_BINS = 16, 7  # and have this many bins for each unit of that scale
# Roughness is what a blur of the first width takes from the lightness, averaged over the second.
STRAND_WIDTH, ROUGHNESS_BLUR = 1.2, 2.5
ROUGHNESS_GAIN, ROUGHNESS_BINS = 0.8, 1.5  # it has this many bins for each doubling
ROWS = np.arange(SIZE)[:, None]

# Each seed is also counted as it would be under these amounts of light. Without colour, darkness is
# all that tells hair from skin, so less of it passes for shadow.
SKIN_SHADES, GREY_SKIN_SHADES = (0.6, 0.75, 0.88, 1, 1, 1.1), (0.9, 1, 1.1)
HAIR_SHADES = (0.6, 0.8, 1, 1)
# The density of what is neither: over that of an even histogram, or in a black-and-white photo over
# that of the usual cheek.
UNKNOWN, GREY_UNKNOWN = 1.5, 0.015
RESULT_BLUR = 1.2 * PIXELS_PER_MM  # single pixels are too noisy to judge

OFF_LIPS_AND_EYES = 3 * PIXELS_PER_MM  # the cheeks keep this far from them, and from the brows
ABOVE_BROWS = 8 * PIXELS_PER_MM  # and reach this far up, where there is seldom a fringe
ABOVE_EYES = 12 * PIXELS_PER_MM  # hair is sought from here upwards
CROWN = 35 * PIXELS_PER_MM  # above the forehead's landmark
NOT_SKIN = 12  # times the unknown's density: what is rarer than this on the cheeks may be hair
DARK_HAIR = 0.7  # of the cheeks' lightness, in a black-and-white photo
ROUGH_HAIR = 0.7  # the quantile of the cheeks' roughness that fair hair exceeds in such a photo
# Shares of the top of the head. With fewer seeds it is bald; with the last, its crown is all hair.
LEAST_HAIR, LEAST_GREY_HAIR, MOSTLY_HAIR = 0.2, 0.1, 0.45


def skin_and_hair(
    lab: Floats, points: Floats, face: Mask, around: Mask, coloured: bool
) -> tuple[Floats, Floats, Mask]:
    """How far each pixel is like the cheeks, and like what is on top of the head and is not skin.

    Also gives the pixels that were taken for that hair. All three are (SIZE, SIZE). `points` are
    the (478, 2) landmarks in the cut `lab`, and `around` is the person near the `face`.
    """
    cheeks = _cheeks(points, face)
    if not cheeks.any():
        return np.zeros(SQUARE, np.float32), np.zeros(SQUARE, np.float32), cheeks
    bins = _bins(lab)
    skin = _density(bins, cheeks, SKIN_SHADES if coloured else GREY_SKIN_SHADES)
    top = around & (points[lm.EYE_CORNERS, 1].mean() - ABOVE_EYES > ROWS)
    if coloured:
        unknown, least = UNKNOWN / CELLS, LEAST_HAIR
        seeds = top & (skin < NOT_SKIN * unknown)
    else:
        unknown, least = GREY_UNKNOWN * float(np.median(skin[cheeks])), LEAST_GREY_HAIR
        seeds = _grey_hair(lab[..., 0], bins[..., 3], cheeks, top)
    hair = np.zeros_like(skin)
    if seeds.sum() > least * top.sum() > 0:
        if seeds.sum() > MOSTLY_HAIR * top.sum():  # fair hair shares colours with skin
            seeds |= top & (points[lm.FOREHEAD, 1] - CROWN > ROWS)
        hair = _density(bins, seeds, HAIR_SHADES)
    total = skin + hair + 2 * unknown
    skin, hair = (cv2.GaussianBlur(one / total, (0, 0), RESULT_BLUR) for one in (skin, hair))
    return skin, hair, seeds


def _cheeks(points: Floats, face: Mask) -> Mask:
    """The bare skin between the brows and the mouth, where there is neither fringe nor beard."""
    not_skin = filled(points[lm.OUTER_LIPS], SQUARE)
    for side in lm.SIDES:
        not_skin |= filled(hull(points[side[np.r_[lm.RIGHT_EYE, lm.RIGHT_BROW]]]), SQUARE)
    highest, lowest = points[lm.BETWEEN_BROWS, 1] - ABOVE_BROWS, points[lm.UNDER_NOSE, 1]
    return face & ~grown(not_skin, OFF_LIPS_AND_EYES) & (highest < ROWS) & (lowest > ROWS)


def _grey_hair(lightness: Floats, roughness: Floats, cheeks: Mask, top: Mask) -> Mask:
    """What is dark on `top` of the head in a black-and-white photo, or else what is rough."""
    dark = top & (lightness < DARK_HAIR * np.median(lightness[cheeks]))
    if dark.sum() > LEAST_GREY_HAIR * top.sum():
        return dark
    return top & (roughness > np.quantile(roughness[cheeks], ROUGH_HAIR))


def _bins(lab: Floats) -> Floats:
    """(SIZE, SIZE, 4) each pixel's place in the histogram."""
    lightness = lab[..., 0]
    strands = abs(lightness - cv2.GaussianBlur(lightness, (0, 0), STRAND_WIDTH))
    roughness = cv2.GaussianBlur(strands, (0, 0), ROUGHNESS_BLUR)
    smooth = cv2.blur(lab, (3, 3)) - np.array([0, NEUTRAL, NEUTRAL], np.float32)
    return np.dstack(
        [
            smooth[..., 0] * (BINS[0] / 256),
            GREY_BIN + CHROMA_BINS * np.arcsinh(smooth[..., 1:] / LINEAR_CHROMA),
            ROUGHNESS_BINS * np.log2(1 + roughness * ROUGHNESS_GAIN),
        ]
    )


def _density(bins: Floats, seeds: Mask, shades: tuple[float, ...]) -> Floats:
    """(SIZE, SIZE) how common each pixel's appearance is among the seeds, in all these shades."""

    def cell(places: Floats) -> Ints:
        indices = tuple(np.moveaxis(places.astype(np.intp), -1, 0))
        return np.ravel_multi_index(indices, BINS, mode="clip")

    black = np.array([0, GREY_BIN, GREY_BIN, 0])
    # In shadow, colour fades more slowly than lightness does.
    shaded = np.vstack(
        [black + (bins[seeds] - black) * [shade, shade**0.5, shade**0.5, 1] for shade in shades]
    )
    table = np.bincount(cell(shaded), minlength=CELLS).reshape(BINS) / len(shaded)
    table = gaussian_filter(table.astype(np.float32), BIN_BLUR, mode="nearest", truncate=3)
    return table.ravel()[cell(bins)]
