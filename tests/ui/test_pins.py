"""Pins and sliders on a head in the scene, and what they must not disturb."""

from dataclasses import replace
from types import SimpleNamespace

import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import face_from_photo
from face_from_photo import api
from face_from_photo.core.library.format import load_library, save_library
from face_from_photo.core.material import ALBEDO
from face_from_photo.core.options import Adjustments, Pin
from face_from_photo.core.pipeline.refit import refit
from face_from_photo.core.shape.labels import eye_distance
from face_from_photo.core.vision.landmarks import CHIN
from face_from_photo.scene.images import read_image
from face_from_photo.scene.look import skin_image
from face_from_photo.scene.refitting import stored_fit
from face_from_photo.scene.retexturing import painted_images
from face_from_photo.scene.stored import (
    RECORD,
    find_photo_camera,
    read_adjustments,
    texture_is_stale,
)
from face_from_photo.ui.pins.click_tool import ClickTool
from face_from_photo.ui.pins.pin_tool import PinTool

ops = bpy.ops.face_from_photo


@pytest.fixture
def owner(settings, astronaut_head):
    return api.add_head(astronaut_head)


def sliders():
    return bpy.context.scene.face_from_photo_look


def pull_chin(owner):
    """Pin the chin lower, and give what that should do to the vertices."""
    fit = stored_fit(owner)
    free = refit(fit, Adjustments())
    pin = Pin(CHIN, *np.float32(free.seen[0, CHIN] + (0, 4)).tolist())
    ops.edit_pins(landmark=CHIN, position=pin[1:3])
    return refit(fit, Adjustments(pins=(pin,))).shape.vertices - free.shape.vertices


def assert_camera_sees_the_head(owner):
    head, scene = api.read_head(owner), bpy.context.scene
    width, height = scene.render.resolution_x, scene.render.resolution_y = head.camera.size
    bpy.context.view_layer.update()
    for index in (0, 1000, 3000):
        point = owner.matrix_world @ Vector(owner.data.vertices[index].co)
        x, y, _ = world_to_camera_view(scene, find_photo_camera(owner), point)
        expected = head.camera.project(head.vertices)[index, :2]
        assert_allclose([x * width, (1 - y) * height], expected, atol=0.05)


def test_a_refit_keeps_sculpting_own_keys_and_poses_and_can_be_taken_back(owner):
    keys = owner.data.shape_keys.key_blocks
    for key in keys:
        key.points[5].co.z += 0.01
    keys["jawOpen"].points[9].co.x += 0.02
    owner.shape_key_add(name="Horns", from_mix=False).points[7].co.z += 0.03
    keys["mouthSmileLeft"].value = 0.125
    before = api.read_head(owner)

    change = pull_chin(owner)
    after = api.read_head(owner)
    assert abs(change).max() > 0.003
    assert_allclose(after.vertices - before.vertices, change, atol=1e-6)
    for name in ("jawOpen", "Horns"):
        assert_allclose(after.shape_keys[name], before.shape_keys[name], atol=1e-6)

    look = sliders()
    look.likeness, look.expression, look.eye_distance = 0.2, 0, 80
    assert (keys["mouthSmileLeft"].value, keys["mouthSmileRight"].value) == (0.125, 0)
    look.likeness, look.expression = 1, 1
    ops.clear_eye_distance()
    ops.clear_pins()
    assert_allclose(api.read_head(owner).posed(), before.posed(), atol=1e-6)


def test_the_sliders_give_the_head_that_the_options_give(owner, astronaut):
    look = sliders()
    look.likeness, look.expression, look.eye_distance = 0.5, 1.5, 58
    options = api.HeadOptions(atlas_size=512, likeness=0.5, expression=1.5, eye_distance=58)
    found, expected = api.read_head(owner), api.reconstruct([astronaut], options)
    assert_allclose(found.posed(), expected.posed(), atol=1e-6)
    assert_array_equal(found.landmarks.vertices, expected.landmarks.vertices)
    assert_allclose(found.camera.position, expected.camera.position, atol=1e-6)
    assert_camera_sees_the_head(owner)


@pytest.mark.parametrize("applied", [False, True])
def test_the_eye_distance_is_true_in_centimetre_scenes(settings, astronaut_head, applied):
    bpy.context.scene.unit_settings.scale_length = 0.01
    owner = api.add_head(astronaut_head)
    owner.location, owner.rotation_euler = (30, 0, 170), (0, 0, 1)
    if applied:
        bpy.ops.object.transform_apply()
    natural = eye_distance(astronaut_head.landmarks, astronaut_head.vertices)
    assert sliders().eye_distance == pytest.approx(natural, abs=0.01)
    sliders().eye_distance = 70

    head = api.read_head(owner)
    assert_allclose(head.vertices, astronaut_head.vertices * 70 / natural, atol=1e-5)
    points = np.array([owner.matrix_world @ vertex.co for vertex in owner.data.vertices])
    assert eye_distance(head.landmarks, points * 0.01) == pytest.approx(70, abs=0.01)
    pull_chin(owner)
    assert_camera_sees_the_head(owner)


def test_a_subdivided_head_follows_too_but_not_in_edit_mode(owner, astronaut, astronaut_head):
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.mesh.subdivide()
    bpy.ops.mesh.sort_elements(type="RANDOMIZE", elements={"VERT"})
    sliders().likeness = 0
    assert sliders().likeness == 1
    with pytest.raises(RuntimeError, match="Object Mode"):
        pull_chin(owner)
    bpy.ops.object.mode_set(mode="OBJECT")

    before, change = api.read_head(owner), pull_chin(owner)
    ops.update_texture(filepath=str(astronaut))
    after = api.read_head(owner)
    moved = after.vertices - before.vertices
    assert_allclose(after.landmarks.on(moved), astronaut_head.landmarks.on(change), atol=1e-6)
    edges = np.array([edge.vertices for edge in owner.data.edges])
    assert abs(np.diff(moved[edges], axis=1)).max() < 0.002
    assert np.median(abs(after.mesh.photo_uv - before.mesh.photo_uv)) < 0.02


def test_only_the_active_head_is_refitted_and_retextured(owner, astronaut):
    bpy.ops.object.duplicate()
    copy, before = bpy.context.object, api.read_head(owner)
    pull_chin(copy)
    ops.update_texture(filepath=str(astronaut))
    after = api.read_head(owner)
    assert_array_equal(after.posed(), before.posed())
    assert_array_equal(after.maps["albedo"], before.maps["albedo"])
    assert (api.read_head(copy).maps["albedo"] != before.maps["albedo"]).any()


def test_a_new_texture_replaces_the_old_one_but_keeps_painting(owner, astronaut, tmp_path):
    pull_chin(owner)
    Image.open(astronaut).rotate(180).save(tmp_path / "other.png")
    with pytest.raises(RuntimeError, match="needs the photo"):
        ops.update_texture(filepath=str(tmp_path / "other.png"))
    assert texture_is_stale(owner.data)
    names, shape = bpy.data.images.keys(), api.read_head(owner).vertices
    ops.update_texture(filepath=str(astronaut))
    assert not texture_is_stale(owner.data)
    assert bpy.data.images.keys() == names
    assert_array_equal(api.read_head(owner).vertices, shape)
    assert_camera_sees_the_head(owner)

    skin_image(owner.data, ALBEDO).pixels[:4] = (1, 0, 0, 1)
    ops.update_texture()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    assert tuple(read_image(bpy.data.images["Head De-lit Atlas Painted"])[-1, 0]) == (255, 0, 0)
    assert len(bpy.data.images) == len(names) + 1


def test_painting_is_still_noticed_after_a_new_texture_is_undone(owner, astronaut):
    skin_image(owner.data, ALBEDO).pixels[:4] = (1, 0, 0, 1)
    bpy.ops.ed.undo_push()
    ops.update_texture("EXEC_DEFAULT", True, filepath=str(astronaut))
    bpy.ops.ed.undo()
    (painted,) = painted_images(bpy.context.object)
    assert tuple(read_image(painted)[-1, 0]) == (255, 0, 0)


def test_pins_outlast_a_blender_without_the_extension_and_an_export(owner, tmp_path):
    pull_chin(owner)
    before, path = api.read_head(owner), str(tmp_path / "a.blend")
    bpy.ops.wm.save_as_mainfile(filepath=path)
    face_from_photo.unregister()
    try:
        bpy.ops.wm.open_mainfile(filepath=path)
        assert all(image.packed_file and image.size[0] for image in bpy.data.images)
        bpy.ops.wm.save_mainfile()
    finally:
        face_from_photo.register()
    ops.export_head(filepath="//b.blend")
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "b.blend"))

    owner = bpy.context.object
    assert read_adjustments(owner.data) == before.source.adjustments
    ops.edit_pins(landmark=CHIN)
    free = refit(stored_fit(owner), Adjustments()).shape.vertices
    assert_allclose(api.read_head(owner).vertices, free, atol=1e-6)


def test_a_head_of_other_sample_heads_or_a_newer_format_says_so(settings, astronaut_head):
    source = astronaut_head.source
    source = replace(source, fit=source.fit.replace('"library": "', '"library": "1'))
    owner = api.add_head(replace(astronaut_head, source=source))
    sliders().likeness = 0
    assert (sliders().likeness, "other sample heads" in settings.problem) == (1, True)
    owner.data[RECORD]["version"] = 99
    with pytest.raises(RuntimeError, match="that this version can use"):
        ops.clear_pins()


def test_a_head_of_own_sample_heads_without_expressions_is_refitted(settings, astronaut, tmp_path):
    built_in = load_library()
    save_library(replace(built_in, mean=built_in.mean * 1.02, expressions={}), tmp_path / "own.npz")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    settings.library = "//own.npz"
    ops.choose_photos(filepath=str(astronaut))
    ops.create_head()
    before = api.read_head(bpy.context.object)
    ops.edit_pins(landmark=CHIN, position=(222, 180))
    ops.update_texture()
    assert abs(api.read_head(bpy.context.object).vertices - before.vertices).max() > 0.001
    settings.library = ""
    with pytest.raises(RuntimeError, match="choose their library"):
        ops.clear_pins()


def send(tool, kind, point, value="PRESS"):
    """Give a tool an event, with the mouse over a point of the photo."""
    area = next(area for area in bpy.context.screen.areas if area.type == "VIEW_3D")
    tool.canvas.high = np.array([600.0, 500.0])
    event = SimpleNamespace(type=kind, value=value, ctrl=False, oskey=False)
    event.mouse_x = event.mouse_y = event.mouse_prev_x = event.mouse_prev_y = 0
    spot = tool.canvas.to_spots(np.array(point, float))
    with bpy.context.temp_override(area=area):
        return tool.canvas.navigate(event, spot) or tool.handle(bpy.context, event, spot)


def test_the_mouse_pins_drags_cancels_and_unpins(owner):
    bpy.ops.ed.undo_push()
    tool, chin = PinTool(bpy.context), refit(stored_fit(owner), Adjustments()).seen[0, CHIN]
    send(tool, "MOUSEMOVE", chin)
    under = tool.canvas.to_spots(chin)
    send(tool, "WHEELUPMOUSE", chin)
    assert_allclose(tool.canvas.to_spots(chin), under)

    send(tool, "LEFTMOUSE", chin + np.array([1, 0]))
    send(tool, "MOUSEMOVE", chin + np.array([1, 3]))
    send(tool, "LEFTMOUSE", chin + np.array([1, 3]), "RELEASE")
    assert_allclose(read_adjustments(owner.data).pins, [[CHIN, *chin + np.array([0, 3]), 0]])
    for kind, down in (("LEFTMOUSE", 3), ("MOUSEMOVE", 9), ("ESC", 9)):
        assert send(tool, kind, chin + np.array([0, down]))
    assert_allclose(read_adjustments(owner.data).pins, [[CHIN, *chin + np.array([0, 3]), 0]])
    send(tool, "RIGHTMOUSE", chin + np.array([0, 3]))
    assert not read_adjustments(owner.data).pins
    bpy.ops.ed.undo()
    assert len(read_adjustments(bpy.context.object.data).pins) == 1


def test_clicks_are_shares_of_the_photo_and_can_be_taken_back(settings, tmp_path):
    Image.new("RGB", (200, 100)).save(tmp_path / "a.png")
    tool = ClickTool(tmp_path / "a.png")
    for kind, point in [("LEFT", (50, 10)), ("LEFT", (9, 9)), ("RIGHT", (9, 9)), ("LEFT", (9, -9))]:
        send(tool, f"{kind}MOUSE", point)
    assert_allclose(tool.clicks, [[0.25, 0.1]])
