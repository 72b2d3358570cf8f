"""Pictures of a photo's faces with their landmarks, to show what was found."""

import cv2
import numpy as np

from ..arrays import Floats
from . import landmarks as lm
from .faces import find_faces
from .photo import Photo
from .windows import Pyramid, Window

SIDE = 256  # pixels, the most that Blender keeps of a preview
SHOWN = np.r_[lm.MULTI_PIE, lm.PUPILS]
DOT_COLOUR, DOT_RADIUS = (90, 255, 140), 2  # a green that no skin has, and pixels


def draw_faces(photo: Photo) -> tuple[int, list[Floats]]:
    """How many faces there are, and each upright, largest first, or else the whole photo.

    A picture is (SIDE, SIDE, 4), bottom row first.
    """
    pyramid, (height, width) = Pyramid(photo.pixels), photo.pixels.shape[:2]
    pictures = [_draw(pyramid, face.window, face.points[SHOWN, :2]) for face in find_faces(photo)]
    whole = Window(width / 2, height / 2, max(width, height))
    return len(pictures), pictures or [_draw(pyramid, whole, np.empty((0, 2)))]


def _draw(pyramid: Pyramid, window: Window, points: Floats) -> Floats:
    picture = pyramid.cut(window, SIDE, cv2.BORDER_CONSTANT)
    for x, y in window.to_window(points) * SIDE:
        cv2.circle(picture, (int(x), int(y)), DOT_RADIUS, DOT_COLOUR, cv2.FILLED, cv2.LINE_AA)
    return cv2.cvtColor(picture, cv2.COLOR_RGB2RGBA)[::-1].astype(np.float32) / 255
