from dataclasses import astuple, replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from face_from_photo.core.views.plan.framing import (
    ARCFACE_POINTS,
    HeadAngles,
    angles_of_head,
    five_points,
    head_rotation,
    turn,
)
from face_from_photo.core.views.plan.lighting import angles_of
from face_from_photo.core.views.plan.presets import CameraPreset, built_in
from face_from_photo.core.views.plan.spread import fixed
from face_from_photo.core.views.plan.view import plan_view
from face_from_photo.core.views.settings import ViewOptions


def plan(head, **choices):
    options = ViewOptions(**choices)
    return [plan_view(head, "a", options, index) for index in range(options.views)]


@settings(max_examples=100, derandomize=True, database=None, deadline=None)
@given(st.floats(-179, 179), st.floats(-89, 89), st.floats(-179, 179))
def test_angles_are_those_of_the_documented_convention(yaw, pitch, roll):
    rotation = head_rotation(HeadAngles(yaw, pitch, roll))
    assert np.allclose(
        np.diag([1, -1, -1]) @ turn(2, roll) @ turn(0, -pitch) @ turn(1, yaw), rotation
    )
    assert np.allclose(astuple(angles_of_head(rotation)), (yaw, pitch, roll), atol=1e-6)


def test_positive_is_right_up_and_counter_clockwise():
    nose, crown = np.array([0, 0, 1]), np.array([0, 1, 0])
    assert (head_rotation(HeadAngles(20, 0, 0)) @ nose)[0] > 0
    assert (head_rotation(HeadAngles(0, 20, 0)) @ nose)[1] < 0
    assert (head_rotation(HeadAngles(0, 0, 20)) @ crown)[0] < 0


@pytest.mark.parametrize("name", built_in(CameraPreset))
def test_every_camera_preset_keeps_the_face_in_the_picture(astronaut_head, name):
    for view in plan(astronaut_head, cameras=name, views=15, size=(92, 112)):
        seen = view.camera.project(five_points(view.landmarks))
        assert (seen > 0).all()
        assert (seen[:, :2] < (92, 112)).all()


def test_sweeps_reach_their_ends_and_a_turn_does_not_repeat(patch_head):
    def yaws(name):
        return [
            angles_of_head(v.camera.rotation).yaw for v in plan(patch_head, cameras=name, views=3)
        ]

    assert np.allclose(yaws("umist"), [-90, 0, 90])
    assert np.allclose(yaws("turntable"), [0, 120, -120])


def test_no_similarity_brings_an_arcface_crop_closer_to_the_template(astronaut_head):
    for view in plan(astronaut_head, framing="arcface", views=8):
        x, y, _ = view.camera.project(five_points(view.landmarks)).T
        one, none = np.ones(5), np.zeros(5)
        terms = np.r_[np.c_[x, -y, one, none], np.c_[y, x, none, one]]
        best = np.linalg.lstsq(terms, ARCFACE_POINTS.T.ravel(), rcond=None)[0]
        assert np.allclose(best, [1, 0, 0, 0], atol=1e-4)


def test_a_view_depends_on_seed_and_person_and_not_on_other_settings(patch_head):
    options = ViewOptions()

    def rotation(person="a", **changes):
        return plan_view(patch_head, person, replace(options, **changes), 3).camera.rotation

    assert (rotation() == rotation(views=9, lights="side", engine="raster")).all()
    assert (rotation("Jos\u00e9") == rotation("Jose\u0301")).all()
    assert not np.allclose(rotation(), rotation(seed=1))
    assert not np.allclose(rotation(), rotation("b"))


def test_lamps_follow_the_camera_or_the_head(patch_head):
    turned = CameraPreset(yaw=fixed(50))
    for lights, azimuth in (("flat", -50), ("yale-b", 0)):
        (view,) = plan(patch_head, cameras=turned, lights=lights, views=1)
        assert angles_of(view.lighting.lamps[0].direction)[0] == pytest.approx(azimuth)


def test_expressions_vary_and_leave_the_hair_alone(astronaut_head):
    views = plan(astronaut_head, views=40)
    assert len({view.expression for view in views}) >= 5
    assert len({view.key_values["eyeLookOutLeft"] for view in views}) >= 10
    assert {view.key_values["Hair Volume"] for view in views} == {1}
    (neutral,) = plan(astronaut_head, views=1, expressions="neutral")
    assert {name for name, value in neutral.key_values.items() if value} == {"Hair Volume"}
