"""Hair and glasses that the artist has edited, rigged, joined or separated."""

import bpy
import pytest
from numpy.testing import assert_allclose

from face_from_photo import api
from face_from_photo.core.errors import InputError
from face_from_photo.core.head import HAIR_KEY
from face_from_photo.core.options import Adjustments
from face_from_photo.core.pipeline.refit import refit
from face_from_photo.scene.edits import is_edited
from face_from_photo.scene.refitting import adjust_head, stored_fit
from face_from_photo.scene.retexturing import retexture
from face_from_photo.scene.stored import active_head, attached_objects, find_photo_camera
from face_from_photo.scene.switches import set_worn

EDITS = {
    "weights": lambda one: one.vertex_groups.new().add([1], 1, "REPLACE"),
    "colours": lambda one: one.data.color_attributes.new("Mine", "BYTE_COLOR", "POINT"),
    "uv": lambda one: setattr(one.data.uv_layers[0].uv[0], "vector", (0.1, 0.1)),
    "seam": lambda one: setattr(one.data.edges[0], "use_seam", True),
    "flat": lambda one: one.data.shade_flat(),
    "key": lambda one: setattr(one.data.shape_keys.key_blocks[HAIR_KEY].points[2].co, "x", 0.041),
}


def update(owner, head):
    return [one.name for one in retexture(owner, head, refit(stored_fit(owner), Adjustments()))]


def select(*names):
    """The first becomes active."""
    for one in bpy.data.objects:
        one.select_set(one.name in names)
    bpy.context.view_layer.objects.active = bpy.data.objects[names[0]]


@pytest.mark.parametrize("edit", EDITS)
def test_any_edit_outlasts_a_refit_and_a_new_texture(owner, head, edit):
    EDITS[edit](bpy.data.objects["a Hair"])
    adjust_head(owner, Adjustments(eye_distance=80))
    assert update(owner, head) == ["a Hair Before"]
    assert not is_edited(bpy.data.objects["a Hair"])


def test_refits_and_a_visit_to_edit_mode_are_no_edits(owner, head):
    adjust_head(owner, Adjustments(likeness=0, eye_distance=80))
    select("a Hair", "a Glasses")
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="INVERT")
    bpy.ops.object.mode_set(mode="OBJECT")
    assert update(owner, head) == []


@pytest.mark.parametrize(("kind", "with_head"), [("ARMATURE_NAME", True), ("BONE", False)])
def test_they_stay_the_heads_under_an_armature(owner, head, kind, with_head):
    owner.location, owner.rotation_euler = (1, 2, 3), (0, 0, 1)
    bpy.ops.object.armature_add(location=(0, 1, 0), rotation=(1, 0, 0))
    camera = find_photo_camera(owner)
    stood = camera.matrix_world.copy()
    select("Armature", "a Hair", "a Glasses", camera.name, *["a"] * with_head)
    bpy.ops.object.parent_set(type=kind, keep_transform=True)
    assert not owner.children
    for mesh, given in zip(api.read_head(owner).meshes, head.meshes, strict=True):
        assert_allclose(mesh.vertices, given.vertices, atol=1e-5)

    update(owner, head)
    bpy.context.view_layer.update()
    assert_allclose(find_photo_camera(owner).matrix_world, stood, atol=1e-4)
    set_worn(owner, "hair", False)
    adjust_head(owner, Adjustments(eye_distance=90))
    _, glasses = api.read_head(owner).meshes
    assert glasses.vertices[:, 2].min() > 1.2 * head.meshes[2].vertices[:, 2].min()
    select("a Glasses")
    assert active_head(bpy.context) == owner


def test_a_duplicate_has_its_own_and_a_deleted_head_is_gone(owner):
    select("a", "a Hair", "a Glasses")
    bpy.ops.object.parent_clear()
    bpy.ops.object.duplicate()
    for end in ("", ".001"):
        found = attached_objects(bpy.data.objects[f"a{end}"])
        assert [one.name for one in found] == [f"a Hair{end}", f"a Glasses{end}"]
    select("a")
    bpy.ops.object.delete()
    assert "a" not in bpy.data.objects


@pytest.mark.parametrize("target", ["a", "a Glasses"])
def test_a_join_is_refused(owner, target):
    select(target, "a Hair")
    bpy.ops.object.join()
    with pytest.raises(InputError, match=f"^{target}: .* joined into it; undo the join"):
        api.read_head(owner)


def test_separated_glasses_become_one_new_pair(owner, head):
    def looks():
        parts = api.read_head(owner).parts[5:]
        return sorted((part.name, part.material.opacity, part.material.colour) for part in parts)

    whole = looks()
    select("a Glasses")
    bpy.ops.mesh.separate(type="MATERIAL")
    assert looks() == whole
    assert update(owner, head) == ["a Glasses Before", "a Glasses.001 Before"]
    assert [one.name for one in attached_objects(owner)] == ["a Hair", "a Glasses"]
    assert looks() == whole


def test_a_second_pair_is_renewed_too(owner, head):
    select("a Glasses")
    bpy.ops.object.duplicate()
    wider = head.with_vertices(head.vertices * [1.1, 1, 1])
    assert update(owner, wider) == []
    _, _, first, second = api.read_head(owner).meshes
    assert_allclose([first.vertices, second.vertices], [wider.meshes[2].vertices] * 2, atol=1e-6)
