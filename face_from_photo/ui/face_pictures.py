"""Pictures of a photo's faces with their landmarks, to show what was found."""

from pathlib import Path

import cv2
import numpy as np

from ..core.arrays import Floats
from ..core.errors import InputError
from ..core.vision import landmarks as lm
from ..core.vision.faces import find_faces
from ..core.vision.inference import Pyramid
from ..core.vision.photo import read_photo

SIDE = 256  # pixels, the most that Blender keeps of a preview
SHOWN = np.r_[lm.MULTI_PIE, lm.PUPILS]
COLOUR = (90, 255, 140)


def draw_faces(path: Path) -> list[Floats]:
    """Each face upright, largest first, as Blender's (SIDE, SIDE, 4) floats: bottom row first."""
    photo = read_photo(path)
    faces = find_faces(photo)
    if not faces:
        raise InputError(f"{path}: no face found")
    pyramid = Pyramid(photo.pixels)
    pictures = []
    for face in faces:
        picture = pyramid.cut(face.window, SIDE, cv2.BORDER_CONSTANT)
        for x, y in face.window.to_window(face.points[SHOWN, :2]) * SIDE:
            cv2.circle(picture, (int(x), int(y)), 1, COLOUR, -1, cv2.LINE_AA)
        pictures.append(cv2.cvtColor(picture, cv2.COLOR_RGB2RGBA)[::-1].astype(np.float32) / 255)
    return pictures
