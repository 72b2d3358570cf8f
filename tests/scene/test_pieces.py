"""Hair, glasses and headwear as children of a head in Blender."""

from dataclasses import replace

import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from face_from_photo import api
from face_from_photo.core.formats.names import FORMATS
from face_from_photo.core.head import HAIR_KEY
from face_from_photo.core.options import Adjustments
from face_from_photo.core.pipeline.refit import refit
from face_from_photo.saving import save_here
from face_from_photo.scene.images import read_alpha
from face_from_photo.scene.refitting import adjust_head, stored_fit
from face_from_photo.scene.repiecing import piece_options
from face_from_photo.scene.retexturing import retexture
from face_from_photo.scene.switches import hair_is_stale, is_worn, set_worn

IMPORTERS = {
    "blend": bpy.ops.wm.open_mainfile,
    "glb": bpy.ops.import_scene.gltf,
    "fbx": bpy.ops.import_scene.fbx,
    "obj": bpy.ops.wm.obj_import,
    "usdz": bpy.ops.wm.usd_import,
}


def pieces_of(owner):
    return {mesh.name: mesh for mesh in api.read_head(owner).meshes[1:]}


def update(owner, head):
    return retexture(owner, head, refit(stored_fit(owner), Adjustments()))


def image_behind(socket):
    for link in socket.links:
        node = link.from_node
        if node.type == "TEX_IMAGE":
            return node.image, link.from_socket.name
        for found in filter(None, map(image_behind, node.inputs)):
            return found
    return None


def test_they_come_back_with_all_of_their_materials(owner, head, empty_scene):
    found = api.read_head(owner)
    for part, given in zip(found.parts[4:], head.parts[4:], strict=True):
        for value in ("roughness", "ior", "colour", "opacity", "two_sided", "anisotropy"):
            assert getattr(part.material, value) == getattr(given.material, value)
        assert part.material.maps.keys() == given.material.maps.keys()
        for name, pixels in given.material.maps.items():
            assert_array_equal(part.material.maps[name], pixels)
        assert part.mesh.skin_weights.tolist() == [[0, 1, 0, 0]] * len(part.mesh.vertices)
    assert_array_equal(found.mesh.zones, head.mesh.zones)
    assert empty_scene.cycles.transparent_max_bounces >= 32


@pytest.mark.parametrize("kind", FORMATS)
def test_every_export_has_the_alpha_and_the_opacity(patch_head, dressed, tmp_path, kind):
    head = dressed(patch_head)
    save_here(head, tmp_path / f"a.{kind}", api.Look(), overwrite=False)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    IMPORTERS[kind](filepath=str(tmp_path / f"a.{kind}"))

    def alpha(part):
        nodes = next(one for one in bpy.data.materials if part in one.name).node_tree.nodes
        return next(node for node in nodes if node.type == "BSDF_PRINCIPLED").inputs["Alpha"]

    image, channel = image_behind(alpha("Hair"))
    assert channel == "Alpha"
    assert_array_equal(read_alpha(image), head.parts[4].material.maps["alpha"])
    assert [alpha(part).default_value for part in ("Lenses", "Frame")] == pytest.approx([0.25, 1])


def test_the_scalp_is_a_vertex_group(owner):
    group = owner.vertex_groups["Scalp"].index
    inside = [v.co for v in owner.data.vertices if any(g.group == group for g in v.groups)]
    crown = max(owner.data.vertices, key=lambda vertex: vertex.co.z)
    assert [(one.group, one.weight) for one in crown.groups] == [(group, 1)]
    assert min(co.z for co in inside if co.y < -0.06) > 0.04  # in front, only above the brows


def test_the_heads_key_moves_the_hair(owner, head):
    owner.data.shape_keys.key_blocks[HAIR_KEY].value = 0.5
    shown = bpy.data.objects["a Hair"].evaluated_get(bpy.context.evaluated_depsgraph_get())
    assert shown.data.vertices[0].co.z == pytest.approx(0.085)
    assert not head.shape_keys[HAIR_KEY].any()


def test_they_follow_a_refit_there_and_back(owner, head):
    adjust_head(owner, Adjustments(likeness=0))
    after = api.read_head(owner)
    for mesh, carried in zip(after.meshes, head.with_vertices(after.vertices).meshes, strict=True):
        assert_allclose(mesh.vertices, carried.vertices, atol=1e-3)
    assert abs(after.meshes[2].vertices - head.meshes[2].vertices).max() > 0.001

    adjust_head(owner, Adjustments(likeness=0, eye_distance=90))
    grown = api.read_head(owner)
    growth = np.ptp(grown.vertices) / np.ptp(after.vertices)
    assert growth > 1.3
    worn = [one.meshes[1].posed({HAIR_KEY: 1}) for one in (grown, after)]
    assert_allclose(worn[0], worn[1] * growth, atol=1e-6)

    adjust_head(owner, Adjustments())
    assert_allclose(pieces_of(owner)["Glasses"].vertices, head.meshes[2].vertices, atol=1e-6)


@pytest.mark.parametrize("with_children", [False, True])
def test_one_that_was_moved_stays_moved_whatever_is_applied(owner, head, with_children):
    bpy.data.objects["a Glasses"].location.z = -0.005
    owner.location, owner.rotation_euler = (1, 2, 3), (0, 0, 1)
    for child in owner.children:
        child.select_set(with_children and child.type == "MESH")
    bpy.ops.object.transform_apply()
    lowered = head.meshes[2].vertices - [0, 0.005, 0]
    assert_allclose(pieces_of(owner)["Glasses"].vertices, lowered, atol=1e-5)
    assert update(owner, head) == []
    assert_allclose(pieces_of(owner)["Glasses"].vertices, lowered, atol=1e-5)


def test_a_switch_takes_one_off_and_puts_it_back_as_it_was(owner):
    hair = bpy.data.objects["a Hair"]
    hair.hide_render = True  # as under hair curves
    set_worn(owner, "hair", False)
    assert (list(pieces_of(owner)), is_worn(owner, "hair"), hair.hide_viewport) == (
        ["Glasses"],
        False,
        True,
    )
    set_worn(owner, "hair", True)
    assert (list(pieces_of(owner)), hair.hide_viewport, hair.hide_render) == (
        ["Hair", "Glasses"],
        False,
        True,
    )


def test_a_new_texture_brings_new_pieces_and_keeps_the_artists_work(owner, head):
    counts = [len(getattr(bpy.data, kind)) for kind in ("objects", "meshes", "materials", "images")]
    wider = head.with_vertices(head.vertices * [1.1, 1, 1])
    assert update(owner, wider) == []
    assert counts == [
        len(getattr(bpy.data, kind)) for kind in ("objects", "meshes", "materials", "images")
    ]
    assert_allclose(pieces_of(owner)["Glasses"].vertices, wider.meshes[2].vertices, atol=1e-6)

    glasses, hair = bpy.data.objects["a Glasses"], bpy.data.objects["a Hair"]
    glasses.data.vertices[0].co.z += 0.002
    glasses.data.materials[0].node_tree.nodes["Principled BSDF"].inputs["IOR"].default_value = 2
    hair.data.materials[0].node_tree.nodes["De-lit Atlas"].image.pixels[0] = 1
    kept = update(owner, head)
    assert [one.name for one in kept] == ["a Hair De-lit Atlas Painted", "a Glasses Before"]
    assert kept[1].data.vertices[0].co.z == pytest.approx(
        glasses.data.vertices[0].co.z + 0.002, abs=5e-4
    )
    found = api.read_head(owner)
    assert [part.name for part in found.parts[4:]] == ["Hair", "Frame", "Lenses"]
    assert found.parts[5].material.ior == 2
    assert_array_equal(
        found.parts[4].material.maps["albedo"], head.parts[4].material.maps["albedo"]
    )


def test_a_new_texture_brings_back_nothing_that_was_deleted_or_left_off(owner):
    assert piece_options(owner) == {"hair": 1, "glasses": "keep", "headwear": "none"}
    bpy.data.objects.remove(bpy.data.objects["a Hair"])
    assert piece_options(owner) == {"hair": 0, "glasses": "keep", "headwear": "none"}


def test_the_hair_is_grown_again_without_headwear_that_is_switched_off(empty_scene, head):
    hat = (replace(part, mask_class="headwear") for part in head.parts[5:])
    owner = api.add_head(replace(head, parts=(*head.parts[:5], *hat)), "a")
    assert not hair_is_stale(owner)
    set_worn(owner, "headwear", False)
    assert (hair_is_stale(owner), piece_options(owner)["headwear"]) == (True, "none")
    assert update(owner, replace(head, parts=head.parts[:5])) == []
    assert (hair_is_stale(owner), list(pieces_of(owner))) == (False, ["Hair"])
    set_worn(owner, "headwear", True)
    assert (hair_is_stale(owner), piece_options(owner)["headwear"]) == (True, "keep")
    assert_allclose(pieces_of(owner)["Glasses"].vertices, head.meshes[2].vertices, atol=1e-6)


def test_a_head_with_painted_hair_gets_pieces_with_its_next_texture(repository, head):
    bpy.ops.wm.open_mainfile(filepath=str(repository / "tests/stored/format_1/head.blend"))
    owner = bpy.data.objects["astronaut"]
    before = api.read_head(owner)
    assert piece_options(owner) == {"hair": 1, "glasses": "keep", "headwear": "keep"}
    update(owner, head)
    after = api.read_head(owner)
    assert [mesh.name for mesh in after.meshes] == ["Head", "Hair", "Glasses"]
    assert_array_equal(after.vertices, before.vertices)
    assert abs(after.shape_keys[HAIR_KEY]).max() < 1e-7
    assert_array_equal(after.shape_keys[f"{HAIR_KEY} Before"], before.shape_keys[HAIR_KEY])
    assert (after.key_values[HAIR_KEY], after.key_values[f"{HAIR_KEY} Before"]) == (
        before.key_values[HAIR_KEY],
        0,
    )
    assert "Scalp" in owner.vertex_groups
