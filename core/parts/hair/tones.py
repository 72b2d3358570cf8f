"""The hair's usual colour, and what follows from it for its material."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ...arrays import Floats, Pixels
from ...colour import LUMINANCE, decode_srgb, to_linear, to_srgb
from ...ramp import Ramp
from ...vision.labels import Label
from ...vision.sighting import Sighting
from .picture import Picture

DARK_BROWN = np.array([48.0, 36.0, 30.0])  # for a head that shows neither hair nor brows
BROW_HAIRS = 0.1  # the quantile of a brow's pixels that shows its hairs
DARKEST = 14  # sRGB code; no hair is blacker, whatever the exposure
# A photo shows hair in its own shade, which a renderer adds again. This gain takes it out, and is
# halved above the light of KNEE, so that white hair keeps its strands.
UNSHADED, KNEE = 1.25, 0.6
# A sheet mirrors the sky all over, where real strands shade each other. With keratin's own 0.046,
# black hair would turn grey, so the reflectance goes with the root of the hair's luminance.
REFLECTANCE, LEAST_REFLECTANCE = 0.05, 0.009
# By the hair's code, how far its locks differ. In light hair, scattered light evens them out.
CONTRAST = (25, 100, 220), (0.24, 0.13, 0.05)
DEEP = Ramp(0.004, 0.018)  # metres of thickness
STRIDE, SURE = 3, 0.6  # a class's colour is read at every so many pixels with this share of it


@dataclass(frozen=True, eq=False)
class Tones:
    hair: Floats  # (3,) sRGB codes
    skin: Floats
    depth: float  # from 0 for a crop to 1 for hair that is thick enough to shade itself

    @property
    def reflectance(self) -> float:
        luminance = decode_srgb(self.hair / 255) @ LUMINANCE
        return max(REFLECTANCE * float(luminance) ** 0.5, LEAST_REFLECTANCE)

    @property
    def contrast(self) -> float:
        """The deviation of the locks' codes, as a share of them."""
        return float(np.interp(self.hair @ LUMINANCE, *CONTRAST)) * (1 + self.depth) / 2

    def albedo(self, colours: Pixels) -> Pixels:
        """A photo's colours without the hair's own shade and sheen."""
        light = to_linear(np.arange(256, dtype=np.uint8)) * (1 + (UNSHADED - 1) * self.depth)
        light -= np.minimum(self.reflectance, light) / 2 + (light - KNEE).clip(0) / 2
        return np.asarray(cv2.LUT(colours, to_srgb(light).clip(DARKEST)), np.uint8)


def tones_of(pictures: Sequence[Picture], sighting: Sighting, thickness: float) -> Tones:
    """Hair that no picture shows is as dark as the brows."""
    sure = [one.broad[one.trust > one.trust.max() / 2] for one in pictures]
    hair = np.median(np.vstack(sure), axis=0) if sure else _like_brows(sighting)
    skin = colour_of(sighting, Label.SKIN)
    return Tones(hair, hair if skin is None else skin, float(DEEP(thickness)))


def _like_brows(sighting: Sighting) -> Floats:
    """Their hue is mostly that of the skin between their hairs, so only their brightness counts."""
    brows = colour_of(sighting, Label.BROWS, BROW_HAIRS)
    return (
        DARK_BROWN if brows is None else DARK_BROWN * (brows @ LUMINANCE) / (DARK_BROWN @ LUMINANCE)
    )


def colour_of(sighting: Sighting, label: Label, quantile: float = 0.5) -> Floats | None:
    """(3,) the usual sRGB codes of one class of pixels, if there are any."""
    where = sighting.regions.of(label)[STRIDE // 2 :: STRIDE, STRIDE // 2 :: STRIDE] > SURE
    pixels = sighting.pyramid.cut(sighting.regions.window, len(where))
    return np.quantile(pixels[where], quantile, axis=0) if where.any() else None
