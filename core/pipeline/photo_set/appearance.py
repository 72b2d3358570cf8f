"""What is measured of a person in one photo, to compare with their other photos.

Every cue is the same for a photo and its mirror image, and is taken from the half of the face that
shows best. So a left view can be compared with a right one.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter

from ...arrays import Floats, Pixels
from ...geometry.alignment import smoothstep
from ...units import MM
from ...vision.crops.descriptors import gradients
from ...vision.masks import grown
from ...vision.sighting import Sighting
from .face_map import HEAD_SIDE, HEAD_SIZE, MAP_SIZE, HeadCut, UsualFace, map_head

BOTH_HALVES = 20.0  # degrees of yaw by which the far half of the face no longer counts
_LOG = np.log(np.arange(256, dtype=np.float32) / 255 + np.float32(0.05))

# Parts of half a face map, in pixels from its top and its midline. Gradients are taken in two
# squares, round the eye and round the mouth, at half the map's detail.
SQUARE, SQUARE_TOPS, SQUARE_CELLS, SURROUND = 88, (24, 112), 10, 3
GRID, GRID_CELLS = (slice(16, 200), slice(4, 76)), (6, 15)  # the part that a front and a side share
CHROMA = (1, 3, 3)  # colour differs far less than brightness does, and lamps change it less

# Heights in the head frame. The head ends above the clothes.
HEIGHTS = ((HEAD_SIZE / 2 - 0.5 - np.arange(HEAD_SIZE)) * HEAD_SIDE / HEAD_SIZE)[:, None]
HAIRLINE, BROWS, NECK = 105 * MM, 45 * MM, -80 * MM
CROWN = 20 * MM  # on a bald or cropped head, this much of the top stands for the hair
HAIR_BANDS = (
    (0.05, 0.3),
    (0.4, 0.8),
)  # quantiles of brightness: its depths, and short of its shine
PALETTE_BINS, PALETTE_RANGES = (12, 10, 10), ((-3, 0.1), (-0.1, 0.7), (-0.6, 0.2))
PALETTE_BLUR = 0.6  # bins

CLEAR_OF_HEAD = 8  # pixels of the head's cut
LEAST_BACKDROP = 0.05  # of the head's cut
UNCLIPPED = (12, 250)  # sRGB codes. A pure white or black backdrop says nothing of the light
LEAST_CHROMA = 0.03  # less is a black-and-white photo


@dataclass(frozen=True, eq=False)
class Setting:
    """What tells whether two photos are of one sitting."""

    frame: tuple[int, ...]  # the photo's height and width
    scale: float  # pixels per metre
    backdrop: Floats  # (3,) its `log_colours`


@dataclass(frozen=True, eq=False)
class Appearance:
    yaw: float  # degrees from the front, to either side
    cues: Mapping[str, Floats]  # flat
    setting: Setting | None  # None where the photo shows no backdrop or no colour


def describe(sighting: Sighting, usual: UsualFace) -> Appearance:
    head, face = map_head(sighting, usual)
    pixels = face.pixels
    halves = pixels[:, MAP_SIZE // 2 :], pixels[:, : MAP_SIZE // 2][:, ::-1]
    share = float(smoothstep(-BOTH_HALVES, BOTH_HALVES, head.yaw))
    left, right = map(_face_cues, halves)
    cues = {name: share * left[name] + (1 - share) * right[name] for name in left}
    setting = _setting(sighting, head)
    if setting:
        cues |= _head_cues(head)
    if sighting.face.activations is not None:
        cues["activations"] = sighting.face.activations
    flat = {name: cue.astype(np.float32).ravel() for name, cue in cues.items()}
    return Appearance(abs(head.yaw), flat, setting)


def log_colours(pixels: Pixels) -> Floats:
    """(..., 3) brightness, redness and blueness. As logarithms, so that light adds."""
    red, green, blue = np.moveaxis(_LOG[pixels], -1, 0)
    return np.stack([(red + green + blue) / 3, red - green, blue - green], -1)


def _face_cues(half: Pixels) -> dict[str, Floats]:
    squares = [
        cv2.resize(half[top : top + SQUARE, :SQUARE], None, None, 0.5, 0.5, cv2.INTER_AREA)
        for top in SQUARE_TOPS
    ]
    grid = cv2.resize(log_colours(half[GRID]), GRID_CELLS, interpolation=cv2.INTER_AREA)
    return {
        "gradients": gradients(np.array(squares), SQUARE_CELLS, SURROUND),
        "pattern": (grid - grid.mean((0, 1))) * CHROMA,
    }


def _head_cues(head: HeadCut) -> dict[str, Floats]:
    """Of the whole head, whose hair and light stay the same only within a sitting."""
    colours, inside = log_colours(head.pixels), head.inside
    top = float(HEIGHTS[inside.any(1)].max())
    crown = colours[inside & (min(HAIRLINE, top - CROWN) < HEIGHTS)]
    darkest = _band(colours[inside & (min(BROWS, top - CROWN) < HEIGHTS)], HAIR_BANDS[0])
    counts = np.histogramdd(colours[inside & (HEIGHTS > NECK)], PALETTE_BINS, PALETTE_RANGES)[0]
    return {
        "hair": np.r_[np.ravel([_band(crown, band) for band in HAIR_BANDS]), darkest, top],
        "palette": np.sqrt(gaussian_filter(counts / (counts.sum() + 1), PALETTE_BLUR)),
    }


def _band(colours: Floats, band: tuple[float, float]) -> Floats:
    """The mean of the (..., 3) colours that lie between two quantiles of brightness."""
    colours = colours.reshape(-1, 3)
    low, high = (int(share * len(colours)) for share in band)
    return colours[np.argsort(colours[:, 0])[low : high + 1]].mean(0)


def _setting(sighting: Sighting, head: HeadCut) -> Setting | None:
    above_shoulders = head.pictured & (HEIGHTS > NECK)
    backdrop = above_shoulders & ~grown(head.person > 0.5, CLEAR_OF_HEAD)
    if backdrop.mean() < LEAST_BACKDROP or not (head.inside & above_shoulders).any():
        return None
    colours = log_colours(head.pixels)
    is_clipped = not UNCLIPPED[0] < np.median(head.pixels[backdrop]) < UNCLIPPED[1]
    if is_clipped or np.median(abs(colours[head.inside, 1:])) < LEAST_CHROMA:
        return None
    frame, scale = sighting.photo.pixels.shape[:2], head.window.side / HEAD_SIDE
    return Setting(frame, scale, np.median(colours[backdrop], 0))
