"""Photos as artists have them: oddly named, damaged, too many, or of two people."""

import shutil
import sys

import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image
from real_people import DATA, needs_data

from face_from_photo import api
from face_from_photo.core.vision.landmarks import CHIN
from face_from_photo.scene.refitting import stored_fit
from face_from_photo.scene.stored import texture_is_stale
from face_from_photo.ui.head import sources
from face_from_photo.ui.head.export import match_name_and_format
from face_from_photo.ui.pins.pin_tool import PinTool

ops = bpy.ops.face_from_photo
pytestmark = pytest.mark.usefixtures("settings")


def choose(operator, folder, names):
    return operator(directory=str(folder), files=[{"name": name} for name in names])


@pytest.mark.parametrize(("file", "name"), [("erik", "erik"), ("fred.jpg_large", "fred")])
def test_a_photo_needs_no_usual_suffix(astronaut, tmp_path, file, name):
    properties = ops.choose_photos.get_rna_type().properties
    assert not [one for one in properties if one.identifier.startswith("filter_")]
    ops.choose_photos(filepath=str(shutil.copy(astronaut, tmp_path / file)))
    ops.create_head()
    assert bpy.context.object.name == name


def test_bad_photos_are_all_named_and_pins_count_only_those_used(astronaut, tmp_path, shown):
    photo = Image.open(astronaut).convert("RGB")
    photo.save(tmp_path / "a.png")
    photo.resize((640, 640)).save(tmp_path / "b.png")
    for name in ("wall.png", "sky.png"):
        Image.new("RGB", (200, 200), "tan").save(tmp_path / name)
    for name in ("one.jpg", "two.jpg"):
        (tmp_path / name).write_text("no photo")
    names = ["one.jpg", "wall.png", "b.png", "two.jpg", "sky.png", "a.png"]

    choose(ops.choose_photos, tmp_path, names)
    assert [text.split(": ")[0] for text in shown()] == ["one.jpg", "two.jpg"]
    ops.create_head()
    assert [text.split(": ")[0] for text in shown()] == ["wall.png", "sky.png"]
    owner, used = bpy.context.object, (tmp_path / "b.png", tmp_path / "a.png")
    assert (owner.name, sources.photos_of(owner)) == ("b", used)

    ops.edit_pins(landmark=CHIN, photo=1, position=(222, 180))
    sources.forget_all()  # as in another run of Blender
    choose(ops.update_texture, tmp_path, names[::-1])
    assert not texture_is_stale(owner.data)
    assert sources.photos_of(owner) == used
    area = next(area for area in bpy.context.screen.areas if area.type == "VIEW_3D")
    with bpy.context.temp_override(area=area):
        (tool := PinTool(bpy.context)).turn_to(bpy.context, 1)
    (left, top), (right, bottom) = tool.canvas._bounds.astype(int)
    assert np.array_equal(tool.canvas._pixels, np.array(photo)[top:bottom, left:right])


def test_the_face_that_the_panel_shows_is_used_though_it_has_a_rival(astronaut, tmp_path):
    photo, couple = Image.open(astronaut).convert("RGB"), Image.new("RGB", (1024, 512))
    couple.paste(photo)
    couple.paste(photo, (512, 0))
    couple.save(tmp_path / "a.png")
    photo.save(tmp_path / "b.png")
    choose(ops.choose_photos, tmp_path, ["a.png", "b.png"])
    ops.create_head()
    assert len(sources.photos_of(bpy.context.object)) == 2


def test_the_focal_length_gives_the_head_that_the_api_gives(astronaut, astronaut_head, settings):
    ops.choose_photos(filepath=str(astronaut))
    settings.focal = 16
    ops.create_head()
    found = api.read_head(bpy.context.object)
    expected = api.reconstruct(astronaut, api.HeadOptions(atlas_size=512, focal=16))
    assert_allclose(found.posed(), expected.posed(), atol=1e-4)
    assert abs(found.posed() - astronaut_head.posed()).max() > 5e-4


@needs_data
def test_two_people_are_refused_in_the_panels_words(settings, shown):
    choose(ops.choose_photos, DATA / "london", ["003/neutral_front.jpg", "042/neutral_front.jpg"])
    with pytest.raises(RuntimeError, match="tick Same Person"):
        ops.create_head()
    assert "tick Same Person" in shown()[0]
    settings.same_person = True
    ops.create_head()
    assert len(stored_fit(bpy.context.object).sightings) == 2


@pytest.mark.parametrize(
    ("name", "chosen", "before", "expected"),
    [
        ("head.fbx", "glb", "glb", ("head.fbx", "fbx")),
        ("head.OBJ", "glb", "glb", ("head.OBJ", "obj")),
        ("head.glb", "usdz", "glb", ("head.usdz", "usdz")),
        ("J. Smith", "fbx", "fbx", ("J. Smith.fbx", "fbx")),
    ],
)
def test_an_exports_suffix_and_format_follow_each_other(name, chosen, before, expected):
    assert match_name_and_format(name, chosen, before) == expected


@pytest.mark.parametrize("remembered", [True, False])
def test_no_export_replaces_the_heads_photo_or_the_open_file(astronaut, tmp_path, remembered):
    photo = shutil.copy(astronaut, tmp_path / "anna_photo.png")
    ops.choose_photos(filepath=str(photo))
    ops.create_head()
    bpy.context.scene.face_from_photo_look.texture = "photo"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "scene.blend"))
    if not remembered:
        sources.forget_all()
    for name in ("anna.obj", "scene.blend"):
        with pytest.raises(RuntimeError, match="is an input"):
            ops.export_head(filepath=str(tmp_path / name), overwrite=True)
    assert photo.read_bytes() == astronaut.read_bytes()
    for _ in range(2):  # its own copy of the photo may be replaced
        assert ops.export_head(filepath=str(tmp_path / "b.obj"), overwrite=True) == {"FINISHED"}


def test_a_package_that_has_gone_is_named(patch_head, monkeypatch, shown):
    api.add_head(patch_head)
    monkeypatch.setitem(sys.modules, "cv2", None)
    with pytest.raises(RuntimeError, match=r"^Error: the package cv2 is missing"):
        ops.contact_sheet()
    assert "cv2 is missing" in shown()[0]
