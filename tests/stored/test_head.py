"""A head of release 0.1.0 opens whole: its sculpting, its images, its pins and its sliders."""

import shutil

import bpy
import pytest
from numpy.testing import assert_allclose

import face_from_photo
from face_from_photo import api
from face_from_photo.scene.stored import read_adjustments

# A refit gives the blink's key that just closes the lids, where 0.1.0's went on past them. This
# head's lids are a little lowered, so they lie up to this many times further off than the rest.
BLINK_SLACK = 10


@pytest.fixture
def owner(format_1):
    bpy.ops.wm.open_mainfile(filepath=str(format_1 / "head.blend"))
    face_from_photo.register()
    yield bpy.data.objects["astronaut"]
    face_from_photo.unregister()


def assert_is(owner, was, within):
    head = api.read_head(owner)
    assert_allclose(head.vertices[::40], was["vertices"], atol=within)
    assert_allclose(head.posed()[::40], was["posed"], atol=within * BLINK_SLACK)
    assert_allclose(head.landmarks.on(head.vertices), was["landmarks"], atol=within)
    assert head.key_values.keys() == was["key_values"].keys()
    for name, value in was["key_values"].items():
        slack = 0.015 if name.startswith("eyeBlink") else 0.005
        assert head.key_values[name] == pytest.approx(value, abs=slack), name
    assert head.camera.focal == pytest.approx(was["focal"], rel=1e-3)
    assert_allclose(head.camera.position, was["camera_position"], atol=1e-3)


def test_it_opens_as_it_was_saved(owner, expected):
    assert_is(owner, expected["head"]["saved"], 1e-6)
    assert [list(pin) for pin in read_adjustments(owner.data).pins] == expected["head"]["pins"]
    sliders = bpy.context.scene.face_from_photo_look
    values = sliders.likeness, sliders.expression, sliders.eye_distance, sliders.delighting
    assert values == (0.875, 0.75, 61, 0.5)
    head, means = api.read_head(owner), expected["head"]["image_means"]
    found = [image.mean() for image in (head.maps["albedo"], head.maps["lit"], head.maps["photo"])]
    assert found == pytest.approx(list(means.values()), abs=1e-3)


def test_its_sliders_and_pins_do_what_they_did(owner, expected):
    bpy.context.scene.face_from_photo_look.likeness = 0.5
    assert_is(owner, expected["head"]["at_half_likeness"], 2e-5)
    bpy.ops.face_from_photo.clear_pins()
    assert_is(owner, expected["head"]["then_without_pins"], 2e-5)


def test_it_is_textured_again_and_exported(owner, expected, astronaut, tmp_path):
    assert bpy.ops.face_from_photo.update_texture(filepath=str(astronaut)) == {"FINISHED"}
    bpy.ops.face_from_photo.export_head(filepath=str(tmp_path / "head.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "head.blend"))
    exported = bpy.data.objects["head"]
    assert_allclose(
        api.read_head(exported).vertices[::40], expected["head"]["saved"]["vertices"], atol=1e-6
    )
    assert [list(pin) for pin in read_adjustments(exported.data).pins] == expected["head"]["pins"]


def test_its_dataset_still_knows_it(owner, format_1, tmp_path):
    dataset = shutil.copytree(format_1 / "dataset-of-the-head", tmp_path / "dataset")
    (dataset / "images/astronaut/00001.png").unlink()
    options = api.ViewOptions(views=2, size=32, engine="raster")
    result = api.render_dataset({"astronaut": api.read_head(owner)}, dataset, options)
    assert (result.done, result.resumed) == (2, 1)
