"""Correcting the exposure and the colour cast of one person's photos."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ..arrays import Floats, Pixels
from ..colour import LUMINANCE
from ..ramp import Ramp
from ..vision.head_window import SIZE
from ..vision.labels import Label
from ..vision.sighting import Sighting
from .estimator import ALONG_AXES, AXES, estimate_cast, without_colour
from .evidence import FEWEST_PIXELS, SURE, Evidence, gather_evidence

KNEE = 210  # a code. What is brightened beyond it is squeezed in below white, and keeps its detail
ABOVE_BLACK = Ramp(0, 60)  # codes. Near black a channel is mostly noise, and would turn hair purple
COARSE = np.s_[::4, ::4]  # the pixels of the head's window that are enough for a mean colour
LIT_SKIN = (0.5, 0.9)  # quantiles of its brightness: between the shadows and the highlights

# The skin only sets limits, which lie well outside everybody's own colour. They are the least and
# the most of its warmth and tint. Under one lamp, London's 51 people of all groups have warmths of
# 0.11 to 0.32 and tints of 0.07 to 0.18; cameras that favour rich colours give more.
LIKELY_HUES = np.array([(0.13, 0.08), (0.4, 0.28)])  # no correction takes skin further out of these
POSSIBLE_HUES = np.array([(0.09, 0.05), (np.inf, 0.37)])  # beyond these, it is the light's doing
PINKEST = (0.55, 0.13)  # the slope and offset of the most tint for a warmth. Beyond it lies mauve
FURTHEST_HUE = 0.25  # that those two can add to a cast, as a face may be painted
# Skin that is still warmer than this has been oversaturated, and its whites are white already.
WARMEST, LEAST_SATURATION = 0.52, 0.7
BRIGHTEST_SKIN = 232  # a code of the lit skin's strongest channel; no skin reflects more
SHINE, BRIGHTEST_SHINE = (
    0.99,
    235,
)  # a quantile of the skin, and the code that it is not raised past

# A photo is monochrome if this share of its pixels have the a and b that their L predicts, to
# within this distance.
ONE_HUE_SHARE, ONE_HUE = 0.98, 3.5
FAINT_TONING = 0.12  # the skin's saturation, below which such a photo is taken for black and white
HALF_SAY = 0.1  # in the photos' common balance, one with a cast of this size has half the say


@dataclass(frozen=True, eq=False)
class Reading:
    """What one photo tells of its balance."""

    evidence: Evidence
    skin: Floats | None  # (3,) sRGB codes where it is lit; None if it does not show
    shine: Floats  # (3,) and where it is brightest
    monochrome: bool  # black and white, or toned, as sepia is


def balanced(sightings: Sequence[Sighting]) -> list[Sighting]:
    """One person's, with their photos corrected and all in one balance."""
    readings = [read_balance(one) for one in sightings]
    casts = _agreed(np.array([cast_of(one) for one in readings]), readings)
    saturations = map(saturation_for, readings, casts)
    return [
        one.recoloured(corrected(one.photo.pixels, cast, saturation), coloured=saturation > 0)
        if cast.any() or saturation < 1
        else one
        for one, cast, saturation in zip(sightings, casts, saturations, strict=True)
    ]


def corrected(pixels: Pixels, cast: Floats, saturation: float) -> Pixels:
    exposed = np.arange(256)[:, None, None] * np.exp(-cast[0])
    straight = exposed * np.exp(-cast[1:] @ AXES[1:] * ABOVE_BLACK(exposed))
    over = (straight - KNEE).clip(0) / (255 - KNEE)
    squeeze = 1 - 1 / np.maximum(over[-1], 1)
    codes = np.minimum(straight, KNEE) + (255 - KNEE) * over / (1 + squeeze * over)
    pixels = cv2.LUT(pixels, codes.round().astype(np.uint8))
    if saturation < 1:
        cv2.transform(pixels, saturation * np.eye(3) + (1 - saturation) * LUMINANCE, pixels)
    return pixels


def read_balance(sighting: Sighting) -> Reading:
    regions = sighting.regions
    cut = sighting.pyramid.cut(regions.window, SIZE)
    skin = cut[COARSE][regions.of(Label.SKIN)[COARSE] > SURE]
    return Reading(
        gather_evidence(sighting, cut),
        _lit_colour(skin),
        np.quantile(skin, SHINE, axis=0) if len(skin) else np.zeros(3),
        not regions.coloured or _has_one_hue(cut[COARSE][regions.pictured[COARSE] > SURE]),
    )


def cast_of(reading: Reading, layers: Sequence[Floats] | None = None) -> Floats:
    """(3,) along the estimator's axes. A monochrome photo keeps its toning."""
    if reading.monochrome:
        cast = estimate_cast(without_colour(reading.evidence), layers) * [1, 0, 0]
    else:
        cast = estimate_cast(reading.evidence, layers).astype(float)
    if reading.skin is None:
        return cast
    if not reading.monochrome:
        seen = _along_axes(reading.skin)[1:]
        least, most = np.minimum(LIKELY_HUES[0], seen), np.maximum(LIKELY_HUES[1], seen)
        hue = (seen - cast[1:]).clip(least, most)
        possible = hue.clip(*POSSIBLE_HUES)
        possible[1] = min(possible[1], np.polyval(PINKEST, possible[0]))
        cast[1:] = seen - hue + (hue - possible).clip(-FURTHEST_HUE, FURTHEST_HUE)
    lit, shine = (np.array([reading.skin, reading.shine]) * np.exp(-cast[1:] @ AXES[1:])).max(1) + 1
    cast[0] = max(cast[0], np.log(lit / BRIGHTEST_SKIN), min(0, np.log(shine / BRIGHTEST_SHINE)))
    return cast


def saturation_for(reading: Reading, cast: Floats) -> float:
    """The share of its colour that a photo keeps, once the cast is off."""
    if reading.skin is None:
        return 1.0
    if reading.monochrome:
        return float(np.ptp(reading.skin) > FAINT_TONING * reading.skin.max())
    warmth = _along_axes(reading.skin)[1] - cast[1]
    return float(max(WARMEST / max(warmth, WARMEST), LEAST_SATURATION))


def _agreed(casts: Floats, readings: Sequence[Reading]) -> Floats:
    """The (photos, 3) casts, changed so that the skin comes out alike: it is the same skin."""
    skins = {n: one.skin for n, one in enumerate(readings) if one.skin is not None}
    if len(skins) < 2:
        return casts
    shown, agreed = list(skins), casts.copy()
    tones = _along_axes(np.array(list(skins.values()))) - casts[shown]
    tells = np.array([(1, 0, 0) if readings[n].monochrome else (1, 1, 1) for n in shown])
    say = tells / (1 + (np.linalg.norm(casts[shown], axis=1, keepdims=True) / HALF_SAY) ** 2)
    agreed[shown] += tells * (tones - (say * tones).sum(0) / (say.sum(0) + 1e-9))
    return agreed


def _along_axes(codes: Floats) -> Floats:
    return np.log(codes + 1) @ ALONG_AXES


def _lit_colour(skin: Pixels) -> Floats | None:
    if len(skin) < FEWEST_PIXELS:
        return None
    first, last = (int(share * len(skin)) for share in LIT_SKIN)
    return np.asarray(skin[np.argsort(skin @ LUMINANCE)[first:last]].mean(0))


def _has_one_hue(pixels: Pixels) -> bool:
    if len(pixels) < FEWEST_PIXELS:
        return False
    lab = cv2.cvtColor(pixels[None] / np.float32(255), cv2.COLOR_RGB2Lab)[0]
    powers = np.vander(lab[:, 0] / 100, 4)
    misses = lab[:, 1:] - powers @ np.linalg.lstsq(powers, lab[:, 1:], rcond=None)[0]
    return bool(np.quantile(np.linalg.norm(misses, axis=1), ONE_HUE_SHARE) < ONE_HUE)
