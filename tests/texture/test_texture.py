import cv2
import numpy as np

from face_from_photo.core.colour import LUMINANCE, to_linear, to_srgb
from face_from_photo.core.geometry.mesh import Tissue
from face_from_photo.core.library.format import load_library
from face_from_photo.core.options import HeadOptions
from face_from_photo.core.pipeline.reconstruct import head_from
from face_from_photo.core.vision import landmarks as lm
from face_from_photo.core.vision.faces import choose_face, find_faces
from face_from_photo.core.vision.person import person_mask
from face_from_photo.core.vision.photo import Photo
from face_from_photo.core.vision.sighting import Sighting


def corner_colours(picture, uv):
    column, row = ((uv * [1, -1] + [0, 1]) * picture.shape[1::-1]).astype(int).T
    return picture[row, column].astype(float)


def at_landmark(head, atlas, landmark):
    """The atlas's texel under a landmark, as (row, column)."""
    landmarks = load_library().landmarks
    triangle = np.flatnonzero((head.topology.triangles == landmarks.vertices[landmark]).all(1))[0]
    u, v = landmarks.weights[landmark] @ head.topology.uv[head.topology.triangle_corners[triangle]]
    return int((1 - v) * len(atlas)), int(u * len(atlas))


def green(picture):
    return picture[..., 1].astype(int) - picture[..., [0, 2]].max(-1) > 25


def test_the_features_lie_where_the_photo_has_them(astronaut_head):
    head = astronaut_head
    found = choose_face(Photo("kept", head.maps["photo"])).points[:, :2]
    seen = head.camera.project(head.landmarks.on(head.posed()))[:, :2]
    misses = np.linalg.norm(seen - found[np.r_[lm.MULTI_PIE, lm.PUPILS]], axis=1)
    assert misses[31:].mean() < 0.025 * np.linalg.norm(seen[68] - seen[69])


def test_no_backdrop_reaches_any_stored_image(pixels, head_of):
    wall = person_mask(pixels)[..., None] < 0.5
    head = head_of(np.where(wall, np.uint8([30, 200, 50]), pixels), atlas_size=1024)
    assert wall.mean() > 0.3
    assert max(green(picture).mean() for picture in head.maps.values()) < 0.001
    assert not green(corner_colours(head.maps["photo"], head.mesh.photo_uv.clip(1e-6, 0.999))).any()


def test_a_bystander_stays_out_of_every_stored_image(pixels):
    other = np.roll(pixels[:, ::-1], -95, axis=1) * np.array([0.6, 1, 0.6])
    own = np.roll(pixels, 90, axis=1)
    group = np.where(person_mask(own)[..., None] > 0.5, own, other).astype(np.uint8)
    photo = Photo("group", group)
    faces = find_faces(photo, at_least=2)
    assert len(faces) == 2
    face = max(faces, key=lambda one: one.window.x)
    head = head_from([Sighting(photo, face)], load_library(), HeadOptions(atlas_size=512))
    assert max(green(picture).mean() for picture in head.maps.values()) < 0.002


def test_side_light_goes_and_a_mole_stays_on_its_cheek(pixels, points, head_of):
    gain = np.tile(0.7 + 0.45 * np.tanh((np.arange(600) - points[lm.NOSE_TIP, 0]) / 45), (600, 1))
    cv2.circle(gain, points[425].astype(int), 3, [0.25], -1)
    head = head_of(to_srgb(to_linear(pixels) * gain[..., None]), atlas_size=1024)

    def cheeks(atlas):
        grey = to_linear(atlas) @ LUMINANCE
        patches = [
            grey[row - 25 : row + 25, column - 25 : column + 25]
            for row, column in (at_landmark(head, atlas, n) for n in (205, 425))
        ]
        return np.diff(np.log([np.median(one) for one in patches]))[0], [
            one[15:35, 15:35].min() / np.median(one) for one in patches
        ]

    (lit, _), (left, (mirror_image, mole)) = cheeks(head.maps["lit"]), cheeks(head.maps["albedo"])
    assert abs(left) < 0.25 * abs(lit)
    assert mole < 0.45 < 0.6 < mirror_image


def test_the_back_is_bald_and_has_no_seam(astronaut_head):
    head, topology = astronaut_head, astronaut_head.topology
    x, y, z = load_library().mean[topology.corners].T
    colours = corner_colours(cv2.blur(head.maps["albedo"], (5, 5)), topology.uv)
    cheek = head.maps["albedo"][at_landmark(head, head.maps["albedo"], 205)]
    assert np.linalg.norm(colours[(z < -0.05) & (y < -0.1)].mean(0) - cheek) < 40
    assert np.linalg.norm(colours[(z < -0.07) & (y > 0.02)].mean(0) - cheek) < 40
    right, left = (
        (abs(x) < 1e-4) & (z < -0.03) & side
        for side in (topology.uv[:, 0] < 0.5, topology.uv[:, 0] > 0.5)
    )
    right, left = (
        colours[side][np.argsort(topology.corners[side], kind="stable")] for side in (right, left)
    )
    assert abs(right - left).mean() < 6


def test_teeth_are_on_the_teeth_and_not_on_the_lips(astronaut_head):
    head, library = astronaut_head, load_library()
    colours = corner_colours(head.maps["albedo"], head.topology.uv)
    paleness = colours[:, 1] / colours[:, 0]
    on_lips = np.isin(head.topology.corners, library.landmarks.vertices[lm.LOWER_INNER_LIP[2:9]])
    on_teeth = np.repeat(head.topology.groups == Tissue.TEETH, 4)
    assert paleness[on_lips].max() < 0.8 < np.median(paleness[on_teeth])
