"""Changing a finished head's exposure, warmth and tint."""

from dataclasses import replace

import cv2
import numpy as np

from ..arrays import Pixels
from ..colour import to_linear, to_srgb
from ..head import Head, Part
from ..material import ALPHA
from ..options import Grade


def regraded(head: Head, grade: Grade) -> Head:
    """The head with this grade in all its colour maps, in place of the one that they have."""
    if grade == head.grade:
        return head
    codes = np.arange(256, dtype=np.uint8)[:, None, None]
    table = to_srgb(to_linear(codes) * np.array(grade.gains_over(head.grade)))
    # Parts that shared a map go on sharing it, so that it is stored and exported once.
    maps: dict[int, Pixels] = {
        id(pixels): pixels
        for part in head.parts
        for name, pixels in part.material.maps.items()
        if name != ALPHA
    }
    maps = {key: cv2.LUT(pixels, table) for key, pixels in maps.items()}

    def graded(part: Part) -> Part:
        own = {name: maps.get(id(pixels), pixels) for name, pixels in part.material.maps.items()}
        return replace(part, material=replace(part.material, maps=own))

    return replace(head, parts=tuple(map(graded, head.parts)), grade=grade)
