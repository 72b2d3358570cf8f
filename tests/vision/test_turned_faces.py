"""Faces that the mesh network cannot read, or misreads."""

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from face_from_photo.core.geometry.camera import FRONT
from face_from_photo.core.library.format import load_library
from face_from_photo.core.vision import landmarks as lm
from face_from_photo.core.vision.face_mesh import Face
from face_from_photo.core.vision.faces import choose_face, find_faces
from face_from_photo.core.vision.photo import Photo, read_photo
from face_from_photo.core.vision.turned_face import USUAL_WINDOW, turned_window


def seen(yaw, pitch=0.0, roll=0.0):
    """The mean head's landmarks at a pixel a millimetre, turned and then rolled in the picture."""
    library = load_library()
    turn = Rotation.from_euler("xy", [pitch, yaw], degrees=True).as_matrix()
    lean = Rotation.from_euler("z", roll, degrees=True).as_matrix()
    return 1000 * library.landmarks.on(library.mean).astype(float) @ (lean @ FRONT @ turn).T


@pytest.mark.parametrize("seed", range(8))
def test_yaw_and_window_do_not_depend_on_the_roll(seed):
    yaw, roll = np.random.default_rng(seed).uniform([-105, -180], [105, 180])
    points = seen(yaw, roll=roll)
    assert lm.yaw(points) == pytest.approx(yaw, abs=1)
    assert Face(points).is_turned == (abs(yaw) > 53)
    window, upright = turned_window(points), turned_window(seen(yaw))
    assert window.side == pytest.approx(1000 * USUAL_WINDOW, rel=0.03)
    assert np.allclose(window.to_window(points[:, :2]), upright.to_window(seen(yaw)[:, :2]))
    assert abs(window.to_window(points[:, :2]) - 0.5).max() < 0.45


def test_irises_stand_in_the_middle_of_the_eyes():
    points = lm.with_irises(seen(0))
    for side in lm.SIDES:
        assert np.allclose(
            points[side[lm.RIGHT_IRIS[0]]], points[side[lm.RIGHT_EYE]].mean(0), atol=4
        )
    rim = points[lm.RIGHT_IRIS[1:]] - points[lm.RIGHT_IRIS[0]]
    assert np.allclose(rim[:, :2], 5.8 * np.array([[1, 0], [0, -1], [-1, 0], [0, 1]]), atol=0.4)


def veiled(pixels, kind):
    """The astronaut's face, with something in front of it."""
    pixels, random = cv2.resize(pixels[:256, 100:356], (512, 512)), np.random.default_rng(0)
    if kind == "strands":
        for x, lean in random.normal([230, 20], [45, 25], (16, 2)):
            cv2.line(pixels, (int(x), 90), (int(x + lean), 340), (70, 50, 30), 2, cv2.LINE_AA)
    else:
        for middle in ((205, 205), (297, 211)):
            cv2.ellipse(pixels, middle, (44, 36), 4, 0, 360, (8, 8, 10), -1, cv2.LINE_AA)
        cv2.rectangle(pixels, (90, 60), (420, 178), (30, 40, 90), -1)
    return pixels


@pytest.mark.parametrize("kind", ["strands", "sunglasses and a hat"])
def test_a_half_hidden_face_is_found(astronaut, kind):
    pixels = read_photo(astronaut).pixels
    true = (choose_face(Photo("", pixels)).points[lm.OUTER_LIPS, :2] - [100, 0]) * 2
    (face,) = find_faces(Photo("", veiled(pixels, kind)))
    assert not face.is_turned
    assert np.linalg.norm(face.points[lm.OUTER_LIPS, :2] - true, axis=1).mean() < 12  # 8 mm


@pytest.mark.parametrize("seed", range(3))
def test_blots_in_the_colours_of_skin_and_hair_are_no_face(seed):
    noise = np.random.default_rng(seed).normal(size=(24, 24))
    shade = cv2.resize(noise, (320, 320), interpolation=cv2.INTER_CUBIC)[..., None]
    pixels = np.uint8(np.multiply([225, 175, 150], (0.7 + 0.35 * shade).clip(0.1, 1)))
    assert not find_faces(Photo("", pixels))
