"""Pieces on a head: their keys, their weights, and how they are carried."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from face_from_photo.core.geometry.mesh import Topology
from face_from_photo.core.head import HAIR_KEY
from face_from_photo.core.material import Material
from face_from_photo.core.parts.attachment import Piece, attach, bind, carried
from face_from_photo.core.skeleton import CHIN
from face_from_photo.core.views.plan.framing import FRAMED_BEYOND, with_pieces

TRIANGLE = Topology(np.arange(3), np.array([3]), np.eye(3)[:, :2], np.array([0]))


def piece_at(place, rigid):
    vertices = np.eye(3) * 0.002 + place
    return Piece("Cloth", TRIANGLE, vertices, {"Cloth": Material(1, 1.5)}, "headwear", rigid)


def test_only_cloth_on_the_skin_gets_its_keys_and_only_those_that_move_it(bald_head):
    chin = bald_head.landmarks.on(bald_head.vertices)[CHIN]
    pieces = [
        piece_at(chin, False),
        piece_at(chin, True),
        piece_at(chin + np.array([0, 0, 0.06]), False),
    ]
    on_chin, rigid, hanging = attach(bald_head, pieces).meshes[1:]
    opening = bald_head.landmarks.on(bald_head.shape_keys["jawOpen"])[CHIN]
    assert_allclose(on_chin.shape_keys["jawOpen"], [opening] * 3, atol=0.003)
    assert not {"eyeBlinkLeft", "browInnerUp", HAIR_KEY} & on_chin.shape_keys.keys()
    assert not rigid.shape_keys
    assert not hanging.shape_keys


def test_cloth_low_on_the_neck_goes_with_the_neck_and_a_rigid_piece_with_the_head(bald_head):
    low = bald_head.vertices[bald_head.vertices[:, 1].argmin()]
    cloth, rigid = attach(bald_head, [piece_at(low, False), piece_at(low, True)]).meshes[1:]
    assert cloth.skin_weights.argmax(1).tolist() == [0] * 3
    assert_allclose(cloth.skin_weights.sum(1), 1, atol=1e-5)
    assert rigid.skin_weights.tolist() == [[0, 1, 0, 0]] * 3


@pytest.mark.parametrize("rigid", [False, True])
def test_a_piece_is_carried_by_a_shift_and_a_scale_exactly(bald_head, rigid):
    piece = replace(piece_at([0, 0.14, 0], rigid), shape_keys={HAIR_KEY: np.full((3, 3), 0.01)})
    shift, skin = np.array([0.01, 0.02, 0.03]), bald_head.vertices
    moved = carried(piece, bald_head.topology, skin, skin + shift, 2)
    assert_allclose(moved.worn, 2 * (piece.worn + shift), atol=1e-7)


@pytest.mark.parametrize("rigid", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_neighbouring_points_move_alike(bald_head, rigid, seed):
    random = np.random.default_rng(seed)
    start, end = random.normal(0, 0.08, (2, 3))
    line = np.linspace(start, end, 20000)
    change = np.sin(bald_head.vertices * 30) * 0.005
    moves = bind(line, bald_head.topology, bald_head.vertices, rigid).on(change)
    assert abs(np.diff(moves, axis=0)).max() < 3e-4


def test_framing_takes_in_a_hat_but_not_all_of_a_brim_nor_hair_below_the_chin():
    skull = np.array([[-0.08, -0.1, -0.1], [0.08, 0.12, 0.1]])
    worn = np.array([[0, 0.15, 0], [0.3, 0.1, 0], [0, -0.3, 0]])
    points = with_pieces(skull, [worn])
    assert_allclose([points.min(0), points.max(0)], [skull[0], [0.08 + FRAMED_BEYOND, 0.15, 0.1]])
