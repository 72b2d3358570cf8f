"""What real cameras and real life do to a picture, in the order in which they do it.

None of them moves a pixel, so the labels stay exact.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from ...arrays import Floats, Mask, Pixels
from ...colour import LUMINANCE, to_srgb
from ..settings import DEGRADATIONS
from .backgrounds import procedural

# A pair is the range from which an amount is drawn evenly. They are chosen, not measured: from a
# fault that just shows to a bad photo in which the face can still be told.
STOPS = (-1.5, 0.8)  # further down than up, as light that is clipped to white is lost
WARMTH = (-0.3, 0.3)  # the logarithm of red's gain, and minus that of blue's
TINT = (-0.08, 0.08)  # the same for green, in which lamps differ much less
SATURATION = (0.7, 1.2)
REFERENCE_SIDE = 112
BLUR = (0.5, 2.0)  # the deviation, in pixels of a picture of REFERENCE_SIDE
DEFOCUS_SHARE = 0.6  # of blurred pictures; the others are shaken
SHAKE_WIDTH = 0.5  # pixels of deviation across the line of a shake, so that it has no jagged steps
REDUCTION = (1.5, 4.5)
NOISE = (0.01, 0.07)  # the deviation at white, in linear light
READ_NOISE = 0.005  # the light whose shot noise is as strong as the noise in the dark
JPEG_QUALITY = (25, 90)

# Degrees clockwise from the picture's right, as a mean and a deviation: mostly from below.
OCCLUDER_BEARING = (90, 70)
OCCLUDER_OFFSET = (0.3, 0.5)  # of its middle from the picture's, as a share of the picture's size
OCCLUDER_LENGTH, OCCLUDER_WIDTH = (0.5, 0.8), (0.15, 0.45)  # shares of the shorter side


@dataclass(frozen=True, eq=False)
class Degraded:
    pixels: Pixels
    hidden: Mask  # (height, width) where something covers the scene
    amounts: dict[str, float]  # for every degradation; 0 where it was not applied


def degrade(light: Floats, shares: Mapping[str, float], rng: np.random.Generator) -> Degraded:
    """Turn (height, width, 3) linear light into pixels. A share is a degradation's chance."""
    amounts = dict.fromkeys(DEGRADATIONS, 0.0)
    # One draw for every degradation, so that switching one on does not change which others apply.
    chances = dict(zip(amounts, rng.random(len(amounts)), strict=True))
    chosen = {name for name, share in shares.items() if chances[name] < share}
    hidden = np.zeros(light.shape[:2], bool)
    if "occlusion" in chosen:
        light, hidden = _occlude(light, rng)
        amounts["occlusion"] = float(hidden.mean())
    for name, step in _IN_LINEAR_LIGHT.items():
        if name in chosen:
            light, amounts[name] = step(light, rng)
    pixels = to_srgb(light)
    if "jpeg" in chosen:
        amounts["jpeg"] = quality = int(rng.integers(*JPEG_QUALITY, endpoint=True))
        _, data = cv2.imencode(".jpg", pixels[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, quality])
        pixels = np.asarray(cv2.imdecode(data, cv2.IMREAD_COLOR), np.uint8)[..., ::-1]
    return Degraded(pixels, hidden, {name: round(float(a), 3) for name, a in amounts.items()})


def _occlude(light: Floats, rng: np.random.Generator) -> tuple[Floats, Mask]:
    """Something in front, reaching in from an edge as a hand, a cup or a phone does."""
    height, width = light.shape[:2]
    side, angle = min(width, height), rng.normal(*OCCLUDER_BEARING)
    outwards = np.array([np.cos(np.radians(angle)), np.sin(np.radians(angle))])
    x, y = np.array([width, height]) * (0.5 + outwards * rng.uniform(*OCCLUDER_OFFSET))
    extent = side * rng.uniform(*OCCLUDER_LENGTH), side * rng.uniform(*OCCLUDER_WIDTH)
    box = (x, y), extent, angle
    shape = np.zeros((height, width), np.uint8)
    if rng.random() < 0.5:
        cv2.ellipse(shape, box, (255,), -1, cv2.LINE_AA)
    else:
        cv2.fillConvexPoly(shape, cv2.boxPoints(box).astype(np.int32), (255,), cv2.LINE_AA)
    cover = (shape / np.float32(255))[..., None]
    return light + cover * (procedural((width, height), rng) - light), shape > 127


def _exposure(light: Floats, rng: np.random.Generator) -> tuple[Any, float]:
    stops = rng.uniform(*STOPS)
    return light * 2**stops, stops


def _colour(light: Floats, rng: np.random.Generator) -> tuple[Any, float]:
    """A wrong white balance, with warm positive, and a change of saturation."""
    warmth, green, saturation = (rng.uniform(*limits) for limits in (WARMTH, TINT, SATURATION))
    gains = np.exp([warmth, green, -warmth])
    # The gains are scaled so that grey keeps its brightness.
    mixing = (saturation * np.eye(3) + (1 - saturation) * LUMINANCE) * gains / (gains @ LUMINANCE)
    return cv2.transform(light, mixing), warmth


def _blur(light: Floats, rng: np.random.Generator) -> tuple[Any, float]:
    """Missed focus, or shake along a line; the amount is the deviation in pixels."""
    sigma = rng.uniform(*BLUR) * min(light.shape[:2]) / REFERENCE_SIDE
    if rng.random() < DEFOCUS_SHARE:
        return cv2.GaussianBlur(light, (0, 0), sigma), sigma
    reach, angle = int(2 * sigma) + 1, rng.uniform(0, np.pi)
    y, x = np.mgrid[-reach : reach + 1, -reach : reach + 1]
    along, across = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
    kernel = np.exp(-0.5 * ((along / sigma) ** 2 + (across / SHAKE_WIDTH) ** 2))
    return cv2.filter2D(light, -1, kernel / kernel.sum()), sigma


def _lowres(light: Floats, rng: np.random.Generator) -> tuple[Any, float]:
    factor, size = rng.uniform(*REDUCTION), light.shape[1::-1]
    small = cv2.resize(light, [round(side / factor) for side in size], interpolation=cv2.INTER_AREA)
    return cv2.resize(small, size, interpolation=cv2.INTER_LINEAR), factor


def _noise(light: Floats, rng: np.random.Generator) -> tuple[Any, float]:
    """Shot noise over a floor of read noise; the amount is its deviation at white."""
    sigma = rng.uniform(*NOISE)
    normal = rng.standard_normal(light.shape, np.float32)
    return light + sigma * np.sqrt(light.clip(0) + READ_NOISE) * normal, sigma


def _grey(light: Floats, rng: np.random.Generator) -> tuple[Any, float]:
    return np.repeat((light @ LUMINANCE)[..., None], 3, axis=2), 1.0


_IN_LINEAR_LIGHT = {
    "exposure": _exposure,
    "colour": _colour,
    "blur": _blur,
    "lowres": _lowres,
    "noise": _noise,
    "grey": _grey,
}
