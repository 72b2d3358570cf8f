"""The size and colour of the person's irises, and the colour of their sclera, from a photo."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ...arrays import Floats, Ints
from ...colour import LUMINANCE
from ...library.zones import EYE_PLANE
from ...ramp import Ramp
from ...shape.lids import or_the_other
from ...shape.parsed_face import COVERS
from ...shape.shape import Shape
from ...vision import landmarks as lm
from ...vision.labels import GLASSES, Label
from ...vision.masks import filled
from ...vision.sighting import Sighting
from ...vision.windows import Window

IRIS_RADII = (0.0053, 0.0066)  # metres: nearly everybody's is in this range
CUT, CUT_RADII = 96, 6  # a side of each eye's picture, in pixels and in iris radii
# Where colours are read, in iris radii from the pupil. They keep clear of the pupil and the rim.
INNER_IRIS, OUTER_IRIS, SCLERA_RING = (0.42, 0.62), (0.62, 0.85), (1.15, np.inf)

# What may lie over an eye, and the share of it from which a pixel is not read.
OVER_EYES, SURELY_OVER = (*COVERS, Label.FRAME), 0.5
# Pixels of an iris's ring, of which a whole one has about 550, and of the sclera in both eyes.
ENOUGH_IRIS, FEWEST_SCLERA_PIXELS = Ramp(15, 70), 40
# sRGB codes, for eyes that are shut, covered or too small to read
BROWN, SCLERA = np.array([78.0, 52.0, 36.0]), np.array([205.0, 194.0, 186.0])
# Glints, and in a blurred photo the sclera, only ever brighten an iris. So its colour is that of
# its darker pixels, between these quantiles.
UNLIT = (0.2, 0.65)
# The colours that irises have, in Lab: the least and the most a and b at each lightness. Dark ones
# are all brown. Beyond these lie the green of coated lenses and the red of a flash.
LIGHTNESSES = (16, 22, 36, 60)
LEAST_AB = np.array([(0, 0, -4, -7), (0, -6, -16, -20)])
VIVID = 8  # times as much green or blue is believed where no lens can have added it
MOST_AB = np.array([(9, 13, 15, 8), (10, 17, 28, 32)])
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
    radii = [eye.iris_radius for eye in eyes if len(eye.pixels)] or IRIS_RADII
    regions, pupils = sighting.regions, sighting.face.points[lm.PUPILS, :2]
    least = LEAST_AB * (1 if regions.at(regions.of(*GLASSES), pupils).mean() > 0.5 else VIVID)
    outer_iris = _iris_colours([eye.ring(OUTER_IRIS) for eye in eyes], least, BROWN)
    return EyeColours(
        iris_radius=float(np.mean(radii)),
        inner_iris=_iris_colours([eye.ring(INNER_IRIS) for eye in eyes], least, outer_iris),
        outer_iris=outer_iris,
        sclera=_sclera_colour(np.vstack([eye.ring(SCLERA_RING) for eye in eyes]), skin_tone),
    )


def _open_eye(sighting: Sighting, side: Ints, metres: float) -> _OpenEye:
    """`side` takes the right eye's landmarks to this eye's, and `metres` is a pixel's size."""
    points, regions = sighting.face.points[side, :2], sighting.regions
    centre, *rim = points[lm.RIGHT_IRIS]
    radius = float(np.clip(np.linalg.norm(rim - centre, axis=1).mean() * metres, *IRIS_RADII))
    window = Window(centre[0], centre[1], CUT_RADII * radius / metres)
    opening = filled(window.to_window(points[lm.RIGHT_EYE]) * CUT - 0.5, (CUT, CUT))
    opening = cv2.erode(opening.astype(np.uint8), np.ones((5, 5), np.uint8)) > 0  # off the lashes
    places = (np.argwhere(opening)[:, ::-1] + 0.5) / CUT
    over = regions.at(regions.of(*OVER_EYES), window.to_picture(places))
    # The edge of a cover is soft, so an eye that is mostly covered is not read at all.
    clear = (over < SURELY_OVER) & ((over < SURELY_OVER).sum() > len(over) / 2)
    pixels = sighting.pyramid.cut(window, CUT)[opening][clear].astype(float)
    return _OpenEye(radius, pixels, np.linalg.norm(places[clear] - 0.5, axis=1) * CUT_RADII)


def _iris_colours(rings: Sequence[Floats], least_ab: Floats, otherwise: Floats) -> Floats:
    """(2, 3) from each eye's pixels. An eye that has too few takes the other's colour."""
    belief = ENOUGH_IRIS(np.array([[len(ring)] for ring in rings]))
    colours = np.array([_unlit(ring, least_ab) if len(ring) else BROWN for ring in rings])
    colours = or_the_other(colours, belief, otherwise)
    # A difference in brightness between the two eyes is the light's.
    colours *= (colours.mean(0) @ LUMINANCE + 1) / (colours @ LUMINANCE + 1)[:, None]
    alike = SAME_HUE(float(np.linalg.norm(colours[0] - colours[1])))
    return colours + (colours.mean(0) - colours) * alike


def _unlit(pixels: Floats, least_ab: Floats) -> Floats:
    """(3,) the nearest colour that irises have to that of these pixels, without their glints."""
    first, last = (np.array(UNLIT) * len(pixels)).astype(int)
    colour = pixels[np.argsort(pixels @ LUMINANCE)[first : last + 1]].mean(0)
    lab = cv2.cvtColor(np.array([[colour / 255]], np.float32), cv2.COLOR_RGB2Lab)
    lab[..., 0] = lightness = float(np.clip(lab[0, 0, 0], LIGHTNESSES[0], LIGHTNESSES[-1]))
    limits = [np.interp(lightness, LIGHTNESSES, row) for row in (*least_ab, *MOST_AB)]
    lab[..., 1:] = lab[..., 1:].clip(limits[:2], limits[2:])
    return cv2.cvtColor(lab, cv2.COLOR_Lab2RGB)[0, 0] * 255.0


def _sclera_colour(pixels: Floats, skin_tone: Floats) -> Floats:
    """(3,) no darker than the skin, with a tint half way from the usual one to the photo's."""
    seen = SCLERA * (skin_tone.max() / 255) ** SKIN_EXPONENT
    if len(pixels) > FEWEST_SCLERA_PIXELS:
        seen = np.quantile(pixels, SCLERA_QUANTILE, axis=0)
    grey = min(max(seen @ LUMINANCE, skin_tone @ LUMINANCE), BRIGHTEST_GREY)
    tint = ((seen + 1) / (seen @ LUMINANCE + 1) + SCLERA / (SCLERA @ LUMINANCE)) / 2
    return np.minimum(grey * tint, BRIGHTEST_CODE)
