"""Square windows on a picture, and cutting them out at any size."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..arrays import Floats, Mask, Pixels
from .masks import filled

# The next halving is taken this many times sooner than the samples' spacing calls for, as a little
# blur does less harm than aliasing.
EARLY_HALVING = 1.3


@dataclass(frozen=True)
class Window:
    """A square of a picture, in pixels, turned clockwise by `angle` radians."""

    x: float
    y: float
    side: float
    angle: float = 0.0
    mirrored: bool = False

    @property
    def _axes(self) -> Floats:
        """(2, 2) whose columns are the window's top and left sides, in the picture's pixels."""
        cos, sin, flip = np.cos(self.angle), np.sin(self.angle), -1 if self.mirrored else 1
        return self.side * np.array([[cos * flip, -sin], [sin * flip, cos]])

    def to_picture(self, points: Floats) -> Floats:
        """(..., 2) points from 0 to 1 across the window -> the picture's pixels."""
        return (points - 0.5) @ self._axes.T + (self.x, self.y)

    def to_window(self, points: Floats) -> Floats:
        """(..., 2) pixels of the picture -> from 0 to 1 across the window."""
        return (points - (self.x, self.y)) @ np.linalg.inv(self._axes).T + 0.5

    def matrix(self, size: int, shrunk: float = 1) -> Floats:
        """(2, 3) from a cut's pixel indices to those of the picture, `shrunk` times smaller."""
        steps = (np.array([[0, 0], [1, 0], [0, 1]]) + 0.5) / size
        origin, right, down = self.to_picture(steps) / shrunk - 0.5
        return np.column_stack([right - origin, down - origin, origin])

    def pictured(self, picture: tuple[int, ...], size: int) -> Mask:
        """Which pixels of a cut of this `size` lie inside a picture of that width and height."""
        corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * picture
        return filled(self.to_window(corners) * size - 0.5, (size, size))


class Pyramid:
    """A picture with its halvings, so that a window of any size is cut without aliasing."""

    def __init__(self, pixels: Pixels) -> None:
        self.levels = [pixels]

    def cut(self, window: Window, size: int, border: int = cv2.BORDER_REPLICATE) -> Pixels:
        """(size, size, 3) what the window shows. OpenCV's `border` fills in beyond the picture."""
        level = self._level(window.side / size)
        return cv2.warpAffine(
            self.levels[level],
            window.matrix(size, 2**level),
            (size, size),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=border,
        )

    def at(self, places: Floats, spacing: float) -> Pixels:
        """The colours at (m, n, 2) pixels, which lie about `spacing` pixels apart."""
        level = self._level(spacing)
        places = (places / 2**level - 0.5).astype(np.float32)
        return cv2.remap(
            self.levels[level], places, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
        )

    def _level(self, spacing: float) -> int:
        """Which halving suits samples that are `spacing` pixels apart. It is made on first use."""
        level = int(np.log2(max(1, spacing * EARLY_HALVING)))
        while len(self.levels) <= level and min(self.levels[-1].shape[:2]) > 1:
            last = self.levels[-1]
            even = last[: last.shape[0] // 2 * 2, : last.shape[1] // 2 * 2]
            self.levels.append(cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
        return min(level, len(self.levels) - 1)
