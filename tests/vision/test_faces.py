import json
import os
import subprocess
from pathlib import Path

import cv2
import numpy as np
import pytest

from face_from_photo.core.errors import InputError
from face_from_photo.core.vision import landmarks as lm
from face_from_photo.core.vision.faces import choose_face, find_faces
from face_from_photo.core.vision.person import person_mask
from face_from_photo.core.vision.photo import Photo, read_photo


@pytest.fixture(scope="module")
def pixels(astronaut):
    return read_photo(astronaut).pixels


def landmarks(pixels):
    return choose_face(Photo("photo", np.ascontiguousarray(pixels))).points[:, :2]


def miss(found, expected):
    """The mean distance, over that of the eyes' outer corners."""
    return np.linalg.norm(found - expected, axis=1).mean() / np.linalg.norm(
        np.diff(expected[lm.EYE_CORNERS], axis=0)
    )


@pytest.mark.skipif("MEDIAPIPE_PYTHON" not in os.environ, reason="needs a Python with mediapipe")
def test_parity_with_the_mediapipe_package(pixels, tmp_path):
    close = cv2.resize(pixels[10:250, 105:345], (600, 600), interpolation=cv2.INTER_CUBIC)
    turned = cv2.warpAffine(close, cv2.getRotationMatrix2D((300, 300), 20, 1), (600, 600))
    np.save(tmp_path / "pictures.npy", [close, turned, close[:, ::-1] // 2])
    oracle = Path(__file__).with_name("mediapipe_oracle.py")
    subprocess.run([os.environ["MEDIAPIPE_PYTHON"], oracle, tmp_path], check=True, timeout=120)
    answers = json.loads((tmp_path / "answers.json").read_text())
    for picture, answer in zip(np.load(tmp_path / "pictures.npy"), answers, strict=True):
        ours = landmarks(picture)
        assert miss(ours[: lm.MESH_COUNT], np.array(answer["mesh"])) < 0.02
        apart = np.linalg.norm(np.diff(ours[lm.EYE_CORNERS], axis=0))
        assert np.linalg.norm(ours[lm.IRISES] - answer["irises"], axis=1).mean() < 0.02 * apart
        assert ((person_mask(picture)[::4, ::4] > 0.5) == answer["person"]).mean() > 0.98


def test_the_eyes_are_where_the_photo_has_them(pixels):
    np.testing.assert_allclose(landmarks(pixels)[lm.PUPILS], [[203.5, 101], [247, 104]], atol=2)


def test_a_mirrored_photo_gives_mirrored_landmarks(pixels):
    found = landmarks(pixels[:, ::-1])[lm.MIRROR] * [-1, 1] + [pixels.shape[1], 0]
    assert miss(found, landmarks(pixels)) < 0.01


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_a_photo_on_its_side_gives_the_same_face(pixels, quarters):
    found = landmarks(np.rot90(pixels, quarters))
    for _ in range(quarters):
        found = np.column_stack([len(pixels) - found[:, 1], found[:, 0]])
    assert miss(found, landmarks(pixels)) < 0.01


def test_a_small_face_in_a_large_photo(pixels):
    large = np.full((1200, 1600, 3), 110, np.uint8)
    large[700:1007, 900:1207] = cv2.resize(pixels, (307, 307), interpolation=cv2.INTER_AREA)
    assert miss((landmarks(large) - [900, 700]) * 512 / 307, landmarks(pixels)) < 0.025


def test_a_face_cut_by_the_border_is_read_whole(pixels):
    large = cv2.resize(pixels[:256, 100:356], None, fx=3, fy=3, interpolation=cv2.INTER_CUBIC)
    expected = landmarks(large)
    assert miss(landmarks(large[:, : int(expected[lm.PUPILS[1], 0])]), expected) < 0.05


def test_faces_count_from_the_largest(pixels):
    group = np.hstack([cv2.resize(pixels[:360, 50:410], (512, 512)), pixels])[:, ::-1].copy()
    first, second = find_faces(Photo("group", group))
    assert first.window.x > 512 > second.window.x
    with pytest.raises(InputError, match="no face 3"):
        choose_face(Photo("group", group), 3)
    with pytest.raises(InputError, match="group: 2 faces"):
        choose_face(Photo("group", group), unattended=True)


def test_no_face_is_invented(pixels):
    for picture in (pixels[280:], np.zeros((1, 1, 3), np.uint8), np.zeros((3, 900, 3), np.uint8)):
        with pytest.raises(InputError, match="photo: no face found"):
            landmarks(picture)
