import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector
from numpy.testing import assert_allclose, assert_array_equal

from face_from_photo.core.errors import InputError
from face_from_photo.core.material import ALBEDO, Look
from face_from_photo.scene.frames import from_blender
from face_from_photo.scene.look import read_look, set_look, skin_image
from face_from_photo.scene.mesh import add_head
from face_from_photo.scene.reading import read_head
from face_from_photo.scene.stored import RECORD, find_photo_camera


@pytest.fixture
def owner(empty_scene, patch_head):
    owner = add_head(empty_scene.collection, patch_head, "Zoë")
    bpy.context.view_layer.objects.active = owner
    return owner


def assert_same_head(found, head):
    for field in ("corners", "sizes", "uv", "groups"):
        assert_allclose(getattr(found.topology, field), getattr(head.topology, field))
    assert_allclose(found.vertices, head.vertices, atol=1e-7)
    assert_allclose(found.mesh.photo_uv, head.mesh.photo_uv, atol=1e-7)
    for part, given in zip(found.parts, head.parts, strict=True):
        assert (part.name, part.mask_class) == (given.name, given.mask_class)
        for value in ("roughness", "ior", "colour"):
            assert getattr(part.material, value) == getattr(given.material, value)
        assert part.material.maps.keys() == given.material.maps.keys()
        for name, pixels in given.material.maps.items():
            assert_array_equal(part.material.maps[name], pixels)
        assert_allclose(
            part.mesh.posed(found.key_values), given.mesh.posed(head.key_values), atol=1e-7
        )
    assert found.key_values == head.key_values
    assert_allclose(found.posed(), head.posed(), atol=1e-7)
    assert_array_equal(found.landmarks.vertices, head.landmarks.vertices)
    assert_allclose(found.camera.project(head.vertices), head.camera.project(head.vertices))


def base_colour_node(owner, slot=0):
    shader = owner.data.materials[slot].node_tree.nodes["Principled BSDF"]
    return shader.inputs["Base Color"].links[0].from_node


def test_a_head_comes_back_as_it_went_in(owner, patch_head):
    assert_same_head(read_head(owner), patch_head)
    assert len(bpy.data.meshes) == 1


def test_a_head_is_valid_smooth_upright_and_faces_the_front_view(owner):
    assert not owner.data.validate()
    assert all(polygon.use_smooth and polygon.normal.y < -0.5 for polygon in owner.data.polygons)
    bpy.context.view_layer.update()
    assert owner.dimensions.z == pytest.approx(0.2, abs=0.015)


def test_a_saved_file_holds_the_whole_head(owner, patch_head, tmp_path):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"), copy=True)
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    assert_same_head(read_head(bpy.data.objects["Zoë"]), patch_head)


def test_other_parts_are_children_that_follow_the_keys_and_come_back(
    empty_scene, patch_head, with_cards, tmp_path
):
    head = with_cards(patch_head)
    add_head(empty_scene.collection, head, "a")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"), copy=True)
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"), use_scripts=False)
    owner = bpy.data.objects["a"]
    assert_same_head(read_head(owner), head)

    owner.data.shape_keys.key_blocks["jawOpen"].value = 1
    shown = bpy.data.objects["a Red"].evaluated_get(bpy.context.evaluated_depsgraph_get())
    expected = head.parts[-2].mesh.posed({**head.key_values, "jawOpen": 1})
    assert_allclose(
        from_blender(np.array([v.co for v in shown.data.vertices])), expected, atol=1e-6
    )
    bpy.data.objects.remove(bpy.data.objects["a Red"])
    assert [part.name for part in read_head(owner).parts[4:]] == ["Checked"]


def test_the_shader_has_the_materials_values_and_the_artists_are_read_back(owner, patch_head):
    shader = owner.data.materials[0].node_tree.nodes["Principled BSDF"]
    usual = patch_head.parts[0].material
    assert shader.inputs["Roughness"].default_value == pytest.approx(usual.roughness)
    shader.inputs["Roughness"].default_value = 0.25
    owner.data.materials[1] = bpy.data.materials.new("The artist's eyes")
    skin, eyes, *_ = read_head(owner).parts
    assert skin.material.roughness == 0.25
    assert eyes.material.maps["albedo"] is skin.material.maps["albedo"]


def test_sculpting_posing_and_painting_are_read_back(owner, patch_head):
    keys = owner.data.shape_keys.key_blocks
    for key in keys:
        key.points[5].co.z += 0.01
    keys["jawOpen"].value = 0.25
    keys["Hair Volume"].mute = True
    skin_image(owner.data, ALBEDO).pixels[:4] = (1, 0, 0, 1)

    found = read_head(owner)
    assert_allclose(found.vertices[5] - patch_head.vertices[5], [0, 0.01, 0], atol=1e-7)
    assert found.key_values == {"jawOpen": 0.25, "eyeBlinkLeft": 0, "Hair Volume": 0}
    assert tuple(found.maps["albedo"][-1, 0]) == (255, 0, 0)


def test_landmarks_survive_subdividing_and_sorting_in_edit_mode(owner, patch_head):
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.mesh.subdivide()
    bpy.ops.mesh.sort_elements(type="RANDOMIZE", elements={"VERT"})

    found = read_head(owner)
    assert owner.mode == "EDIT"
    assert len(found.topology.sizes) == 4 * len(patch_head.topology.sizes)
    expected = patch_head.landmarks.on(patch_head.posed())
    assert_allclose(found.landmarks.on(found.posed()), expected, atol=1e-6)


def test_a_head_whose_shape_keys_were_applied_keeps_its_pose(owner, patch_head):
    bpy.ops.object.shape_key_remove(all=True, apply_mix=True)
    assert_allclose(read_head(owner).posed(), patch_head.posed(), atol=1e-6)


@pytest.mark.parametrize("metres_per_unit", [1, 0.01])
def test_the_photo_camera_sees_what_the_photo_saw(empty_scene, patch_head, metres_per_unit):
    owner = add_head(empty_scene.collection, patch_head, metres_per_unit=metres_per_unit)
    owner.location = (1, 2, 3)
    width, height = patch_head.camera.size
    empty_scene.render.resolution_x, empty_scene.render.resolution_y = width, height
    bpy.context.view_layer.update()

    points = [owner.matrix_world @ Vector(vertex.co) for vertex in owner.data.vertices]
    seen = np.array(
        [world_to_camera_view(empty_scene, find_photo_camera(owner), p) for p in points]
    )
    seen = seen * [width, -height, metres_per_unit] + [0, height, 0]
    assert_allclose(seen, patch_head.camera.project(patch_head.vertices), atol=1e-3)


@pytest.mark.parametrize(
    ("look", "skin", "eyes"),
    [
        (Look(), "De-lit Atlas", "De-lit Atlas"),
        (Look(delighting=0), "Atlas", "Atlas"),
        (Look(delighting=0.25), "De-lighting", "De-lighting"),
        (Look("photo"), "Photo", "De-lit Atlas"),
    ],
)
def test_a_look_chooses_the_base_colour(owner, look, skin, eyes):
    set_look(owner.data, Look("photo", 0.5))
    set_look(owner.data, look)
    assert (base_colour_node(owner).name, base_colour_node(owner, 1).name) == (skin, eyes)
    assert owner.data.uv_layers.active.name.lower() == look.texture
    assert read_look(owner.data) == look


def test_a_look_keeps_the_artists_own_nodes(owner):
    tree = owner.data.materials[0].node_tree
    tint = tree.nodes.new("ShaderNodeHueSaturation")
    tree.links.new(tree.nodes["De-lit Atlas"].outputs["Color"], tint.inputs["Color"])
    tree.links.new(tint.outputs["Color"], tree.nodes["Principled BSDF"].inputs["Base Color"])

    set_look(owner.data, Look("photo"))
    assert base_colour_node(owner) == tint
    assert tint.inputs["Color"].links[0].from_node.name == "Photo"


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda mesh: mesh[RECORD].update({"version": 99}), "format 99"),
        (lambda mesh: mesh.pop(RECORD), "not a head"),
        (lambda mesh: mesh.uv_layers.remove(mesh.uv_layers["Atlas"]), '"Atlas" was removed'),
        (lambda mesh: mesh.materials.clear(), "no material has"),
        (lambda mesh: bpy.data.images.remove(skin_image(mesh, ALBEDO)), "has no image"),
    ],
)
def test_a_head_that_cannot_be_read_says_why(owner, damage, cause):
    damage(owner.data)
    with pytest.raises(InputError, match=cause):
        read_head(owner)
    assert len(bpy.data.meshes) == 1
