"""Each stage of the texture, on a picture that was painted to need it."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from face_from_photo.core.colour import LUMINANCE
from face_from_photo.core.geometry.mesh import Tissue, flipped
from face_from_photo.core.library.format import load_library
from face_from_photo.core.library.zones import zones_of
from face_from_photo.core.options import Adjustments
from face_from_photo.core.pipeline.reconstruct import fit_to
from face_from_photo.core.pipeline.refit import refit
from face_from_photo.core.texture.mapping import map_photo
from face_from_photo.core.vision import landmarks as lm
from face_from_photo.core.vision.faces import choose_face
from face_from_photo.core.vision.photo import Photo
from face_from_photo.core.vision.sighting import Sighting

LIBRARY = load_library()
ZONES = zones_of(LIBRARY)
X, Y, Z = LIBRARY.mean.T
FOREHEAD, LEFT_CHEEK = 151, 425  # landmarks


def near(landmark, metres):
    place = LIBRARY.landmarks[[landmark]].on(LIBRARY.mean)
    return ZONES.skin & (np.linalg.norm(LIBRARY.mean - place, axis=1) < metres)


def inside(outline, shape):
    return cv2.fillPoly(np.zeros(shape[:2], np.uint8), [outline.round().astype(np.int32)], 1) > 0


def grey(colour):
    return float(colour @ LUMINANCE)


@pytest.fixture(scope="module")
def untouched(head_of, pixels):
    return head_of(pixels)


def test_each_eyeball_is_painted_with_its_own_iris(pixels, points, head_of, draw, camera_at):
    irises, photo = [(60, 100, 160), (60, 130, 60)], pixels.copy()
    for side, colour in zip(lm.SIDES, irises, strict=True):
        centre, *rim = points[side[lm.RIGHT_IRIS]]
        radius = np.linalg.norm(rim - centre, axis=1).mean()
        out = np.hypot(*(np.indices(photo.shape[:2]).T + 0.5 - centre[::-1]).T) / radius
        photo[inside(points[side[lm.RIGHT_EYE]], photo.shape) & (out > 0.25) & (out < 1)] = colour
    head = head_of(photo, atlas_size=1024)
    # With the skin pushed away the whole ball shows, also where the lids hid it in the photo.
    bare = head.with_vertices(head.vertices - [0, 0, 0.1] * ZONES.sheet[:, None])
    ahead = dict.fromkeys(head.key_values, 0)
    for ball, colour in zip(LIBRARY.eyeballs, irises, strict=True):
        picture = draw(bare, camera_at(0, head.vertices[ball].mean(0), 0.024, 48), **ahead)
        millimetres = np.hypot(*(np.indices((48, 48)) - 23.5)) / 2
        pupil, iris, sclera = (
            np.median(picture[(millimetres > low) & (millimetres < high)], axis=0)
            for low, high in ((0, 1.2), (2.6, 4), (7.5, 9))
        )
        assert pupil.max() < 25
        np.testing.assert_allclose(iris, colour, atol=22)
        assert 140 < sclera.min() <= sclera.max() < 1.25 * sclera.min()


def test_the_mouth_has_the_photos_teeth_red_gums_and_a_dark_throat(
    pixels, points, untouched, head_of, colour_of
):
    teeth, mouth = (LIBRARY.topology.vertices_of(one) for one in (Tissue.TEETH, Tissue.MOUTH))
    front = Z[teeth].max() - 0.006 < Z
    red, green, blue = colour_of(untouched, mouth & front & ~ZONES.sheet)
    enamel = colour_of(untouched, teeth & front)
    throat = colour_of(untouched, mouth & (Z[teeth].max() - 0.045 > Z))
    stained = pixels.copy()
    stained[inside(points[lm.INNER_LIPS], pixels.shape), 2] //= 2
    yellow = colour_of(head_of(stained), teeth & front)
    assert red > 1.6 * max(green, blue) > 100
    assert enamel.min() > 180
    assert throat.max() < 60
    assert yellow[2] / yellow[0] < enamel[2] / enamel[0] - 0.12


def test_a_highlight_leaves_the_albedo_and_stays_in_the_lit_atlas(
    pixels, points, head_of, colour_of
):
    dim = pixels * 0.7
    out = np.hypot(*(np.indices(pixels.shape[:2]).T - points[LEFT_CHEEK, ::-1]).T)
    glare = 190**2 * np.exp(-((out / 5) ** 2))[..., None]
    head = head_of(np.sqrt(dim**2 + glare).clip(0, 255).astype(np.uint8))
    spot, around = near(LEFT_CHEEK, 0.004), near(LEFT_CHEEK, 0.02) & ~near(LEFT_CHEEK, 0.012)
    albedo, lit = (
        grey(colour_of(head, spot, name)) / grey(colour_of(head, around, name))
        for name in ("albedo", "lit")
    )
    assert lit > 1.5
    assert albedo < 1.4


@pytest.fixture(scope="module")
def marked(untouched, draw, camera_at):
    """A photo at any yaw of the example's head, with a dark spot on the side of its left cheek."""
    spot = np.argmin(np.linalg.norm(LIBRARY.mean - [0.065, -0.02, 0.045], axis=1))
    atlas = untouched.maps["albedo"].copy()
    u, v = untouched.topology.uv[untouched.topology.corners == spot][0]
    cv2.circle(atlas, (int(u * len(atlas)), int((1 - v) * len(atlas))), 7, (120, 75, 55), -1)

    def darkness(head, side):
        """Of the darkest spot on that side's cheek, against the cheek."""
        centre = head.vertices[spot] * [side, 1, 1]
        picture = cv2.blur(draw(head, camera_at(60 * side, centre, 0.025, 25)) @ LUMINANCE, (3, 3))
        return picture.min() / np.quantile(picture, 0.75)

    head = untouched.with_maps(albedo=atlas)
    return lambda yaw: draw(head, camera_at(yaw, width=0.45, side=450)), darkness


def test_the_far_cheek_is_the_mirror_image_of_the_near_one(marked, head_of):
    photo, darkness = marked
    head = head_of(photo(35))
    assert darkness(head, 1) < 0.65
    assert darkness(head, -1) == pytest.approx(darkness(head, 1), abs=0.1)


def test_a_further_photo_adds_what_the_main_one_hides(marked, head_of):
    photo, darkness = marked
    one, two = head_of(photo(-25)), head_of(photo(-25), photo(35))
    assert darkness(two, 1) < 0.65
    assert min(darkness(one, 1), darkness(two, -1)) > 0.75


def test_a_further_photo_takes_on_the_main_ones_colours(marked, head_of, colour_of):
    photo, _ = marked
    cold = (photo(35) * [0.75, 0.85, 0.95]).astype(np.uint8)
    head = head_of(photo(-25), cold)
    cheeks = (ZONES.from_face == 0) & (abs(X) > 0.055) & (abs(Y + 0.02) < 0.02)
    from_main, from_further = (colour_of(head, cheeks & (X * side > 0)) for side in (-1, 1))
    np.testing.assert_allclose(from_further, from_main, rtol=0.06)


def test_the_mapping_puts_the_lips_on_the_photos_when_the_camera_misses_them(pixels, points):
    photo = Photo("photo", pixels)
    sighting = Sighting(photo, choose_face(photo))
    shape = refit(fit_to([sighting], LIBRARY)[0], Adjustments()).shape
    shape = replace(shape, vertices=shape.vertices + np.array([0, 0.003, 0]))
    mapping, camera = map_photo(shape, 0, sighting, False, 1000), shape.cameras[0]
    # The mapping's places and its own camera are both of a crop, which the photo's points go into.
    small, edges = mapping.camera, np.r_[lm.INNER_LIPS, lm.EYES]
    wanted = (points[edges] - camera.centre) * small.focal / camera.focal + small.centre
    mapped = LIBRARY.landmarks[edges].on(mapping.places) * small.size
    projected = small.project(LIBRARY.landmarks[edges].on(shape.posed(0)))[:, :2]
    before, after = (
        np.linalg.norm(one - wanted, axis=1).mean() * small.metres_per_pixel()
        for one in (projected, mapped)
    )
    assert before > 0.0025
    assert after < 0.0005


def test_the_photo_texture_has_a_smooth_margin_of_the_heads_colours(untouched, colour_of):
    picture = untouched.maps["photo"]
    corner = picture[: len(picture) // 12, : len(picture) // 12]
    scalp = colour_of(untouched, ZONES.skin & (Y > 0.1), "lit")
    assert np.linalg.norm(corner.mean((0, 1)) - scalp) < 30
    assert cv2.Laplacian(corner, cv2.CV_32F).std() < 1.5


def test_the_photo_texture_has_the_face_in_place_and_smears_it_nowhere(untouched):
    size, topology = np.array(untouched.camera.size), untouched.topology
    pixels = flipped(untouched.mesh.photo_uv) * size
    projected = untouched.camera.project(untouched.posed())[topology.corners, :2]
    misses = np.linalg.norm(pixels - projected, axis=1) * untouched.camera.metres_per_pixel()
    in_the_open = near(lm.NOSE_TIP, 0.045) & (LIBRARY.openness > 0.5)
    assert misses[in_the_open[topology.corners]].max() < 0.002
    spans = np.ptp(pixels.reshape(-1, 4, 2), axis=1)[topology.groups == Tissue.SKIN]
    assert (spans / size).max() < 0.125
    # The back of the head lies behind the face, and must not wear it.
    nose = untouched.camera.project(untouched.posed()[near(lm.NOSE_TIP, 0.01)])[:, :2].mean(0)
    behind = pixels[(ZONES.skin & (Z < -0.05))[topology.corners]]
    assert np.linalg.norm(behind - nose, axis=1).min() * untouched.camera.metres_per_pixel() > 0.04


def test_a_grey_photo_gives_a_grey_head(pixels, head_of):
    head = head_of(cv2.merge([cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)] * 3))
    assert [np.ptp(picture, axis=2).max() for picture in head.maps.values()] == [0, 0, 0]
