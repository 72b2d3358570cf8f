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

REFERENCE_SIDE = 112  # lengths below are in pixels of a picture this large


@dataclass(frozen=True, eq=False)
class Degraded:
    pixels: Pixels
    hidden: Mask  # (height, width) where something covers the scene
    amounts: dict[str, float]  # for every degradation; 0 where it was not applied


def degrade(light: Floats, shares: Mapping[str, float], rng: np.random.Generator) -> Degraded:
    """Develop (height, width, 3) linear light, applying each degradation by its share."""
    amounts = dict.fromkeys(DEGRADATIONS, 0.0)
    chances = dict(zip(amounts, rng.random(len(amounts)), strict=True))
    chosen = {name for name, share in shares.items() if chances[name] < share}
    hidden = np.zeros(light.shape[:2], bool)
    if "occlusion" in chosen:
        light, hidden = _occlude(light, rng)
        amounts["occlusion"] = float(hidden.mean())
    for name, step in _OPTICS.items():
        if name in chosen:
            light, amounts[name] = step(light, rng)
    pixels = to_srgb(light)
    if "jpeg" in chosen:
        amounts["jpeg"] = quality = int(rng.integers(25, 91))
        _, data = cv2.imencode(".jpg", pixels[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, quality])
        pixels = np.asarray(cv2.imdecode(data, cv2.IMREAD_COLOR), np.uint8)[..., ::-1]
    return Degraded(pixels, hidden, {name: round(float(a), 3) for name, a in amounts.items()})


def _occlude(light: Floats, rng: np.random.Generator) -> tuple[Floats, Mask]:
    """Something in front, reaching in from an edge as a hand, a cup or a phone does."""
    height, width = light.shape[:2]
    side, angle = min(width, height), rng.normal(90, 70)
    outwards = np.array([np.cos(np.radians(angle)), np.sin(np.radians(angle))])
    x, y = np.array([width, height]) * (0.5 + outwards * rng.uniform(0.3, 0.5))
    box = (x, y), (side * rng.uniform(0.5, 0.8), side * rng.uniform(0.15, 0.45)), angle
    shape = np.zeros((height, width), np.uint8)
    if rng.random() < 0.5:
        cv2.ellipse(shape, box, (255,), -1, cv2.LINE_AA)
    else:
        cv2.fillConvexPoly(shape, cv2.boxPoints(box).astype(np.int32), (255,), cv2.LINE_AA)
    cover = (shape / np.float32(255))[..., None]
    return light + cover * (procedural((width, height), rng) - light), shape > 127


def _exposure(light: Floats, rng: np.random.Generator) -> tuple[Any, float]:
    stops = rng.uniform(-1.5, 0.8)
    return light * 2**stops, stops


def _colour(light: Floats, rng: np.random.Generator) -> tuple[Any, float]:
    """A wrong white balance, with warm positive, and a change of saturation."""
    warmth, green, saturation = rng.uniform((-0.3, -0.08, 0.7), (0.3, 0.08, 1.2))
    gains = np.exp([warmth, green, -warmth])
    mixing = (saturation * np.eye(3) + (1 - saturation) * LUMINANCE) * gains / (gains @ LUMINANCE)
    return cv2.transform(light, mixing), warmth


def _blur(light: Floats, rng: np.random.Generator) -> tuple[Any, float]:
    """Missed focus, or shake along a line; the amount is the deviation in pixels."""
    sigma = rng.uniform(0.5, 2) * min(light.shape[:2]) / REFERENCE_SIDE
    if rng.random() < 0.6:
        return cv2.GaussianBlur(light, (0, 0), sigma), sigma
    reach, angle = int(2 * sigma) + 1, rng.uniform(0, np.pi)
    y, x = np.mgrid[-reach : reach + 1, -reach : reach + 1]
    along, across = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
    kernel = np.exp(-0.5 * (along / sigma) ** 2 - 2 * across**2)
    return cv2.filter2D(light, -1, kernel / kernel.sum()), sigma


def _lowres(light: Floats, rng: np.random.Generator) -> tuple[Any, float]:
    factor, size = rng.uniform(1.5, 4.5), light.shape[1::-1]
    small = cv2.resize(light, [round(side / factor) for side in size], interpolation=cv2.INTER_AREA)
    return cv2.resize(small, size, interpolation=cv2.INTER_LINEAR), factor


def _noise(light: Floats, rng: np.random.Generator) -> tuple[Any, float]:
    """Shot noise over a floor of read noise; the amount is its deviation at white."""
    sigma = rng.uniform(0.01, 0.07)
    grain = rng.standard_normal(light.shape, np.float32)
    return light + sigma * np.sqrt(light.clip(0) + 0.005) * grain, sigma


def _grey(light: Floats, rng: np.random.Generator) -> tuple[Any, float]:
    return np.repeat((light @ LUMINANCE)[..., None], 3, axis=2), 1.0


_OPTICS = {
    "exposure": _exposure,
    "colour": _colour,
    "blur": _blur,
    "lowres": _lowres,
    "noise": _noise,
    "grey": _grey,
}
