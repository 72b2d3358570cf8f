"""Varying an example each time that the network sees it: its window, its light, what hides it."""

from collections.abc import Sequence

import cv2
import numpy as np

from face_from_photo.core.arrays import Floats, Pixels
from face_from_photo.core.vision import landmarks as lm
from face_from_photo.core.vision.windows import Pyramid, Window

from .turning import CUT, CUT_ZOOM, Example

SIZE = 112  # pixels across the network's input
# Deviations of a window's shift over its side, of its log size, and of its roll in radians. A rough
# window is the detector's, and a settled one comes from the network's own last reading.
ROUGH, SETTLED, ROUGH_SHARE = (0.1, 0.18, 0.33), (0.03, 0.06, 0.09), 0.3
# The chance of each.
SUNGLASSES, GLASSES, PATCH, STRANDS, GREY, SMALL, SHADOW = 0.06, 0.06, 0.2, 0.07, 0.1, 0.25, 0.3
NOISE = np.random.default_rng(0).normal(size=(2 * SIZE, 2 * SIZE, 3)).astype(np.float32)
ACROSS = np.mgrid[-1 : 1 : SIZE * 1j, -1 : 1 : SIZE * 1j].astype(np.float32).transpose(1, 2, 0)
LENS = np.array([70, 105, 107, 193, 188, 120, 118, 117, 35])  # landmarks round a right lens
LENS_STANDS_OFF = 0.06  # of the window, along the way that the face looks


def varied(
    example: Example, patches: Sequence[Pixels], random: np.random.Generator
) -> tuple[Pixels, Floats]:
    """(SIZE, SIZE, 3) pixels, and the (468, 3) landmarks in widths of them, depth from its mean."""
    window = _window(ROUGH if random.random() < ROUGH_SHARE else SETTLED, random)
    pixels = Pyramid(example.pixels).cut(window, SIZE)
    depth = (example.points[:, 2] - example.points[:, 2].mean()) * CUT / window.side
    points = np.column_stack([window.to_window(example.points[:, :2] * CUT), depth])
    if (chance := random.random()) < SUNGLASSES + GLASSES:
        _draw_glasses(pixels, points, chance < SUNGLASSES, random)
    if random.random() < STRANDS:
        _draw_strands(pixels, random)
    if random.random() < PATCH:
        _paste(pixels, patches[random.integers(len(patches))], random)
    return _photographed(pixels, random), points


def refused(pixels: Pixels, turn: float, mirrored: bool, random: np.random.Generator) -> Pixels:
    """(SIZE, SIZE, 3) of a (CUT, CUT, 3) picture that is turned by so many radians."""
    rough = _window(ROUGH, random)
    window = Window(rough.x, rough.y, rough.side, rough.angle / 2 + turn, mirrored)
    return _photographed(Pyramid(pixels).cut(window, SIZE), random)


def _window(deviations: tuple[float, float, float], random: np.random.Generator) -> Window:
    (shift, zoom, roll), side = deviations, CUT / CUT_ZOOM
    x, y, size, angle = random.normal(size=4).clip(-2.3, 2.3) * [shift, shift, zoom, roll]
    return Window(CUT / 2 + x * side, CUT / 2 + y * side, side * np.exp(size), angle)


def _draw_glasses(pixels: Pixels, points: Floats, dark: bool, random: np.random.Generator) -> None:
    ahead = points[lm.NOSE_BRIDGE] - points[lm.FACE_SIDES].mean(0)
    off = LENS_STANDS_OFF * ahead / np.linalg.norm(ahead)
    colour, width = random.uniform(0, 60 if dark else 140, 3).tolist(), int(random.integers(1, 3))
    # In profile the far lens is behind the nose.
    for side in lm.SIDES[: 1 if abs(ahead[0]) > 2 * abs(ahead[2]) else 2]:
        lens = ((points[side[LENS]] + off)[:, :2] * SIZE).astype(np.int32)
        if dark:
            cv2.fillPoly(pixels, [lens], colour, cv2.LINE_AA)
        cv2.polylines(pixels, [lens], True, colour, width, cv2.LINE_AA)
    arm = np.array([points[LENS[0]] + off, points[lm.RIGHT_TEMPLE[-1]]])[:, :2] * SIZE
    cv2.polylines(pixels, [arm.astype(np.int32)], False, colour, width + dark, cv2.LINE_AA)


def _draw_strands(pixels: Pixels, random: np.random.Generator) -> None:
    colour, down = pixels[SIZE // 12, SIZE // 4].astype(float), np.linspace(0, 1, 8)
    start, lean, bend = random.uniform(0.2, 0.7), *random.normal(size=2) * 0.2
    for _ in range(random.integers(4, 20)):
        across = start + random.normal() * 0.04 + (lean + random.normal() * 0.1) * down
        line = np.column_stack([across + bend * down**2, down * random.uniform(0.4, 1)]) * SIZE
        shade = (colour * random.uniform(0.6, 1.3)).tolist()
        cv2.polylines(pixels, [line.astype(np.int32)], False, shade, 1, cv2.LINE_AA)


def _paste(pixels: Pixels, patch: Pixels, random: np.random.Generator) -> None:
    """An ellipse of another picture stands for a hand, a microphone or a hat's brim."""
    mask = np.zeros((SIZE, SIZE), np.uint8)
    middle, axes = random.uniform(0, SIZE, 2), random.uniform([0.12, 0.3], [0.35, 0.9]) * SIZE
    cv2.ellipse(mask, (middle.tolist(), axes.tolist(), random.uniform(0, 180)), (1,), -1)
    cv2.copyTo(np.ascontiguousarray(patch[:SIZE, :SIZE]), mask, pixels)


def _photographed(pixels: Pixels, random: np.random.Generator) -> Pixels:
    """With another sharpness, light, tone curve and noise."""
    if random.random() < SMALL:
        side = int(random.uniform(0.3, 0.8) * SIZE)
        small = cv2.resize(pixels, (side, side), interpolation=cv2.INTER_AREA)
        pixels = cv2.resize(small, (SIZE, SIZE))
    gains = random.lognormal(0, 0.22) * random.lognormal(0, 0.07, 3)
    curve = np.linspace(0, 1, 256)[:, None] ** random.lognormal(0, 0.25) * gains
    haze = max(0, random.normal(0, 0.08))
    light = cv2.LUT(pixels, (255 * (haze + (1 - haze) * curve))[None].astype(np.float32))
    if random.random() < GREY:
        light = cv2.cvtColor(cv2.cvtColor(light, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    if random.random() < SHADOW:
        edge = ACROSS @ random.normal(0, 3, 2).astype(np.float32) + np.float32(random.normal())
        light *= (1 - np.float32(random.uniform(0, 0.6)) * edge.clip(0, 1))[..., None]
    top, left = random.integers(SIZE, size=2)
    light += NOISE[top : top + SIZE, left : left + SIZE] * np.float32(abs(random.normal(0, 3)))
    return light.clip(0, 255).astype(np.uint8)
