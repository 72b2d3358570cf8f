"""Glasses that are drawn on the mean head come back with their own measures."""

import numpy as np
import pytest
from drawn_wear import brow_bar, draw, glasses, together
from scipy.spatial import KDTree

from face_from_photo.core.colour import to_srgb
from face_from_photo.core.geometry.mesh import vertex_normals
from face_from_photo.core.library.zones import zones_of
from face_from_photo.core.material import ALBEDO, ALPHA
from face_from_photo.core.parts.glasses import glasses_pieces
from face_from_photo.core.vision.labels import GLASSES, Label


def fitted(drawn):
    (piece,) = glasses_pieces(drawn.shape, [drawn.sighting])
    return piece


def points_of(piece, name):
    chosen = piece.topology.triangle_groups == list(piece.materials).index(name)
    return piece.vertices[np.unique(piece.topology.triangles[chosen])]


def lens_size(piece):
    """The width and height of the left one, which ends in the middle of the rim."""
    lenses = points_of(piece, "Lenses")
    return np.ptp(lenses[lenses[:, 0] > 0, :2], axis=0)


@pytest.fixture(scope="module")
def plain():
    drawn = draw(glasses())
    return drawn.shape, fitted(drawn)


@pytest.mark.parametrize(
    ("width", "height", "rim", "power", "yaw"),
    [
        (0.054, 0.04, 0.004, 3, 0),
        (0.048, 0.046, 0.0012, 2, 0),
        (0.055, 0.03, 0.0025, 4, -20),
        (0.06, 0.052, 0.006, 3, 30),
    ],
)
def test_size_and_shape_come_back(width, height, rim, power, yaw):
    drawn = draw(glasses(width, height, rim, power), yaw)
    piece = fitted(drawn)
    assert lens_size(piece) == pytest.approx([width - rim, height - rim], abs=0.003)
    assert drawn.overlap(piece, *GLASSES) > 0.82


@pytest.mark.parametrize("rim", [0.0012, 0.003, 0.0055])
def test_the_rim_has_its_width(rim):
    piece = fitted(draw(glasses(rim=rim)))
    below = points_of(piece, "Lenses")[:, 1].min() - points_of(piece, "Frame")[:, 1].min()
    assert 2 * below == pytest.approx(rim, abs=0.0008)


@pytest.mark.parametrize("colour", [(20, 20, 22), (150, 25, 35), (240, 240, 235)])
def test_the_frame_has_its_colour(colour):
    materials = fitted(draw(glasses(rim=0.005, colour=colour))).materials
    assert to_srgb(np.array(materials["Frame"].colour)) == pytest.approx(colour, abs=20)
    assert materials["Lenses"].opacity < 0.1


def test_sunglasses_have_their_tint():
    lenses = fitted(draw(glasses(0.058, 0.048, tint=(30, 55, 35)))).materials["Lenses"]
    assert lenses.maps[ALPHA].min() > 220
    assert lenses.maps[ALBEDO].mean((0, 1)) == pytest.approx([22, 54, 33], abs=12)


def test_a_side_view_gives_the_height_and_a_usual_width():
    piece = fitted(draw(glasses(height=0.048), 80))
    width, height = lens_size(piece)
    assert height == pytest.approx(0.044, abs=0.006)
    assert 0.044 < width < 0.06


def test_a_second_photo_gives_the_temples_their_colour():
    front, side = draw(glasses()), draw(glasses(colour=(30, 120, 60)), 75)
    (piece,) = glasses_pieces(*together(front, side))
    frame, temples = (
        to_srgb(np.array(piece.materials[one].colour)) for one in ("Frame", "Temples")
    )
    assert frame.max() < 40
    assert temples == pytest.approx((30, 120, 60), abs=25)


@pytest.mark.parametrize(("extra", "top"), [([], 0.033), (brow_bar(0.0445), 0.045)])
def test_a_brow_bar_only_where_there_is_one(extra, top):
    frame = points_of(fitted(draw(glasses(0.058, 0.048, 0.002) + extra)), "Frame")
    assert frame[abs(frame[:, 0]) < 0.002, 1].max() == pytest.approx(top, abs=0.003)


def test_the_two_halves_are_alike(plain):
    vertices = plain[1].vertices
    assert KDTree(vertices).query(vertices * [-1, 1, 1])[0].max() < 0.001


def test_they_stay_outside_the_skin_in_a_blink(plain):
    shape, piece = plain
    library, zones = shape.library, zones_of(shape.library)
    blinking = shape.vertices + sum(
        library.expressions[f"eyeBlink{one}"] for one in ("Left", "Right")
    )
    outer = zones.skin & (library.openness > 0.4) & ~zones.ears
    skin, normals = blinking[outer], vertex_normals(blinking, library.skin)[outer]
    nearest = KDTree(skin).query(piece.vertices)[1]
    assert ((piece.vertices - skin[nearest]) * normals[nearest]).sum(1).min() > -0.001
    lids = blinking[np.linalg.norm(blinking - shape.vertices, axis=1) > 0.004]
    assert KDTree(points_of(piece, "Lenses")).query(lids)[0].min() > 0.008


def test_they_rest_on_the_nose_and_the_ears(plain):
    shape, piece = plain
    zones = zones_of(shape.library)
    assert KDTree(shape.vertices[zones.skin]).query(points_of(piece, "Pads"))[0].min() < 0.002
    ears, temples = shape.vertices[zones.ears], points_of(piece, "Temples")
    tip = temples[temples[:, 2].argmin()]
    assert tip[2] < ears[:, 2].min()
    assert tip[1] < ears[:, 1].max() - 0.015
    assert piece.rigid


@pytest.mark.parametrize("sheets", [[], glasses(level=0.1)], ids=["none", "on the forehead"])
def test_no_glasses_unless_they_are_on_the_eyes(sheets):
    drawn = draw(sheets)
    assert glasses_pieces(drawn.shape, [drawn.sighting]) == []


@pytest.mark.parametrize("seed", range(3))
def test_any_regions_give_a_sound_mesh(seed):
    random = np.random.default_rng(seed)
    drawn = draw([], random.uniform(-100, 100), random.uniform(-30, 30))
    shares = drawn.sighting.regions.shares
    shares[:] = 0
    shares[Label.FRAME + seed] = random.uniform(0.3 * seed, 1, shares.shape[1:])
    piece = fitted(drawn)
    assert abs(piece.vertices).max() < 0.13
    assert np.ptp(piece.topology.uv) <= 1
