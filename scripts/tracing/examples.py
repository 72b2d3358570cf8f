"""Cuts of mouths and eyes, with the outlines that the teacher reads there."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from face_from_photo.core.arrays import Floats, Pixels
from face_from_photo.core.vision import landmarks as lm
from face_from_photo.core.vision.detection import detect, same_face
from face_from_photo.core.vision.face_mesh import read_mesh, window_around
from face_from_photo.core.vision.outlines import Outline
from face_from_photo.core.vision.windows import Pyramid, Window

from ..parsing.photos import SIZE, squares

TEACHER, TEACHER_SIZE = "teachers/face_landmarks_detector.tflite", 256
USUAL_FACE = Window(SIZE / 2, SIZE / 2, 0.6 * SIZE)  # where every set has its subject
LEAST_PRESENCE = 8.0  # log-odds; the mesh network misreads the faces that it gives less
MARGIN = 1.5  # a cut over its outline's window, which leaves room to shift and turn it
# Of the window's side. Where the teacher's two readings are further apart, it is guessing.
MOST_DISAGREEMENT = 0.025


@dataclass(frozen=True, eq=False)
class Reading:
    name: str
    pixels: Pixels
    rough: Floats  # (468, 3) the mesh network's landmarks, which place the windows
    taught: Floats  # (2, 478, 2) the teacher's, as it is and mirrored


@dataclass(frozen=True, eq=False)
class Example:
    name: str
    pixels: Pixels  # over MARGIN times the outline's window
    points: Floats  # (n, 2) from -1 to 1 across that window


def rough_landmarks(pyramid: Pyramid) -> Floats | None:
    """(468, 3) of a square's subject; None if the mesh network cannot read that face."""
    faces = (one.window for one in detect(pyramid, Window(SIZE / 2, SIZE / 2, SIZE)))
    window = next((one for one in faces if same_face(one, USUAL_FACE)), USUAL_FACE)
    rough, presence, _ = read_mesh(pyramid, window_around(read_mesh(pyramid, window).points))
    return rough if presence > LEAST_PRESENCE else None


def readings(data: Path) -> Iterator[Reading]:
    teacher = cv2.dnn.readNetFromTFLite(str(data / TEACHER))

    def taught(pyramid: Pyramid, window: Window) -> Floats:
        teacher.setInput(cv2.dnn.blobFromImage(pyramid.cut(window, TEACHER_SIZE), 1 / 255))
        points = teacher.forward("Identity").reshape(-1, 3)[:, :2] / TEACHER_SIZE
        return window.to_picture(points)[lm.SIDES[window.mirrored]]

    for square in (one for one in squares(data) if not one.held_out):
        pyramid = Pyramid(pixels := square.pixels())
        if (rough := rough_landmarks(pyramid)) is not None:
            first = taught(pyramid, window_around(rough))
            second = taught(pyramid, replace(window_around(first), mirrored=True))
            yield Reading(square.name, pixels, rough, np.array([first, second]))


def examples_of(reading: Reading, outline: Outline, size: int) -> Iterator[Example]:
    """The outline as it is and mirrored, for a network whose pictures are `size` pixels across."""
    for mirrored in (False, True):
        window = outline.window(reading.rough, mirrored)
        both = window.to_window(reading.taught[:, lm.SIDES[mirrored][outline.landmarks]])
        if np.linalg.norm(both[0] - both[1], axis=1).mean() < MOST_DISAGREEMENT:
            wider = replace(window, side=window.side * MARGIN)
            pixels = Pyramid(reading.pixels).cut(wider, int(size * MARGIN))
            yield Example(reading.name, pixels, both.mean(0) * 2 - 1)
