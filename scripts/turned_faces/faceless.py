"""Pictures with no upright face in their middle: what the network must refuse, and backdrops."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from face_from_photo.core.arrays import Pixels
from face_from_photo.core.vision.detection import detect
from face_from_photo.core.vision.photo import read_photo
from face_from_photo.core.vision.windows import Pyramid, Window

from .sitters import middle_face
from .turning import CUT, CUT_ZOOM

FAINT = -2.5  # log-odds from which the detector's mistakes are kept
SIDES = (0.25, 0.6)  # of the photo: the range of a window's side
CLEAR = 0.6  # of the face's window: how far from its middle a faceless window's middle lies


def faceless(path: Path, has_bystanders: bool, random: np.random.Generator) -> Iterator[Pixels]:
    """(CUT, CUT, 3) a part of the photo away from its face, and what the detector mistakes there.

    Where there may be bystanders the part is turned on its side or over, and their faces with it.
    """
    pyramid = Pyramid(read_photo(path).pixels)
    if not (face := middle_face(pyramid, 0.0)):
        return
    own, (height, width) = face.window, pyramid.levels[0].shape[:2]
    angle = random.integers(1, 4) * np.pi / 2 if has_bystanders else 0.0
    side = random.uniform(*SIDES) * width
    x, y = random.uniform(side / 2, np.array([width, height]) - side / 2)
    mistakes = detect(pyramid, Window(x, y, side * CUT_ZOOM, angle), FAINT)
    for one in (Window(x, y, side / CUT_ZOOM), *(mistake.window for mistake in mistakes)):
        if np.hypot(one.x - own.x, one.y - own.y) > CLEAR * own.side or one.side < own.side / 3:
            yield pyramid.cut(replace(one, side=one.side * CUT_ZOOM, angle=angle), CUT)
