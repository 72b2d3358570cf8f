import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from face_from_photo import api
from face_from_photo.core.balance.grading import regraded
from face_from_photo.core.options import Grade
from face_from_photo.scene.grade import NODE
from face_from_photo.scene.look import read_look

pytestmark = pytest.mark.usefixtures("settings")


def colour_source(owner):
    nodes = owner.data.materials[0].node_tree.nodes
    shader = next(node for node in nodes if node.type == "BSDF_PRINCIPLED")
    return shader.inputs["Base Color"].links[0].from_node


def test_the_sliders_reach_the_shaders_and_the_export(patch_head, with_cards, tmp_path):
    owner, sliders = api.add_head(with_cards(patch_head)), bpy.context.scene.face_from_photo_look
    sliders.exposure, sliders.warmth, sliders.delighting = -1, 0.5, 0
    card = next(child for child in owner.children if "Checked" in child.name)
    for one in (owner, card):
        assert_allclose(colour_source(one).inputs[7].default_value[:3], [0.62, 0.49, 0.36], 0.01)
    assert read_look(owner.data) == api.Look(delighting=0)

    bpy.ops.face_from_photo.export_head(filepath=str(tmp_path / "a.obj"))
    wanted = regraded(patch_head, Grade(-1, 0.5)).maps["lit"]
    assert_array_equal(Image.open(tmp_path / "a_atlas.png"), wanted)


def test_the_sliders_lose_nothing_and_leave_no_node_behind(patch_head):
    owner, sliders = api.add_head(patch_head), bpy.context.scene.face_from_photo_look
    sliders.exposure = 3
    sliders.exposure = 0
    assert colour_source(owner).type == "TEX_IMAGE"
    assert NODE not in owner.data.materials[0].node_tree.nodes
    assert_array_equal(api.read_head(owner).maps["albedo"], patch_head.maps["albedo"])


def test_a_saved_head_keeps_the_grade_of_its_images_and_of_its_sliders(patch_head, tmp_path):
    made = regraded(patch_head, Grade(exposure=-1, correct_colour=False))
    name, sliders = api.add_head(made).name, bpy.context.scene.face_from_photo_look
    assert sliders.exposure == -1
    sliders.tint = 0.5
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))

    head = api.read_head(bpy.data.objects[name])
    assert head.grade == Grade(-1, 0, 0.5, correct_colour=False)
    wanted = regraded(patch_head, head.grade).maps["albedo"]
    assert np.abs(head.maps["albedo"].astype(int) - wanted).max() <= 1
