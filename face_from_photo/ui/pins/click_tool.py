"""Five clicks on a face that the detector did not find."""

from pathlib import Path

import bpy
import numpy as np

from ...core.arrays import Floats
from ...core.library.format import load_library
from ...core.options import CLICKS
from ...core.shape.clicks import CLICKED
from ...core.vision.photo import read_photo
from . import drawing
from .canvas import BANNER, CONTOUR, PINNED, SKETCH, Canvas

GUIDE = np.array([120, 140])  # pixels, of the sketch that shows where to click
GUIDE_SCALE = 700  # its pixels per metre


class ClickTool:
    keys = "Left click: place the point    Right click or Ctrl Z: take it back    Wheel: zoom"

    def __init__(self, path: Path) -> None:
        pixels, library = read_photo(path).pixels, load_library()
        self._size = np.array(pixels.shape[1::-1])
        whole = np.array([[0, 0], self._size], float)
        self.canvas = Canvas(pixels, whole, whole, 1.0)
        self._guide = library.landmarks.on(library.mean)[:, :2]
        self._guide -= (self._guide[SKETCH].min((0, 1)) + self._guide[SKETCH].max((0, 1))) / 2
        self.clicks = np.empty((0, 2))  # from 0 to 1 across and down

    def is_over(self, context: bpy.types.Context) -> bool:
        return len(self.clicks) == len(CLICKS)

    def handle(self, context: bpy.types.Context, event: bpy.types.Event, spot: Floats) -> bool:
        if not self.canvas.holds(spot):
            return False
        undoes = event.type == "Z" and (event.ctrl or event.oskey)
        click = self.canvas.to_point(spot) / self._size
        if event.value == "PRESS" and (undoes or event.type in ("RIGHTMOUSE", "BACK_SPACE")):
            self.clicks = self.clicks[:-1]
        elif (event.type, event.value) == ("LEFTMOUSE", "PRESS") and abs(click - 0.5).max() <= 0.5:
            self.clicks = np.vstack([self.clicks, click])
        # The scene is out of sight, so no key may reach it.
        return event.type not in ("MOUSEMOVE", "INBETWEEN_MOUSEMOVE", "ESC")

    def draw(self, context: bpy.types.Context) -> None:
        step = min(len(self.clicks), len(CLICKS) - 1)
        with self.canvas.drawn(f"{step + 1} of {len(CLICKS)}: click the {CLICKS[step]}"):
            drawing.draw_dots(self.canvas.to_spots(self.clicks * self._size), 4, PINNED)
            scale = drawing.ui_scale()
            drawing.draw_box(self.canvas.low, self.canvas.low + GUIDE * scale, BANNER)
            guide = self.canvas.low + (GUIDE / 2 + self._guide * GUIDE_SCALE) * scale
            drawing.draw_lines(guide[SKETCH], 1, CONTOUR)
            drawing.draw_dots(guide[CLICKED[step : step + 1]], 5, PINNED)
