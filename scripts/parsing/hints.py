"""What MediaPipe's networks see in a square: its subject's landmarks, hair and outline."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from face_from_photo.core.arrays import Floats, Pixels
from face_from_photo.core.vision import landmarks as lm
from face_from_photo.core.vision.detection import detect, same_face
from face_from_photo.core.vision.face_mesh import read_face, read_mesh, window_around
from face_from_photo.core.vision.person import person_mask
from face_from_photo.core.vision.windows import Pyramid, Window

from .photos import SIZE

HAIR_INPUT = 512
USUAL_FACE = Window(SIZE / 2, SIZE / 2, 0.6 * SIZE)  # where every set has its subject


@dataclass(frozen=True, eq=False)
class Hints:
    points: Floats  # (478, 3) in the square's pixels
    presence: float  # the log-odds that those are a face's; side views get little
    hair: Pixels  # (SIZE, SIZE) from 0 to 255, on everybody in the square
    person: Pixels
    others: tuple[Window, ...]  # the faces of bystanders


@cache
def _hair_network(data: Path) -> cv2.dnn.Net:
    return cv2.dnn.readNetFromTFLite(str(data / "teachers/hair_segmentation.tflite"))


def hints_of(pixels: Pixels, data: Path) -> Hints:
    pyramid = Pyramid(pixels)
    faces = [one.window for one in detect(pyramid, Window(SIZE / 2, SIZE / 2, SIZE))]
    window = next((one for one in faces if same_face(one, USUAL_FACE)), USUAL_FACE)
    others = tuple(one for one in faces if not same_face(one, window))
    for _ in range(2):
        points, presence, _ = read_mesh(pyramid, window)
        window = window_around(points)
    points = read_face(pyramid, window).points if presence > 0 else np.zeros((lm.COUNT, 3))
    hair, person = _hair_mask(pixels, data), person_mask(pixels)
    return Hints(points, presence, _codes(hair), _codes(person), others)


def _hair_mask(pixels: Pixels, data: Path) -> Floats:
    # The fourth channel is the mask of a video's last frame.
    picture = np.pad(cv2.resize(pixels, (HAIR_INPUT, HAIR_INPUT)), ((0, 0), (0, 0), (0, 1)))
    network = _hair_network(data)
    network.setInput(cv2.dnn.blobFromImage(picture, 1 / 255))
    background, hair = network.forward().reshape(2, HAIR_INPUT, HAIR_INPUT)
    return cv2.resize((1 + np.tanh((hair - background) / 2)) / 2, (SIZE, SIZE))


def _codes(mask: Floats) -> Pixels:
    return cv2.convertScaleAbs(mask, alpha=255)
