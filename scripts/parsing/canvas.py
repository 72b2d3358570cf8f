"""One training picture while things are drawn on it, with its targets and weights."""

from dataclasses import dataclass

import cv2
import numpy as np

from face_from_photo.core.arrays import Floats, Mask, Pixels

FINE = 4  # things are drawn this many times larger, for smooth edges and thin lines


@dataclass(frozen=True, eq=False)
class Canvas:
    colours: Floats  # (n, n, 3) sRGB codes
    targets: Pixels  # (n, n)
    weights: Floats
    untouched: Mask  # where the picture still shows what the teacher saw
    points: Floats | None  # (478, 3) landmarks, where they were well read
    pixels_per_mm: float

    def paint(self, alpha: Floats, colours: Floats, target: int | None = None) -> None:
        """Lay a colour or a picture over it. What is mostly covered becomes the `target`."""
        self.colours[:] += (colours - self.colours) * alpha[..., None]
        if target is not None:
            self.mark(alpha > 0.5, target)

    def mark(self, where: Mask, target: int) -> None:
        self.targets[where], self.weights[where], self.untouched[where] = target, 1, False

    def areas(self, outlines: list[Floats], softness: float) -> Floats:
        """The alpha of these (m, 2) outlines, filled, and blurred by `softness` pixels."""
        large = self._large()
        for outline in outlines:
            cv2.fillPoly(large, [np.int32(outline * FINE)], 255)
        return self._alpha(large, softness)

    def lines(self, lines: list[Floats], width: float, softness: float) -> Floats:
        """As `areas`, for open lines that are `width` pixels wide."""
        corners, thickness = [np.int32(one * FINE) for one in lines], max(1, round(width * FINE))
        return self._alpha(cv2.polylines(self._large(), corners, False, 255, thickness), softness)

    def _large(self) -> Pixels:
        return np.zeros(np.multiply(self.targets.shape, FINE), np.uint8)

    def _alpha(self, large: Pixels, softness: float) -> Floats:
        small = cv2.resize(large, self.targets.shape, interpolation=cv2.INTER_AREA)
        return cv2.GaussianBlur(small / np.float32(255), (0, 0), softness)


def clouds(random: np.random.Generator, size: int, cells: int, channels: int = 1) -> Floats:
    """(size, size, channels) smooth noise of about unit strength."""
    noise = random.standard_normal((cells, cells, channels), np.float32)
    return cv2.resize(noise, (size, size), interpolation=cv2.INTER_CUBIC).reshape(size, size, -1)


def any_colour(random: np.random.Generator) -> Floats:
    """(3,) sRGB codes: as often dark or grey as vivid."""
    colour = random.uniform(0, 255, 3)
    colour += (colour.mean() - colour) * random.choice([0, 0.5, 0.95])
    return (colour * random.choice([0.15, 0.5, 1, 1.3])).clip(0, 255).astype(np.float32)
