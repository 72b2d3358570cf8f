"""Other lights, films and cameras for a training picture."""

import cv2
import numpy as np

from face_from_photo.core.arrays import Floats, Pixels

from .canvas import clouds

SEPIA = np.array([1.12, 1.0, 0.8], np.float32)
GREY_SHARE, SHADOW_SHARE, BLUR_SHARE, SHARPEN_SHARE, NOISE_SHARE = 0.13, 0.2, 0.15, 0.2, 0.25


def photographed(colours: Floats, random: np.random.Generator) -> Pixels:
    """(n, n, 3) sRGB codes, as another photographer might have got them."""
    size = len(colours)
    if random.random() < SHADOW_SHARE:
        hardness = random.choice([1, 3, 15])
        shade = (clouds(random, size, random.integers(2, 6)) * hardness).clip(0, 1)
        colours = colours * (1 - random.uniform(0.2, 0.65) * shade)
    is_grey = random.random() < GREY_SHARE
    saturation = 0 if is_grey else np.exp(random.normal(0, 0.25))
    mix = saturation * np.eye(3) + (1 - saturation) * random.dirichlet([6, 10, 3])
    gains = np.exp(random.normal(0, random.choice([0.03, 0.14]), 3))
    if is_grey:
        gains = SEPIA ** random.choice([0, 0, 0.5, 1])
    exposure = np.exp(random.normal(-0.03, random.choice([0.1, 0.35])))
    pixels = cv2.convertScaleAbs(cv2.transform(colours.clip(0), (gains * exposure)[:, None] * mix))
    haze = random.choice([0, 0, 0, 50]) * random.random()
    curve = haze + (255 - haze) * np.linspace(0, 1, 256) ** np.exp(random.normal(0, 0.22))
    pixels = cv2.LUT(pixels, curve.round().astype(np.uint8))

    if (chance := random.random()) < BLUR_SHARE:
        pixels = cv2.GaussianBlur(pixels, (0, 0), random.uniform(0.5, 1.6))
    elif chance < BLUR_SHARE + SHARPEN_SHARE:
        more = random.uniform(0.3, 1.5)
        pixels = cv2.addWeighted(pixels, 1 + more, cv2.GaussianBlur(pixels, (0, 0), 1), -more, 0)
    if random.random() < NOISE_SHARE:
        grain = random.uniform(1, 8) * clouds(random, size, size * 2 // 3)
        pixels = (pixels + grain).clip(0, 255).astype(np.uint8)
    return pixels
