"""Finding a mirrored photo among unmirrored ones, such as a selfie, by the face's own asymmetries.

Pores, freckles and the hairs of the brows lie where they lie on the most frontal photo, or where
they lie on its mirror image. Patches of skin are matched both ways, and the better way wins.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from scipy.ndimage import maximum_filter, uniform_filter

from ...arrays import Floats, Ints, Mask
from ...vision import landmarks as lm
from ...vision.photo import Photo
from ...vision.sighting import Sighting
from .face_map import MAP_SIZE, UsualFace, map_head

FINE, COARSE, SURROUND = (
    0.7,
    2.0,
    5.0,
)  # pixels of the map: noise, light, and what sets the contrast
LEAST_FACING = 0.35  # skin that is turned further away is too smeared to match
PATCH, STRIDE, SEARCH = 24, 12, 8  # pixels; the landmarks put skin within about 6 mm of its place
LEAST_SHOWN, LEAST_PATCHES = 0.85, 12
# In standard errors. Photos of different people, which match neither way, have a deviation of 1.4.
DECISIVE = 4.5
_CORNERS = np.arange(SEARCH, MAP_SIZE - PATCH - SEARCH + 1, STRIDE)


@dataclass(frozen=True, eq=False)
class SkinDetail:
    contrast: Floats  # over the face map, of spread one
    shown: Mask


def mirrored_among(sightings: Sequence[Sighting], usual: UsualFace, keep_first: bool) -> list[int]:
    """Those that are the other way round than most. The first sighting is the most frontal.

    Where the two ways have as many photos, and always with `keep_first`, the first is right.
    """
    if len(sightings) < 2 or sightings[0].face.guessed or sightings[0].face.is_turned:
        return []
    first, *others = (skin_detail(one, usual) for one in sightings)
    agreements = np.array([np.inf, *(agreement(first, one) for one in others)])
    if agreements.min() > -DECISIVE:
        return []
    # One photo is surely the other way round, so a weak sign is good enough for a vote.
    first_is_odd = np.sign(agreements).sum() < 0 and not keep_first
    return np.flatnonzero(
        agreements > DECISIVE if first_is_odd else agreements <= -DECISIVE
    ).tolist()


def mirror_photo(photo: Photo) -> Photo:
    return replace(photo, pixels=cv2.flip(photo.pixels, 1), mirrored=not photo.mirrored)


def mirror_sighting(sighting: Sighting) -> Sighting:
    width = sighting.photo.pixels.shape[1]
    points = sighting.face.points[lm.MIRROR] * [-1, 1, 1] + [width, 0, 0]
    return Sighting(mirror_photo(sighting.photo), replace(sighting.face, points=points))


def skin_detail(sighting: Sighting, usual: UsualFace) -> SkinDetail:
    _, face = map_head(sighting, usual)
    light = np.log(face.pixels[..., 1].astype(np.float32) + 12)  # green shows freckles best
    detail = cv2.GaussianBlur(light, (0, 0), FINE) - cv2.GaussianBlur(light, (0, 0), COARSE)
    strength = np.sqrt(cv2.GaussianBlur(detail**2, (0, 0), SURROUND) + 1e-5)
    return SkinDetail(detail / strength, face.facing > LEAST_FACING)


def agreement(front: SkinDetail, other: SkinDetail) -> float:
    """How much better `other` matches `front` than its mirror image, in standard errors."""
    shown = np.float32(front.shown & front.shown[:, ::-1] & other.shown)
    middles = _CORNERS + PATCH // 2
    used = cv2.blur(shown, (PATCH, PATCH))[np.ix_(middles, middles)] > LEAST_SHOWN
    if used.sum() < LEAST_PATCHES:
        return 0.0
    direct, mirrored = (
        _correlations(contrast, other.contrast, np.argwhere(used))
        for contrast in (front.contrast, cv2.flip(front.contrast, 1))
    )
    gains = (_with_neighbours(direct, used) - _with_neighbours(mirrored, used))[used]
    noise = (direct.max((2, 3)) - mirrored.max((2, 3)))[used].std() + 1e-2
    return float(gains.mean() * np.sqrt(len(gains)) / noise)


def _correlations(one: Floats, other: Floats, patches: Ints) -> Floats:
    """(rows, columns, shifts, shifts) of each of the (n, 2) patches at each shift; else zero."""
    shifts = 2 * SEARCH + 1
    found = np.zeros((len(_CORNERS), len(_CORNERS), shifts, shifts), np.float32)
    for (row, column), (y, x) in zip(patches, _CORNERS[patches], strict=True):
        around = other[y - SEARCH : y + PATCH + SEARCH, x - SEARCH : x + PATCH + SEARCH]
        patch = one[y : y + PATCH, x : x + PATCH]
        found[row, column] = cv2.matchTemplate(around, patch, cv2.TM_CCOEFF_NORMED)
    return found


def _with_neighbours(correlations: Floats, used: Mask) -> Floats:
    """Each patch's best match at a shift that its neighbours share, as chance matches do not."""
    within_a_pixel = maximum_filter(correlations, (1, 1, 3, 3))
    together = uniform_filter(within_a_pixel, (3, 3, 1, 1), mode="constant").max((2, 3))
    return together / (uniform_filter(used.astype(np.float32), 3, mode="constant") + 1e-6)
