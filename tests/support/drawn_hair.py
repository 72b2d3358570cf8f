"""Drawings of the mean head under hair of a known shape, with exact regions.

A hairdo is a function of the picture's x (to the right) and y (up), in metres from between the
ears. It gives the hair in front of the head, and the hair behind it.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from face_from_photo.core.geometry.camera import FRONT, Camera
from face_from_photo.core.geometry.raster import rasterise
from face_from_photo.core.library.format import load_library
from face_from_photo.core.library.zones import zones_of
from face_from_photo.core.shape.shape import Shape
from face_from_photo.core.vision.face_mesh import Face
from face_from_photo.core.vision.head_window import SIDE, SIZE
from face_from_photo.core.vision.labels import Label
from face_from_photo.core.vision.photo import Photo
from face_from_photo.core.vision.regions import Regions
from face_from_photo.core.vision.sighting import Sighting
from face_from_photo.core.vision.windows import Window

DISTANCE = 3.0
SKIN, BROWN, BLUE = (205, 160, 135), (90, 60, 35), (40, 110, 230)
X, Y = np.meshgrid(*[((np.arange(SIZE) + 0.5) / SIZE - 0.5) * SIDE * way for way in (1, -1)])
NOTHING = np.zeros((SIZE, SIZE), bool)
SKULL = 0.079, 0.094  # its half width, and its height above y = 0.04


def dome(thickness, x=X):
    """All within this distance of the skull, seen from the front, and straight down from there."""
    return np.hypot(x / (SKULL[0] + thickness), (Y - 0.04).clip(0) / (SKULL[1] + thickness)) < 1


def short(thickness=0.015, hairline=0.09):
    hair = dome(thickness) & (Y > 0.035)
    return hair & ((hairline < Y) | (abs(X) > 0.068)), hair


def loose(end, hairline=0.09):
    hair = dome(0.025) & (end < Y)
    return hair & ((hairline < Y) | (abs(X) > 0.066)), hair & (Y > -0.15)


def horseshoe():
    hair = dome(0.008) & (Y > 0.03) & (Y < 0.075)
    return hair & (abs(X) > 0.07), hair


def short_from_the_side(behind=NOTHING):
    """For a camera at 90 degrees, which has the face on the left."""
    hair = dome(0.012, X * 0.8) & (
        np.interp(X, [-0.06, -0.03, 0.03, 0.05], [0.09, 0.04, 0.04, -0.05]) < Y
    )
    return hair, hair | behind


def strands(degrees=0):
    """Brightness in stripes that are turned this far from upright, and 2 mm wide."""
    across = X * np.cos(np.radians(degrees)) + Y * np.sin(np.radians(degrees))
    return 1 + 0.2 * np.sin(across * 2 * np.pi / 0.004)


def frizz():
    noise = cv2.GaussianBlur(np.random.default_rng(0).normal(size=X.shape), (0, 0), 1.2)
    return 1 + 0.25 * noise / noise.std()


@dataclass(frozen=True)
class Drawn:
    camera: Camera
    sighting: Sighting
    labels: np.ndarray


def draw(hairdo, yaw=0, colour=BROWN, grain=None, hat=NOTHING, pictured=~NOTHING):
    """`yaw` is the camera's degrees round the head, towards its left."""
    library, (front, behind) = load_library(), hairdo
    turn = cv2.Rodrigues(np.radians([0.0, -yaw, 0.0]))[0]
    focal, centre = DISTANCE * SIZE / SIDE, np.full(2, SIZE / 2)
    camera = Camera(FRONT @ turn, np.array([0, 0, DISTANCE]), focal, centre, (SIZE, SIZE))
    head = rasterise(camera.project(library.mean), library.topology.triangles, camera.size)
    on_ear = zones_of(library).ears[library.topology.triangles[head.triangles]].all(1)
    flesh = head.image(np.where(on_ear, Label.EARS, Label.SKIN))
    clothes = -0.12 - 0.3 * abs(X) > Y
    labels = np.select(
        [hat, front, flesh > 0, clothes & (yaw == 0), behind],
        [Label.HEADWEAR, Label.HAIR, flesh, Label.CLOTHES, Label.HAIR],
    )
    hair = np.multiply.outer(strands() if grain is None else grain, colour)
    is_flesh = np.isin(labels, (Label.SKIN, Label.EARS))[..., None]
    pixels = np.where((labels == Label.HAIR)[..., None], hair, np.where(is_flesh, SKIN, BLUE))
    photo = Photo("drawn", cv2.GaussianBlur(pixels, (0, 0), 0.7).clip(0, 255).astype(np.uint8))
    shares = (labels == np.arange(len(Label))[:, None, None]) * pictured
    sighting = Sighting(photo, Face(np.zeros((478, 3))))
    vars(sighting)["regions"] = Regions(
        Window(*centre, SIZE), shares.astype(np.float32), pictured.astype(np.float32), True
    )
    return Drawn(camera, sighting, labels)


def seen_in(*drawings):
    """The shape and the sightings."""
    library = load_library()
    cameras = tuple(one.camera for one in drawings)
    shape = Shape(library, library.mean.astype(float), {}, ({},) * len(cameras), cameras)
    return shape, [one.sighting for one in drawings]
