"""A photo laid over part of a 3D view, to be zoomed, panned and pointed at."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

import bpy
import cv2
import gpu
import numpy as np

from ...core.arrays import Floats, Pixels
from ...core.vision import landmarks as lm
from ..viewport import open_part, region_of
from . import drawing

LONGEST_SIDE = 2048  # pixels that are kept for drawing
WHEEL = {"WHEELUPMOUSE": 1.2, "WHEELDOWNMOUSE": 1 / 1.2}
ZOOMS = (0.5, 30.0)
BACKDROP, BANNER = (0.1, 0.1, 0.1, 1.0), (0.0, 0.0, 0.0, 0.96)
BANNER_HEIGHT = 30
PINNED, CONTOUR = (1.0, 0.55, 0.1, 1.0), (0.35, 1.0, 0.55, 0.8)
SHADOW = (0.0, 0.0, 0.0, 0.6)

_RIGHT_CONTOURS = [np.r_[lm.RIGHT_EYE, lm.RIGHT_EYE[0]], lm.RIGHT_BROW[:5], [48, 64, 98, 97, 2]]
_CONTOURS = [
    *_RIGHT_CONTOURS,
    *(lm.MIRROR[line] for line in _RIGHT_CONTOURS),
    *(np.r_[line, line[0]] for line in (lm.OUTER_LIPS, lm.INNER_LIPS)),
    [lm.NOSE_BRIDGE, 197, 5, lm.NOSE_TIP],
    lm.JAW,
]
# (lines, 2) the landmarks at the ends of the lines that sketch a face.
SKETCH = np.vstack([np.column_stack([line[:-1], line[1:]]) for line in _CONTOURS])


class Canvas:
    """Points are in the photo's pixels, y down. Spots are in the region's, y up."""

    def __init__(self, pixels: Pixels, bounds: Floats, focus: Floats, share: float) -> None:
        """`pixels` cover the `bounds` of the photo, and the `focus` is shown first.

        Both are (2, 2) opposite corners. The canvas takes `share` of the view's width.
        """
        self._pixels, self._bounds, self._share = pixels, bounds, share
        self._middle, self._extent, self._zoom = focus.mean(0), np.ptp(focus, axis=0), 1.0
        self._held: Floats | None = None
        self.low, self.high = np.zeros(2), np.ones(2)

    def lay_out(self, area: bpy.types.Area) -> None:
        self.low, self.high = np.array(open_part(area), float)
        self.high[0] = self.low[0] + max(self._share * (self.high[0] - self.low[0]), 1)

    def holds(self, spot: Floats) -> bool:
        return bool(((self.low <= spot) & (spot < self.high)).all())

    def to_spots(self, points: Floats) -> Floats:
        return (points - self._middle) * self._scale + (self.low + self.high) / 2

    def to_point(self, spot: Floats) -> Floats:
        return (spot - (self.low + self.high) / 2) / self._scale + self._middle

    def take_hold(self, spot: Floats) -> None:
        """The photo follows the mouse until its button is released."""
        self._held = self.to_point(spot)

    def navigate(self, event: bpy.types.Event, spot: Floats) -> bool:
        """Zoom or pan as the Image Editor does, and say whether the event was for that."""
        under, moved = self.to_point(spot), mouse_move(event)
        if self._held is not None and event.type in ("MOUSEMOVE", "MIDDLEMOUSE", "LEFTMOUSE"):
            self._middle = self._middle + self._held - under
            self._held = self._held if event.type == "MOUSEMOVE" else None
        elif not self.holds(spot):
            return False
        elif (event.type, event.value) == ("MIDDLEMOUSE", "PRESS"):
            self.take_hold(spot)
        elif event.type == "TRACKPADPAN":
            self._middle = self._middle - moved / self._scale
        elif event.type in (*WHEEL, "TRACKPADZOOM"):
            factor = WHEEL.get(event.type) or np.exp(moved[0] / 100)
            self._zoom = float(np.clip(self._zoom * factor, *ZOOMS))
            self._middle = self._middle + under - self.to_point(spot)
        else:
            return False
        return True

    @contextmanager
    def drawn(self, advice: str) -> Iterator[None]:
        """Draw the photo, then what the caller does, then a line of advice."""
        # The backdrop also goes under the toolbar and the header, which are see-through.
        drawing.draw_box(np.zeros(2), np.array([self.high[0], 2 * self.high[1]]), BACKDROP)
        with drawing.clipped(self.low, self.high):
            drawing.draw_picture(self._texture, *np.sort(self.to_spots(self._bounds), axis=0))
            yield
            height = BANNER_HEIGHT * drawing.ui_scale()
            drawing.draw_box(np.array([self.low[0], self.high[1] - height]), self.high, BANNER)
            drawing.draw_text(
                advice, (self.low[0] + self.high[0]) / 2, self.high[1] - 0.66 * height
            )

    @property
    def _scale(self) -> Floats:
        return self._zoom * ((self.high - self.low) / self._extent).min() * np.array([1, -1])

    @cached_property
    def _texture(self) -> gpu.types.GPUTexture:
        # A small photo is enlarged here, as the GPU would show its pixels as blocks.
        zoom = min(LONGEST_SIDE / max(self._pixels.shape), 4)
        way = cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC
        return drawing.texture_of(
            cv2.resize(self._pixels, None, fx=zoom, fy=zoom, interpolation=way)
        )


def mouse_spot(area: bpy.types.Area, event: bpy.types.Event) -> Floats:
    region = region_of(area, "WINDOW")
    return np.array([event.mouse_x - region.x, event.mouse_y - region.y], float)


def mouse_move(event: bpy.types.Event) -> Floats:
    return np.array([event.mouse_x - event.mouse_prev_x, event.mouse_y - event.mouse_prev_y], float)
