"""What a photo shows of its exposure and its light's colour: things that are often white or grey.

Skin and hair are no part of it, so that nobody's own tone can pass for a wrong exposure.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from ..arrays import Floats, Mask, Pixels
from ..colour import LUMINANCE
from ..vision import landmarks as lm
from ..vision.head_window import PIXELS_PER_MM, SIZE, SQUARE
from ..vision.labels import Label
from ..vision.masks import filled
from ..vision.sighting import Sighting

EYES, TEETH, CLOTHES, BACKDROP = range(4)  # the witnesses
MEASURES = 5  # colours that are read from each
SURE = 0.6  # of a label
FEWEST_PIXELS = 8
# The brightest shares of the eyes and teeth that are read. Lids, lips and gaps darken the rest.
BRIGHTEST = (0.6, 0.3, 0.15, 0.05)
IRIS_MARGIN = 1.1  # of its radius
SCENE_STEP = 2  # clothes and backdrop are read at every second pixel
SCENE_MARGIN = 6  # mm from their outlines, where skin or hair may be mixed in
RANGE = (0.5, 0.9, 0.997)  # quantiles of each channel
WHITEST = 0.05  # the share of a scene that stands for its white


@dataclass(frozen=True, eq=False)
class Evidence:
    """Of one photo, or with a first axis for many. A cast multiplies all its colours alike."""

    colours: Floats  # (witnesses, MEASURES, 3) sRGB codes; zero for a witness that is absent
    areas: Floats  # (witnesses,) square millimetres
    sharpness: Floats  # () the photo's pixels per millimetre. Blurred eyes are less white


def gather_evidence(sighting: Sighting, cut: Pixels) -> Evidence:
    """`cut` is the photo in the window of the sighting's regions."""
    regions = sighting.regions
    between_lids, irises = _eye_masks(regions.window.to_window(sighting.face.points[:, :2]) * SIZE)
    between_lids &= regions.of(Label.EYES, Label.LENS) > SURE
    sclera, teeth = cut[between_lids & ~irises], cut[regions.of(Label.TEETH) > SURE]
    coarse = np.s_[::SCENE_STEP, ::SCENE_STEP]
    clothes = _inside(regions.of(Label.CLOTHES, Label.HEADWEAR)[coarse])
    backdrop = _inside(regions.of(Label.BACKGROUND)[coarse])
    scene = cut[coarse].astype(np.float32)
    edges = cv2.morphologyEx(scene, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    colours = [
        _whites(sclera, cut[between_lids]),
        _whites(teeth, teeth),
        _scene(scene[clothes], edges[clothes]),
        _scene(scene[backdrop], edges[backdrop]),
    ]
    counts = np.array([len(sclera), len(teeth), clothes.sum(), backdrop.sum()])
    counts *= (counts >= FEWEST_PIXELS) * [1, 1, SCENE_STEP**2, SCENE_STEP**2]
    sharpness = np.array(regions.window.side / SIZE * PIXELS_PER_MM)
    return Evidence(np.array(colours), counts / PIXELS_PER_MM**2, sharpness)


def _eye_masks(points: Floats) -> tuple[Mask, Mask]:
    """What is between the lids, and the irises' whole discs."""
    openings, irises = np.zeros(SQUARE, bool), np.zeros(SQUARE, np.uint8)
    for side in lm.SIDES:
        openings |= filled(points[side[lm.RIGHT_EYE]] - 0.5, SQUARE)
        centre, *rim = points[side[lm.RIGHT_IRIS]]
        radius = IRIS_MARGIN * np.linalg.norm(rim - centre, axis=1).mean()
        cv2.circle(irises, (int(centre[0]), int(centre[1])), round(radius), (1,), -1)
    return openings, irises > 0


def _inside(region: Floats) -> Mask:
    side = 2 * round(SCENE_MARGIN * PIXELS_PER_MM / SCENE_STEP) + 1
    return cv2.erode(region, np.ones((side, side), np.uint8)) > SURE


def _whites(pixels: Pixels, wet: Pixels) -> Floats:
    """The means of ever fewer bright (n, 3) pixels, and the glint among the `wet` ones."""
    if len(pixels) < FEWEST_PIXELS:
        return np.zeros((MEASURES, 3))
    ordered = pixels[np.argsort(-(pixels @ LUMINANCE))]
    means = [ordered[: 1 + int(share * len(pixels))].mean(0) for share in BRIGHTEST]
    return np.array([*means, wet[np.argmax(wet @ LUMINANCE)]])


def _scene(pixels: Floats, edges: Floats) -> Floats:
    """The range of (n, 3) pixels, their white, and the colour of their edges.

    Edges are grey on average, even where surfaces are not.
    """
    if len(pixels) < FEWEST_PIXELS:
        return np.zeros((MEASURES, 3))
    ranges = np.quantile(pixels, RANGE, axis=0)
    # Measured against each channel's own top, the same pixels are the whitest under any cast.
    whiteness = (pixels / (ranges[-1] + 1)).min(1)
    white = pixels[whiteness >= np.quantile(whiteness, 1 - WHITEST)].mean(0)
    return np.array([*ranges, white, np.sqrt((edges * edges).mean(0))])
