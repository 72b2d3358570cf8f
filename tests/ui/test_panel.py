import shutil
import subprocess
import sys

import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import face_from_photo
from face_from_photo import api
from face_from_photo.scene.look import read_look
from face_from_photo.ui import thumbnails
from face_from_photo.ui.jobs import preloading, worker
from face_from_photo.ui.panel import awaits_creation

ops = bpy.ops.face_from_photo


pytestmark = pytest.mark.usefixtures("settings")


def create_head(photo):
    assert ops.choose_photos(filepath=str(photo)) == {"FINISHED"}
    assert awaits_creation(bpy.context)
    assert ops.create_head() == {"FINISHED"}
    assert not awaits_creation(bpy.context)
    return bpy.context.object


def test_the_panel_makes_the_same_head_as_the_api(astronaut, astronaut_head):
    head = api.read_head(create_head(astronaut))
    # The worker sums on one thread, and so in another order.
    assert_allclose(head.posed(), astronaut_head.posed(), atol=1e-4)
    assert abs(head.maps["albedo"].astype(int) - astronaut_head.maps["albedo"]).mean() < 1
    assert all(image.packed_file for image in bpy.data.images)


def test_a_relative_photo_works_and_leaves_no_path_in_the_saved_file(astronaut, tmp_path):
    (tmp_path / "private é").mkdir()
    shutil.copy(astronaut, tmp_path / "private é" / "顔.png")
    with pytest.raises(RuntimeError, match=r"save the \.blend file"):
        ops.choose_photos(filepath="//private é/顔.png")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))

    assert create_head("//private é/顔.png").name == "顔"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"), compress=False)
    assert "private é".encode() not in (tmp_path / "a.blend").read_bytes()


def test_a_face_is_chosen_among_several(astronaut, tmp_path, settings):
    face = Image.open(astronaut).crop((100, 0, 356, 256))
    pair = Image.new("RGB", (512, 256), "grey")
    pair.paste(face)
    pair.paste(face.resize((200, 200)).convert("L"), (280, 30))
    pair.save(tmp_path / "pair.png")

    ops.choose_photos(filepath=str(tmp_path / "pair.png"))
    assert len(thumbnails.icons_of(settings.photos[0].path)) == 2
    ops.choose_face(face=2)
    ops.create_head()
    photo = api.read_head(bpy.context.object).maps["photo"]
    assert np.median(np.ptp(photo, axis=2)) < 3  # the grey one


def test_photos_are_added_once_and_removed(astronaut, tmp_path, settings):
    for name in ("a.png", "b.png"):
        shutil.copy(astronaut, tmp_path / name)
    ops.choose_photos(directory=str(tmp_path), files=[{"name": "a.png"}, {"name": "b.png"}])
    ops.choose_photos(filepath=str(tmp_path / "b.png"), extend=True)
    ops.choose_photos(filepath=str(astronaut), extend=True)
    ops.remove_photo(index=0)
    assert [photo.path for photo in settings.photos] == [str(tmp_path / "b.png"), str(astronaut)]
    ops.remove_photo(index=1)
    ops.remove_photo(index=0)
    assert not awaits_creation(bpy.context)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("missing.png", "o such file"), ("text.png", "not an image")],
)
def test_a_bad_photo_is_refused_and_changes_nothing(astronaut, tmp_path, settings, name, cause):
    (tmp_path / "text.png").write_text("hello")
    ops.choose_photos(filepath=str(astronaut))
    with pytest.raises(RuntimeError, match=f"{name}: .*{cause}"):
        ops.choose_photos(filepath=str(tmp_path / name))
    assert [photo.path for photo in settings.photos] == [str(astronaut)]

    settings.photos[0].path = str(tmp_path / name)  # as if it had changed since it was chosen
    with pytest.raises(RuntimeError, match=f"{name}: .*{cause}"):
        ops.create_head()
    assert not [*bpy.data.objects, *bpy.data.images, *bpy.data.materials]


@pytest.mark.parametrize(
    ("operator", "reason"),
    [
        *((name, "Choose a photo") for name in ("create_head", "click_face")),
        *((name, "Select a head") for name in ("compare", "export_head", "edit_pins")),
    ],
)
def test_a_greyed_out_button_says_why(operator, reason):
    with pytest.raises(RuntimeError, match=reason):
        getattr(ops, operator)()


def test_five_clicks_make_a_head_where_no_face_is_found(tmp_path, settings):
    Image.new("RGB", (200, 200), "tan").save(tmp_path / "blank.png")
    ops.choose_photos(filepath=str(tmp_path / "blank.png"))
    assert settings.photos[0].faces == 0
    with pytest.raises(RuntimeError, match=r"blank\.png: no face"):
        ops.create_head()
    with pytest.raises(RuntimeError, match="do not form a face"):
        ops.click_face(clicks=[0.5] * 10)
    assert not bpy.data.objects
    ops.click_face(clicks=[0.35, 0.4, 0.65, 0.4, 0.5, 0.54, 0.42, 0.64, 0.58, 0.64])
    assert len(api.read_head(bpy.context.object).source.adjustments.pins) == 5


def test_a_head_is_one_undo_step(astronaut):
    bpy.ops.ed.undo_push()
    ops.choose_photos(filepath=str(astronaut))
    ops.create_head("EXEC_DEFAULT", True)
    assert len(bpy.data.objects) == 3  # the head, its hair and its camera
    bpy.ops.ed.undo()
    assert not [*bpy.data.objects, *bpy.data.images]


def test_heads_stand_side_by_side_at_real_size_even_from_edit_mode(patch_head, empty_scene):
    empty_scene.unit_settings.scale_length = 0.01
    empty_scene.cursor.location = (5, 0, 0)
    first = api.add_head(patch_head)
    bpy.ops.object.mode_set(mode="EDIT")
    second = api.add_head(patch_head)

    assert (first.location.x, second.location.x) == pytest.approx((5, 35))
    assert second.dimensions.z == pytest.approx(20, abs=1.5)
    assert (first.mode, bpy.context.selected_objects) == ("OBJECT", [second])


def test_a_head_stands_on_a_floor_but_not_inside_the_default_cube(patch_head):
    bpy.ops.mesh.primitive_plane_add(size=100)
    assert api.add_head(patch_head).location.x == 0
    bpy.ops.mesh.primitive_cube_add()
    assert api.add_head(patch_head).location.x == pytest.approx(1.3)


def test_the_sliders_follow_the_active_head_of_the_current_scene(patch_head):
    first = api.add_head(patch_head)
    bpy.context.window.scene = bpy.data.scenes.new("Other")
    second, third = api.add_head(patch_head), api.add_head(patch_head)
    look = bpy.context.scene.face_from_photo_look
    look.delighting, look.texture = 0.5, "photo"

    assert first.users_scene != second.users_scene
    assert read_look(third.data) == api.Look("photo", 0.5)
    assert read_look(first.data) == read_look(second.data) == api.Look()
    bpy.context.view_layer.objects.active = second.children[0]
    assert (look.delighting, look.texture) == (1, "atlas")


def test_export_carries_the_look_and_asks_before_replacing(patch_head, tmp_path):
    api.add_head(patch_head, look=api.Look(delighting=0))
    (tmp_path / "a_atlas.png").write_text("mine")
    with pytest.raises(RuntimeError, match=r"a_atlas\.png: already exists"):
        ops.export_head(filepath=str(tmp_path / "a.obj"))
    ops.export_head(filepath=str(tmp_path / "a.obj"), overwrite=True)
    assert_array_equal(Image.open(tmp_path / "a_atlas.png"), patch_head.maps["lit"])


def test_every_operator_has_a_tooltip():
    assert all(getattr(ops, name).get_rna_type().description for name in dir(ops))


def test_disabling_leaves_nothing_behind(astronaut, settings):
    ops.choose_photos(filepath=str(astronaut))
    process = worker._shared.early.worker
    face_from_photo.unregister()
    try:
        assert not process.alive
        assert not any(map(bpy.app.timers.is_registered, [worker._tick, preloading._import_next]))
        assert not [name for name in dir(bpy.types) if name.startswith(("FFP_", "FACE_FROM_"))]
        for owner in (bpy.types.Scene, bpy.types.WindowManager):
            assert not [name for name in dir(owner) if name.startswith(("face_from", "ffp"))]
        assert not thumbnails.icons_of(str(astronaut))
    finally:
        face_from_photo.register()
    assert not bpy.context.window_manager.face_from_photo.photos


def test_enabling_imports_nothing_heavy():
    script = (
        "import os, sys, bpy; before = set(sys.modules); import face_from_photo as f; f.register();"
        "print(*set(sys.modules) - before, flush=True); os._exit(0)"  # bpy 4.2 crashes as it ends
    )
    imported = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "face_from_photo.ui.panel" in imported
    assert not {"numpy", "cv2", "scipy", "PIL"} & set(imported)


def test_the_options_and_the_switches_leave_pieces_off(settings, astronaut):
    ops.choose_photos(filepath=str(astronaut))
    ops.create_head()
    head, switches = bpy.context.object, bpy.context.scene.face_from_photo_look
    assert (switches.hair, switches.glasses, len(api.read_head(head).meshes)) == (True, False, 2)
    switches.hair = False
    assert (switches.hair, len(api.read_head(head).meshes)) == (False, 1)

    settings.hair = False
    ops.create_head()
    assert ops.update_texture(filepath=str(astronaut)) == {"FINISHED"}
    assert [child.type for child in bpy.context.object.children] == ["CAMERA"]


def test_a_new_texture_leaves_the_colours_as_uncorrected_as_they_were(
    settings, astronaut, tmp_path
):
    dim = np.asarray(Image.open(astronaut).convert("RGB")) * [0.6, 0.5, 0.38]
    Image.fromarray(dim.astype(np.uint8)).save(tmp_path / "dim.png")
    settings.correct_colour = settings.hair = False
    ops.choose_photos(filepath=str(tmp_path / "dim.png"))
    ops.create_head()
    before = api.read_head(bpy.context.object).maps["albedo"].mean((0, 1))
    ops.update_texture()
    assert api.read_head(bpy.context.object).maps["albedo"].mean((0, 1)) == pytest.approx(
        before, abs=1
    )
