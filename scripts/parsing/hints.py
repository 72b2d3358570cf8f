"""What MediaPipe's networks see in a square: its subject's landmarks, hair and outline."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from face_from_photo.core.arrays import Floats, Pixels
from face_from_photo.core.units import MM
from face_from_photo.core.vision import landmarks as lm
from face_from_photo.core.vision.detection import detect, same_face
from face_from_photo.core.vision.face_mesh import read_mesh, window_around
from face_from_photo.core.vision.faces import SURE_MESH
from face_from_photo.core.vision.head_window import SIDE, head_window
from face_from_photo.core.vision.person import person_mask
from face_from_photo.core.vision.windows import Pyramid, Window

from .photos import SIZE

HAIR_INPUT, LANDMARK_INPUT = 512, 256
TURNED = 0.6  # the sine of the turn beyond which the landmarks' outline is not the face's
USUAL_HEAD = Window(SIZE / 2, 0.48 * SIZE, 1.65 * SIZE)  # of FairFace's side views
USUAL_FACE = Window(SIZE / 2, SIZE / 2, 0.6 * SIZE)  # where every set has its subject


@dataclass(frozen=True, eq=False)
class Hints:
    points: Floats  # (478, 3) in the square's pixels
    presence: float  # the log-odds that those are a face's; side views get little
    hair: Pixels  # (SIZE, SIZE) from 0 to 255, on everybody in the square
    person: Pixels
    others: tuple[Window, ...]  # the faces of bystanders

    @property
    def well_read(self) -> bool:
        """Whether the landmarks can be trusted to outline the face and its features."""
        across = np.diff(self.points[lm.EYE_CORNERS], axis=0)[0]
        return self.presence > SURE_MESH and abs(across[2]) < TURNED * np.linalg.norm(across)

    @property
    def head(self) -> Window:
        """The window that the product would show the parser."""
        return head_window(self.points) if self.presence > SURE_MESH else USUAL_HEAD

    def millimetres(self, size: int) -> Floats:
        """(2, size, size) across and down from the head's middle, over the square at that size."""
        return (
            np.moveaxis(
                self.head.to_window((np.indices((size, size)).T + 0.5) * SIZE / size) - 0.5, -1, 0
            )
            * SIDE
            / MM
        )


@cache
def _teacher(data: Path, name: str) -> cv2.dnn.Net:
    return cv2.dnn.readNetFromTFLite(str(data / "teachers" / f"{name}.tflite"))


def hints_of(pixels: Pixels, data: Path) -> Hints:
    pyramid = Pyramid(pixels)
    faces = [one.window for one in detect(pyramid, Window(SIZE / 2, SIZE / 2, SIZE))]
    window = next((one for one in faces if same_face(one, USUAL_FACE)), USUAL_FACE)
    others = tuple(one for one in faces if not same_face(one, window))
    for _ in range(2):
        points, presence, _ = read_mesh(pyramid, window)
        window = window_around(points)
    points = landmarks_in(pyramid, window, data)
    hair, person = _hair_mask(pixels, data), person_mask(pixels)
    return Hints(points, presence, _codes(hair), _codes(person), others)


def landmarks_in(pyramid: Pyramid, window: Window, data: Path) -> Floats:
    """By Face Landmarker, which follows lips and lids further than the mesh network does."""
    network = _teacher(data, "face_landmarks_detector")
    network.setInput(cv2.dnn.blobFromImage(pyramid.cut(window, LANDMARK_INPUT), 1 / 255))
    points = network.forward("Identity").reshape(-1, 3) / LANDMARK_INPUT
    return np.column_stack([window.to_picture(points[:, :2]), points[:, 2] * window.side])


def _hair_mask(pixels: Pixels, data: Path) -> Floats:
    # The fourth channel is the mask of a video's last frame.
    picture = np.pad(cv2.resize(pixels, (HAIR_INPUT, HAIR_INPUT)), ((0, 0), (0, 0), (0, 1)))
    network = _teacher(data, "hair_segmentation")
    network.setInput(cv2.dnn.blobFromImage(picture, 1 / 255))
    background, hair = network.forward().reshape(2, HAIR_INPUT, HAIR_INPUT)
    return cv2.resize((1 + np.tanh((hair - background) / 2)) / 2, (SIZE, SIZE))


def _codes(mask: Floats) -> Pixels:
    return cv2.convertScaleAbs(mask, alpha=255)
