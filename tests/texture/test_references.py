"""The example photo's head against reference pictures.

After a change that is meant to alter heads, write them again, look at them, and commit them:

    WRITE_REFERENCES=1 pytest tests/texture/test_references.py
"""

import os
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

REFERENCES = Path(__file__).with_name("references")

BLUR, DETAIL_BLUR = 1.5, 5.0  # pixels
# In sRGB codes: the worst spot's colour, the mean, and the worst spot's fine detail. They are about
# twice the differences between OpenCV 4 and 5, and between processors with and without AVX.
TOLERANCES = (10, 0.4, 2.0)

OPEN_MOUTH = {"jawOpen": 0.7}
VIEWS = {  # the camera, the map and key values
    "front": ({"yaw": 0}, "albedo", {}),
    "front-lit": ({"yaw": 0}, "lit", {}),
    "three-quarter": ({"yaw": 40}, "albedo", {}),
    "side": ({"yaw": -90}, "albedo", {}),
    "back": ({"yaw": 165}, "albedo", {}),
    "mouth": ({"yaw": 10, "centre": (0, -0.05, 0.09), "width": 0.09}, "albedo", OPEN_MOUTH),
    "eyes": ({"yaw": 0, "centre": (0, 0.025, 0.08), "width": 0.1}, "albedo", {}),
    "eyes-lit": ({"yaw": 0, "centre": (0, 0.025, 0.08), "width": 0.1}, "lit", {"eyeBlinkLeft": 1}),
}


def differences(picture, reference):
    """The three measures of TOLERANCES. An edge may move by a pixel, as rounding makes it do."""
    sharp = [one.astype(np.float32) for one in (picture, reference)]
    new, old = (cv2.GaussianBlur(one, (0, 0), BLUR) for one in sharp)
    around = np.ones((3, 3), np.uint8)
    spots = [
        abs(one - one.clip(cv2.erode(other, around), cv2.dilate(other, around)))
        for one, other in ((new, old), (old, new))
    ]
    detail = (abs(sharp[0] - new) - abs(sharp[1] - old)).mean(2)
    detail = abs(cv2.GaussianBlur(detail, (0, 0), DETAIL_BLUR))
    return np.array([np.max(spots), abs(new - old).mean(), detail.max()])


@pytest.fixture(scope="module")
def head(astronaut, head_of):
    return head_of(np.asarray(Image.open(astronaut).convert("RGB")), atlas_size=1024)


@pytest.mark.parametrize("name", ["atlas", *VIEWS])
def test_the_head_is_like_its_reference(head, name, draw, camera_at, tmp_path):
    if name == "atlas":
        picture = cv2.resize(head.maps["albedo"], (256, 256), interpolation=cv2.INTER_AREA)
    else:
        camera, texture, key_values = VIEWS[name]
        picture = draw(head, camera_at(**camera), texture, **key_values)
    path = REFERENCES / f"{name}.png"
    if os.environ.get("WRITE_REFERENCES"):
        Image.fromarray(picture).save(path, optimize=True)
    reference = np.asarray(Image.open(path))
    Image.fromarray(np.hstack([reference, picture])).save(tmp_path / path.name)
    found = differences(picture, reference).round(2)
    assert (found < TOLERANCES).all(), f"off by {found}; both are in {tmp_path / path.name}"


def test_one_wrong_spot_is_noticed_and_rounding_is_not():
    reference = np.asarray(Image.open(REFERENCES / "front.png"))
    rounded = reference + np.random.default_rng(0).integers(-1, 2, reference.shape)
    assert (differences(rounded, reference) < TOLERANCES).all()
    spotted = reference.astype(int)
    spotted[110:115, 70:75] -= 25  # 8 mm of the cheek
    assert differences(spotted, reference)[0] > TOLERANCES[0]
