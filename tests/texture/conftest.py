"""Making heads, and reading their textures, without the render engines and their lights."""

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from face_from_photo.core.geometry.camera import FRONT, Camera
from face_from_photo.core.geometry.mesh import flipped
from face_from_photo.core.geometry.raster import rasterise
from face_from_photo.core.library.format import load_library
from face_from_photo.core.options import HeadOptions
from face_from_photo.core.pipeline.reconstruct import head_from
from face_from_photo.core.vision.faces import choose_face
from face_from_photo.core.vision.photo import Photo, read_photo
from face_from_photo.core.vision.sighting import Sighting

BACKDROP = (90, 110, 140)
DISTANCE = 1.2  # metres


@pytest.fixture(scope="session")
def pixels(astronaut):
    """The example photo's head at twice the size. Shared: copy it before painting on it."""
    crop = read_photo(astronaut).pixels[:300, 75:375]
    return cv2.resize(crop, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)


@pytest.fixture(scope="session")
def points(pixels):
    """Its (478, 2) landmarks."""
    return choose_face(Photo("photo", pixels)).points[:, :2]


@pytest.fixture(scope="session")
def head_of():
    def made(*pictures, atlas_size=512):
        photos = [Photo(f"photo {number}", one) for number, one in enumerate(pictures)]
        sightings = [Sighting(photo, choose_face(photo)) for photo in photos]
        return head_from(sightings, load_library(), HeadOptions(atlas_size=atlas_size))

    return made


@pytest.fixture(scope="session")
def camera_at():
    """A square camera, `yaw` degrees towards the head's left, that frames `width` metres."""

    def camera(yaw, centre=(0, 0.01, 0), width=0.32, side=192):
        rotation = FRONT @ Rotation.from_euler("y", -yaw, degrees=True).as_matrix()
        translation = [0, 0, DISTANCE] - rotation @ centre
        focal = side * DISTANCE / width
        return Camera(rotation, translation, focal, np.full(2, side / 2), (side, side))

    return camera


@pytest.fixture(scope="session")
def draw():
    """One of a head's atlases as the camera sees it, unlit, with four samples a pixel."""

    def picture(head, camera, name="albedo", **key_values):
        topology, texture = head.topology, head.maps[name]
        fine = camera.cropped(np.zeros(2), 2, tuple(2 * side for side in camera.size))
        posed = head.posed({**head.key_values, **key_values})
        fragments = rasterise(fine.project(posed), topology.triangles, fine.size)
        texels = flipped(topology.uv) * len(texture) - 0.5
        texels = fragments.interpolate(texels, topology.triangle_corners)
        drawn = cv2.remap(texture, fragments.image(texels), None, cv2.INTER_LINEAR)
        drawn[~fragments.image(np.ones(len(texels), bool), False)] = BACKDROP
        return cv2.resize(drawn, camera.size, interpolation=cv2.INTER_AREA)

    return picture


@pytest.fixture(scope="session")
def colour_of():
    """The median of a map's codes at a mask of the library's vertices."""

    def colour(head, vertices, name="albedo"):
        texture, uv = head.maps[name], head.topology.uv[vertices[head.topology.corners]]
        assert len(uv)
        column, row = (flipped(uv) * len(texture)).astype(int).T
        return np.median(texture[row, column], axis=0)

    return colour
