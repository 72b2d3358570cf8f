"""Pictures of a photo's faces with their landmarks, to show what was found."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from ..core.arrays import Floats
from ..core.vision import landmarks as lm
from ..core.vision.faces import find_faces
from ..core.vision.inference import Pyramid, Window
from ..core.vision.photo import read_photo

SIDE = 256  # pixels, the most that Blender keeps of a preview
SHOWN = np.r_[lm.MULTI_PIE, lm.PUPILS]
COLOUR = (90, 255, 140)


@dataclass(frozen=True, eq=False)
class FacePictures:
    count: int  # of faces with landmarks
    # (SIDE, SIDE, 4), bottom row first: each face upright, largest first, or else the whole photo.
    pictures: list[Floats]


def draw_faces(path: Path) -> FacePictures:
    photo = read_photo(path)
    pyramid, (height, width) = Pyramid(photo.pixels), photo.pixels.shape[:2]
    pictures = [_draw(pyramid, face.window, face.points[SHOWN, :2]) for face in find_faces(photo)]
    whole = Window(width / 2, height / 2, max(width, height))
    return FacePictures(len(pictures), pictures or [_draw(pyramid, whole, np.empty((0, 2)))])


def _draw(pyramid: Pyramid, window: Window, points: Floats) -> Floats:
    picture = pyramid.cut(window, SIDE, cv2.BORDER_CONSTANT)
    for x, y in window.to_window(points) * SIDE:
        cv2.circle(picture, (int(x), int(y)), 2, COLOUR, -1, cv2.LINE_AA)
    return cv2.cvtColor(picture, cv2.COLOR_RGB2RGBA)[::-1].astype(np.float32) / 255
