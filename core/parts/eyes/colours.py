"""The size and colour of the person's irises, and the colour of their sclera, from a photo."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ...arrays import Floats, Ints
from ...colour import LUMINANCE
from ...library.zones import EYE_PLANE
from ...ramp import Ramp
from ...shape.shape import Shape
from ...vision import landmarks as lm
from ...vision.masks import filled
from ...vision.sighting import Sighting
from ...vision.windows import Window

IRIS_RADII = (0.0053, 0.0066)  # metres: nearly everybody's is in this range
CUT, CUT_RADII = 96, 6  # a side of each eye's picture, in pixels and in iris radii
# Where colours are read, in iris radii from the pupil. They keep clear of the pupil and the rim.
INNER_IRIS, OUTER_IRIS, SCLERA_RING = (0.42, 0.62), (0.62, 0.85), (1.15, np.inf)

FEWEST_IRIS_PIXELS, FEWEST_SCLERA_PIXELS = 25, 40  # in one eye, and in both
# sRGB codes, for eyes that are shut or too small to read
BROWN, SCLERA = np.array([74.0, 50.0, 36.0]), np.array([205.0, 194.0, 186.0])
SKIN_EXPONENT = 0.4  # that sclera dims with the skin, but far less
SAME_HUE = Ramp(30, 15)  # codes between the two irises, which few people have of two colours

# Lids and lashes tint and dim what little of the sclera is seen, so its brighter pixels count.
SCLERA_QUANTILE = 0.75
BRIGHTEST_GREY, BRIGHTEST_CODE = 225, 240  # leaves room for a renderer's light
# A photo is well exposed if its sclera, times the first, reaches SCLERA.
EXPOSURE_GAIN, LEAST_EXPOSURE = 1.3, 0.45


@dataclass(frozen=True, eq=False)
class EyeColours:
    """sRGB codes, of the right and then the left eye."""

    iris_radius: float  # metres
    inner_iris: Floats  # (2, 3) near the pupil
    outer_iris: Floats  # (2, 3) near the rim
    sclera: Floats  # (3,)

    @property
    def exposure(self) -> float:
        """How bright the photo is, up to 1. The sclera tells that whatever the skin's tone."""
        brightness = self.sclera @ LUMINANCE / (SCLERA @ LUMINANCE)
        return float(np.clip(brightness * EXPOSURE_GAIN, LEAST_EXPOSURE, 1))


@dataclass(frozen=True, eq=False)
class _OpenEye:
    iris_radius: float
    pixels: Floats  # (n, 3) those between the lids
    from_pupil: Floats  # (n,) in iris radii

    def ring(self, radii: tuple[float, float]) -> Floats:
        return self.pixels[(self.from_pupil > radii[0]) & (self.from_pupil < radii[1])]


def measure_eyes(shape: Shape, sighting: Sighting, skin_tone: Floats) -> EyeColours:
    metres = shape.cameras[0].metres_per_pixel(EYE_PLANE)
    eyes = [_open_eye(sighting, side, metres) for side in lm.SIDES]
    return EyeColours(
        iris_radius=float(np.mean([eye.iris_radius for eye in eyes])),
        inner_iris=_iris_colours([eye.ring(INNER_IRIS) for eye in eyes]),
        outer_iris=_iris_colours([eye.ring(OUTER_IRIS) for eye in eyes]),
        sclera=_sclera_colour(np.vstack([eye.ring(SCLERA_RING) for eye in eyes]), skin_tone),
    )


def _open_eye(sighting: Sighting, side: Ints, metres: float) -> _OpenEye:
    """`side` takes the right eye's landmarks to this eye's, and `metres` is a pixel's size."""
    points = sighting.face.points[side, :2]
    centre, *rim = points[lm.RIGHT_IRIS]
    radius = float(np.clip(np.linalg.norm(rim - centre, axis=1).mean() * metres, *IRIS_RADII))
    window = Window(centre[0], centre[1], CUT_RADII * radius / metres)
    opening = filled(window.to_window(points[lm.RIGHT_EYE]) * CUT - 0.5, (CUT, CUT))
    opening = cv2.erode(opening.astype(np.uint8), np.ones((5, 5), np.uint8)) > 0  # off the lashes
    from_pupil = np.hypot(*(np.mgrid[:CUT, :CUT] + 0.5 - CUT / 2)) * CUT_RADII / CUT
    pixels = sighting.pyramid.cut(window, CUT).astype(float)
    return _OpenEye(radius, pixels[opening], from_pupil[opening])


def _iris_colours(rings: Sequence[Floats]) -> Floats:
    """(2, 3) from each eye's pixels. If one has too few, both get the same colour."""
    if min(len(ring) for ring in rings) < FEWEST_IRIS_PIXELS:
        both = np.vstack(rings)
        colour = np.median(both, axis=0) if len(both) > 2 * FEWEST_IRIS_PIXELS else BROWN
        return np.array([colour, colour])
    colours = np.array([np.median(ring, axis=0) for ring in rings])
    # A difference in brightness between the two eyes is the light's.
    colours *= (colours.mean(0) @ LUMINANCE + 1) / (colours @ LUMINANCE + 1)[:, None]
    alike = SAME_HUE(float(np.linalg.norm(colours[0] - colours[1])))
    return colours + (colours.mean(0) - colours) * alike


def _sclera_colour(pixels: Floats, skin_tone: Floats) -> Floats:
    """(3,) no darker than the skin, with a tint half way from the usual one to the photo's."""
    seen = SCLERA * (skin_tone.max() / 255) ** SKIN_EXPONENT
    if len(pixels) > FEWEST_SCLERA_PIXELS:
        seen = np.quantile(pixels, SCLERA_QUANTILE, axis=0)
    grey = min(max(seen @ LUMINANCE, skin_tone @ LUMINANCE), BRIGHTEST_GREY)
    tint = ((seen + 1) / (seen @ LUMINANCE + 1) + SCLERA / (SCLERA @ LUMINANCE)) / 2
    return np.minimum(grey * tint, BRIGHTEST_CODE)
