"""Dragging landmarks on the photo, with the head following beside it."""

from pathlib import Path

import bpy
import numpy as np
from mathutils import Euler

from ...core.arrays import Floats, Pixels
from ...core.errors import InputError
from ...core.material import PHOTO
from ...core.options import Pin
from ...core.pipeline.refit import Refit, refit
from ...core.pipeline.stored_fit import Fit, find_photo
from ...core.vision.photo import read_photo
from ...scene.images import read_image
from ...scene.look import skin_image
from ...scene.record import read_camera
from ...scene.refitting import stored_fit
from ...scene.stored import RECORD, read_adjustments, required_head
from ..head import sources
from ..viewport import show_beside
from . import drawing
from .canvas import CONTOUR, PINNED, SHADOW, SKETCH, Canvas, mouse_move
from .fit_operators import adjust, why_not_refit

PHOTO_SHARE = 0.58  # of the view's width
REACH = 14  # pixels within which the mouse takes a landmark
# From the face's middle, in face sizes: how far the photo is kept, and how far it is first shown.
AROUND, FOCUS = 1.2, 0.68
TURN = 0.01  # radians for each pixel that the head is dragged


class PinTool:
    """The pins are read from the head at each redraw, so undo and the sliders show at once."""

    keys = "Drag a dot: pin it    Right click: unpin    Wheel: zoom    Drag the head: turn it"

    def __init__(self, context: bpy.types.Context) -> None:
        head = required_head(context)
        self._fit, self._text = stored_fit(head, sources.chosen_library(context)), _text_of(head)
        self._photo, self.canvas = 0, self._canvas_of(context, 0)
        self._near: int | None = None
        # While a landmark is dragged: its offset from the mouse, and the pins to go back to on Esc.
        self._drag: tuple[Floats, tuple[Pin, ...]] | None = None
        self._turning, self._turn = False, np.array([-0.5, 0.0])

    def is_over(self, context: bpy.types.Context) -> bool:
        return why_not_refit(context) is not None or _text_of(required_head(context)) != self._text

    def turn_to(self, context: bpy.types.Context, photo: int) -> None:
        if photo != self._photo and not self._drag:
            self._photo, self.canvas, self._near = photo, self._canvas_of(context, photo), None
            context.area.tag_redraw()

    def show_head(self, context: bpy.types.Context) -> None:
        rotation = Euler((np.pi / 2 + self._turn[1], 0, self._turn[0])).to_quaternion()
        show_beside(context.area, required_head(context), PHOTO_SHARE, rotation)

    def handle(self, context: bpy.types.Context, event: bpy.types.Event, spot: Floats) -> bool:
        if self._drag:
            self._follow(context, event, spot, *self._drag)
            return True
        press = event.type if event.value == "PRESS" else None
        if self._turning or (self._is_beside(spot) and press in ("LEFTMOUSE", "MIDDLEMOUSE")):
            if event.type in ("MOUSEMOVE", "INBETWEEN_MOUSEMOVE"):
                self._turn += mouse_move(event) * [-TURN, TURN]
                self.show_head(context)
            elif event.type in ("LEFTMOUSE", "MIDDLEMOUSE"):
                self._turning = press is not None
            return True
        fitted, was_near = self._fitted(context), self._near
        seen, handles = fitted.seen[self._photo], fitted.marks[self._photo].handles
        apart = np.linalg.norm(self.canvas.to_spots(seen[handles]) - spot, axis=1)
        is_near = self.canvas.holds(spot) and apart.min() < REACH * drawing.ui_scale()
        self._near = int(handles[apart.argmin()]) if is_near else None
        if self._near != was_near:
            context.area.tag_redraw()
        if self._near is not None and press == "LEFTMOUSE":
            grip = seen[self._near] - self.canvas.to_point(spot)
            self._drag = grip, fitted.adjustments.pins
            set_pin(context, self._photo, self._near, seen[self._near])
        elif press == "LEFTMOUSE" and self.canvas.holds(spot):
            self.canvas.take_hold(spot)
        elif press == "RIGHTMOUSE" and self._near in self._pinned(fitted):
            set_pin(context, self._photo, self._near, None)
            bpy.ops.ed.undo_push(message="Remove Pin")
        is_click = event.type.endswith("MOUSE")
        return is_click and (self.canvas.holds(spot) or self._is_beside(spot))

    def draw(self, context: bpy.types.Context) -> None:
        fitted = self._fitted(context)
        spots, marks = self.canvas.to_spots(fitted.seen[self._photo]), fitted.marks[self._photo]
        sketch = spots[SKETCH[marks.shown[SKETCH].all(1)]]
        with self.canvas.drawn("Drag each dot that is off to its place on the photo"):
            drawing.draw_lines(sketch, 2.4, SHADOW)
            drawing.draw_lines(sketch, 1.2, CONTOUR)
            if self._near is not None:
                drawing.draw_dots(spots[[self._near]], 6.5, drawing.WHITE)
            drawing.draw_dots(spots[marks.handles], 2.8, drawing.WHITE)
            drawing.draw_dots(spots[self._pinned(fitted)], 4, PINNED)

    def _follow(
        self,
        context: bpy.types.Context,
        event: bpy.types.Event,
        spot: Floats,
        grip: Floats,
        before: tuple[Pin, ...],
    ) -> None:
        assert self._near is not None
        if event.type == "MOUSEMOVE":
            point = (self.canvas.to_point(spot) + grip).clip(*self._limits)
            set_pin(context, self._photo, self._near, point)
        elif event.type in ("ESC", "RIGHTMOUSE"):
            adjust(context, pins=before)
            self._drag = None
        elif event.type in ("LEFTMOUSE", "WINDOW_DEACTIVATE"):
            bpy.ops.ed.undo_push(message="Move Pin")
            self._drag = None

    def _is_beside(self, spot: Floats) -> bool:
        """Whether a spot is in the part of the view that shows the head."""
        width = self.canvas.high[0] - self.canvas.low[0]
        beyond = (spot[0] - self.canvas.high[0]) * PHOTO_SHARE / (1 - PHOTO_SHARE)
        return bool(0 <= beyond < width and self.canvas.low[1] <= spot[1] < self.canvas.high[1])

    def _fitted(self, context: bpy.types.Context) -> Refit:
        return refit(self._fit, read_adjustments(required_head(context).data))

    def _pinned(self, fitted: Refit) -> list[int]:
        return [pin.landmark for pin in fitted.adjustments.pins if pin.photo == self._photo]

    def _canvas_of(self, context: bpy.types.Context, photo: int) -> Canvas:
        seen = self._fitted(context).seen[photo]
        middle, side = (seen.min(0) + seen.max(0)) / 2, np.ptp(seen, axis=0).max()
        self._limits, focus = (middle + np.array([[-1], [1]]) * side * by for by in (AROUND, FOCUS))
        paths = sources.photos_of(required_head(context))
        picture = _from_photo(self._fit, photo, paths, self._limits)
        if picture is None and photo:
            raise InputError("that photo has changed since the head was made")
        picture = picture or _from_head(required_head(context), self._fitted(context))
        return Canvas(*picture, focus, PHOTO_SHARE)


def set_pin(context: bpy.types.Context, photo: int, landmark: int, point: Floats | None) -> None:
    """Pin a landmark of the active head at a pixel of one of its photos, or unpin it."""
    before = read_adjustments(required_head(context).data).pins
    pins = [pin for pin in before if (pin.photo, pin.landmark) != (photo, landmark)]
    if point is not None:
        pins.append(Pin(landmark, float(point[0]), float(point[1]), photo))
    adjust(context, pins=tuple(sorted(pins)))


def _text_of(head: bpy.types.Object) -> str:
    return head.data[RECORD]["fit"]


def _from_photo(
    fit: Fit, index: int, paths: tuple[Path, ...], around: Floats
) -> tuple[Pixels, Floats] | None:
    """The photo around the face, and its bounds, if the file is still at hand."""
    try:
        photo = find_photo(fit, index, [read_photo(paths[index])]) if paths else None
    except InputError:
        return None
    if photo is None:
        return None
    bounds = around.astype(int).clip(0, photo.pixels.shape[1::-1])
    return photo.pixels[slice(*bounds[:, 1]), slice(*bounds[:, 0])], bounds.astype(float)


def _from_head(head: bpy.types.Object, fitted: Refit) -> tuple[Pixels, Floats]:
    """The part of the photo that the head holds, and its bounds."""
    crop, whole = read_camera(head.data), fitted.shape.cameras[0]
    bounds = (np.array([[0, 0], crop.size]) - crop.centre) * whole.focal / crop.focal + whole.centre
    return read_image(skin_image(head.data, PHOTO)), bounds
