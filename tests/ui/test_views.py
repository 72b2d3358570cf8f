import json

import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector
from PIL import Image

import face_from_photo
from face_from_photo import api
from face_from_photo.core.views.plan.presets import CameraPreset, LightPreset, load_preset
from face_from_photo.core.views.plan.view import plan_view
from face_from_photo.scene.frames import to_blender
from face_from_photo.scene.stored import rig_camera
from face_from_photo.ui.views.properties import view_options

operators = bpy.ops.face_from_photo


@pytest.fixture
def views(empty_scene, astronaut_head):
    face_from_photo.register()
    api.add_head(astronaut_head, "A/B").location = (1, 2, 3)
    settings = bpy.context.window_manager.face_from_photo_views
    settings.count, settings.size = 3, (40, 48)
    yield settings
    face_from_photo.unregister()


def lamps():
    return [holder for holder in bpy.data.objects if holder.type == "LIGHT"]


def test_the_rig_follows_the_view_and_leaves_without_a_trace(views, empty_scene):
    head, before = bpy.context.object, set(bpy.data.objects)
    views.lights = "three-point"
    operators.show_rig()
    views.index = 2
    bpy.context.view_layer.update()
    empty_scene.render.resolution_x, empty_scene.render.resolution_y = views.size
    view = plan_view(api.read_head(head), "A_B", api.ViewOptions(views=3, size=(40, 48)), 2)
    nose = head.matrix_world @ Vector(to_blender(view.landmarks[30]))
    x, y, _ = world_to_camera_view(empty_scene, rig_camera(head), nose)
    assert np.allclose(
        [x * 40, (1 - y) * 48], view.camera.project(view.landmarks)[30, :2], atol=0.02
    )
    assert len(lamps()) == 3
    assert empty_scene.camera is None
    views.lights = "side"
    assert len(lamps()) == 1
    operators.remove_rig()
    assert set(bpy.data.objects) == before
    assert not bpy.data.lights


def test_own_ranges_and_turned_lamps_are_saved_as_presets(views, tmp_path):
    views.lights = "side"
    operators.show_rig()
    views.cameras, views.lights, views.yaw = "CUSTOM", "CUSTOM", (10, 20)
    lamps()[0].rotation_euler, lamps()[0].data.energy = (0, np.pi / 2, 0), np.pi / 2
    bpy.context.view_layer.update()
    for kind in ("cameras", "lights"):
        operators.save_preset(kind=kind, filepath=str(tmp_path / kind))
    assert load_preset(CameraPreset, tmp_path / "cameras.json").yaw.values == (10, 20)
    (lamp,) = load_preset(LightPreset, tmp_path / "lights.json").setups[0].lamps
    assert (lamp.azimuth.to_json(), lamp.strength.to_json()) == (90, 0.5)
    with pytest.raises(RuntimeError, match="already exists"):
        operators.save_preset(kind="lights", filepath=str(tmp_path / "lights.json"))


def test_the_contact_sheet_holds_the_planned_views(views):
    operators.contact_sheet()
    assert tuple(bpy.data.images["Face from Photo Contact Sheet"].size) == (3 * 42 + 2, 48 + 4)


def test_an_edited_head_renders_as_edited_and_the_scene_stays(views, empty_scene, tmp_path):
    def scene_state():
        render = empty_scene.render
        blocks = [*bpy.data.objects, *bpy.data.scenes, *bpy.data.images]
        return blocks, empty_scene.camera, render.engine, render.resolution_x, render.filepath

    def mouth_width(name):
        views.folder = str(tmp_path / name)
        assert operators.render_views() == {"FINISHED"}
        line = (tmp_path / name / "images/metadata.jsonl").read_text().splitlines()[0]
        return np.linalg.norm(np.diff(json.loads(line)["landmarks_5_3d"][3:], axis=0))

    before, width = scene_state(), mouth_width("plain")
    assert scene_state() == before
    bpy.context.object.data.transform(np.diag([1.2, 1, 1, 1]), shape_keys=True)
    with pytest.raises(RuntimeError, match="another photo or head"):
        mouth_width("plain")
    assert mouth_width("wide") == pytest.approx(1.2 * width, rel=0.01)
    plain, wide = (Image.open(tmp_path / n / "images/A_B/00000.png") for n in ("plain", "wide"))
    assert plain.size == (40, 48)
    assert plain.tobytes() != wide.tobytes()


def test_a_second_head_joins_the_set_as_it_would_through_the_api(views, astronaut_head, tmp_path):
    views.folder, heads = str(tmp_path / "panel"), {"A_B": api.read_head(bpy.context.object)}
    operators.render_views()
    heads["Second"] = api.read_head(api.add_head(astronaut_head, "Second"))
    operators.render_views()
    api.render_dataset(heads, tmp_path / "api", api.ViewOptions(views=3, size=(40, 48)), jobs=1)
    panel, expected = (
        {file.relative_to(root): file.read_bytes() for file in root.glob("images/**/*.*")}
        for root in (tmp_path / "panel", tmp_path / "api")
    )
    assert len(panel) == 2 * 3 + 1
    assert panel == expected

    views.seed = 5
    with pytest.raises(RuntimeError, match="set Seed to 0"):
        operators.render_views()


def test_cycles_renders_on_the_chosen_device(views, tmp_path):
    assert (views.engine, views.device) == ("raster", "auto")
    views.engine, views.device, views.count, views.samples = "cycles", "cpu", 1, 1
    views.folder = str(tmp_path)
    assert view_options(bpy.context).device == "cpu"
    operators.render_views()
    assert json.loads((tmp_path / "dataset.json").read_text())["settings"]["engine"] == "cycles"
    assert Image.open(tmp_path / "images/A_B/00000.png").size == (40, 48)


def test_no_preset_replaces_the_one_that_is_read(views, tmp_path):
    operators.save_preset(kind="cameras", filepath=str(tmp_path / "mine.json"))
    views.cameras, views.cameras_file = "FILE", str(tmp_path / "mine.json")
    with pytest.raises(RuntimeError, match="is an input"):
        operators.save_preset(kind="lights", filepath=views.cameras_file, overwrite=True)
