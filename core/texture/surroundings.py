"""The colours of the hair, the ears and the neck, which count wherever the mesh has them."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..arrays import Floats
from ..colour import LUMINANCE
from ..vision.head_window import PIXELS_PER_MM, SIZE
from ..vision.labels import Label
from ..vision.sighting import Sighting
from .logarithms import hue_of, to_log

STRIDE = 2  # every so many pixels of the head's window are read
SURE, MARGIN = 0.6, 2  # the parser's share, and the millimetres inside its edge
DULL = 0.25  # a quantile
LEAST_AREA = 100  # square millimetres


@dataclass(frozen=True, eq=False)
class Surroundings:
    """(3,) logarithms; None for what the photo does not show."""

    hair: Floats | None = None
    dull_hair: Floats | None = None  # where it does not shine
    ears: Floats | None = None  # their hue, over that of skin which is lit as brightly
    neck: Floats | None = None  # likewise


def surroundings_of(sighting: Sighting) -> Surroundings:
    regions, per_mm = sighting.regions, PIXELS_PER_MM / STRIDE
    picture = sighting.pyramid.cut(regions.window, SIZE // STRIDE)

    def pixels_of(label: Label) -> Floats | None:
        inside = (regions.of(label)[::STRIDE, ::STRIDE] > SURE).astype(np.uint8)
        inside = cv2.erode(inside, np.ones((3, 3), np.uint8), iterations=int(MARGIN * per_mm))
        return to_log(picture[inside > 0]) if inside.sum() > LEAST_AREA * per_mm**2 else None

    hair, ears, neck, skin = map(pixels_of, (Label.HAIR, Label.EARS, Label.NECK, Label.SKIN))
    return Surroundings(
        hair=None if hair is None else np.median(hair, axis=0),
        dull_hair=None if hair is None else np.quantile(hair, DULL, axis=0),
        ears=None if ears is None or skin is None else _hue_over(ears, skin),
        neck=None if neck is None or skin is None else _hue_over(neck, skin),
    )


def _hue_over(pixels: Floats, skin: Floats) -> Floats:
    """Skin is redder in the shade, so its pixels that are as bright are compared."""
    colour = np.median(pixels, axis=0)
    apart = abs((skin - colour) @ LUMINANCE)
    return hue_of(colour - np.median(skin[apart <= np.quantile(apart, 0.25)], axis=0))
