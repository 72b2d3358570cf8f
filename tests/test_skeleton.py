import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from face_from_photo.core.errors import InputError
from face_from_photo.core.geometry.mesh import Tissue


def turned(head, mesh=None, /, **degrees):
    mesh = mesh or head.mesh
    rotations = {
        name.replace("_", "."): Rotation.from_euler("y", angle, degrees=True).as_matrix()
        for name, angle in degrees.items()
    }
    return head.skeleton.posed(mesh.vertices, mesh.skin_weights, rotations)


def test_the_rest_pose_moves_nothing_and_the_root_moves_everything(astronaut_head):
    head, root = astronaut_head, astronaut_head.skeleton.joints[0]
    assert_allclose(turned(head), head.vertices, atol=1e-7)
    expected = Rotation.from_euler("y", 40, degrees=True).apply(head.vertices - root) + root
    assert_allclose(turned(head, neck=40), expected, atol=1e-7)


def test_the_head_turns_as_one_with_its_teeth_and_parts_over_the_neck(astronaut_head, with_cards):
    head = with_cards(astronaut_head)
    pivot, turn = head.skeleton.joints[1], Rotation.from_euler("y", 30, degrees=True)
    moved, rigid = turned(head, head=30), turn.apply(head.vertices - pivot) + pivot
    inside = head.topology.vertices_of(Tissue.EYES, Tissue.TEETH)
    assert_allclose(moved[inside], rigid[inside], atol=1e-6)
    assert_allclose(head.landmarks.on(moved)[17:], head.landmarks.on(rigid)[17:], atol=1e-6)
    lowest = head.vertices[:, 1].argmin()
    assert np.linalg.norm(moved[lowest] - head.vertices[lowest]) < 0.002
    card = head.parts[-1].mesh
    assert_allclose(
        turned(head, card, head=30), turn.apply(card.vertices - pivot) + pivot, atol=1e-6
    )


def test_an_eye_turns_alone_about_its_own_centre(astronaut_head):
    head = astronaut_head
    moved = turned(head, eye_L=25)
    ball = np.linalg.norm(moved - head.vertices, axis=1) > 1e-6
    assert not (ball & ~(head.topology.vertices_of(Tissue.EYES) & (head.vertices[:, 0] > 0))).any()
    assert_allclose(moved[ball].mean(0), head.vertices[ball].mean(0), atol=2e-4)
    assert (head.landmarks.on(moved) - head.landmarks.on(head.vertices))[69, 0] > 0.004
    with pytest.raises(InputError, match="'tail' is not one of the joints"):
        turned(head, tail=1)
