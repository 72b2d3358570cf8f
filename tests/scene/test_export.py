import json
import os
import subprocess
import zipfile

import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial import KDTree

from face_from_photo import api
from face_from_photo.core.colour import to_linear
from face_from_photo.core.errors import InputError
from face_from_photo.scene.export import export_head
from face_from_photo.scene.frames import from_blender
from face_from_photo.scene.images import read_image
from face_from_photo.scene.options import FORMATS, TEXTURES, Look

IMPORTERS = {
    ".blend": bpy.ops.wm.open_mainfile,
    ".glb": bpy.ops.import_scene.gltf,
    ".fbx": bpy.ops.import_scene.fbx,
    ".obj": bpy.ops.wm.obj_import,
    ".usdz": bpy.ops.wm.usd_import,
}
VALIDATE = """
const bytes = new Uint8Array(require("fs").readFileSync(process.argv[1]));
require("gltf-validator").validateBytes(bytes).then(r => console.log(JSON.stringify(r.issues)));
"""


def import_mesh(path):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    IMPORTERS[path.suffix](filepath=str(path))
    bpy.context.scene.frame_set(1)
    (owner,) = (found for found in bpy.context.scene.objects if found.type == "MESH")
    return owner


def posed_vertices(owner):
    mesh = owner.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    return from_blender(np.array([owner.matrix_world @ vertex.co for vertex in mesh.vertices]))


def worn_texture(owner, part):
    """The pixels on a part, and the UVs that they are worn on."""
    slot = next(n for n, material in enumerate(owner.data.materials) if part in material.name)
    nodes = owner.data.materials[slot].node_tree.nodes
    shader = next(node for node in nodes if node.type == "BSDF_PRINCIPLED")
    texture = shader.inputs["Base Color"].links[0].from_node
    sources = [link.from_node for link in texture.inputs["Vector"].links]
    names = [node.uv_map for node in sources if node.type == "UVMAP" and node.uv_map]
    layout = owner.data.uv_layers[names[0] if names else 0]
    polygons = [polygon for polygon in owner.data.polygons if polygon.material_index == slot]
    uv = [layout.uv[corner].vector for polygon in polygons for corner in polygon.loop_indices]
    return read_image(texture.image), np.array(uv)


def assert_same_points(found, expected):
    assert KDTree(found).query(expected)[0].max() < 1e-5
    assert KDTree(expected).query(found)[0].max() < 1e-5


def data_blocks():
    kinds = ("scenes", "objects", "meshes", "shape_keys", "cameras", "materials", "images")
    return {kind: getattr(bpy.data, kind).keys() for kind in kinds}


@pytest.mark.parametrize("texture", TEXTURES)
@pytest.mark.parametrize("kind", FORMATS)
def test_an_export_imports_with_its_shape_scale_and_texture(patch_head, tmp_path, kind, texture):
    path = tmp_path / "new folder" / f"Zoë 顔 #1.5.{kind}"
    export_head(patch_head, path, Look(texture))
    owner = import_mesh(path)

    assert_same_points(posed_vertices(owner), patch_head.posed())
    if kind != "obj":
        names = {key.name.replace("_", " ") for key in owner.data.shape_keys.key_blocks[1:]}
        assert names == set(patch_head.shape_keys)

    parts = np.repeat(patch_head.topology.groups, 4)
    skin, uv = worn_texture(owner, "Skin")
    assert_array_equal(skin, patch_head.photo if texture == "photo" else patch_head.albedo)
    layout = patch_head.photo_uv if texture == "photo" else patch_head.topology.uv
    assert_same_points(uv, layout[parts == 0])
    eyes, uv = worn_texture(owner, "Eyes")
    assert_array_equal(eyes, patch_head.albedo)
    assert_same_points(uv, patch_head.topology.uv[parts == 1])


def test_blenders_own_exporter_finds_the_texture_too(patch_head, empty_scene, tmp_path):
    api.add_head(patch_head)
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "a.glb"))
    assert_array_equal(worn_texture(import_mesh(tmp_path / "a.glb"), "Skin")[0], patch_head.albedo)


def test_partial_delighting_is_baked_in_linear_light(patch_head, tmp_path):
    export_head(patch_head, tmp_path / "a.glb", Look(delighting=0.25))
    skin, _ = worn_texture(import_mesh(tmp_path / "a.glb"), "Skin")
    expected = 0.25 * to_linear(patch_head.albedo) + 0.75 * to_linear(patch_head.colours)
    assert_allclose(to_linear(skin), expected, atol=0.005)


def test_obj_is_y_up_and_looks_along_z(patch_head, tmp_path):
    export_head(patch_head, tmp_path / "a.OBJ")
    lines = (tmp_path / "a.OBJ").read_text().splitlines()
    vertices = [line.split()[1:4] for line in lines if line.startswith("v ")]
    assert_allclose(np.array(vertices, float), patch_head.posed(), atol=1e-5)
    assert {path.name for path in tmp_path.iterdir()} == {"a.OBJ", "a.mtl", "a_atlas.png"}


@pytest.mark.skipif("NODE_PATH" not in os.environ, reason="needs npm's gltf-validator on NODE_PATH")
def test_gltf_passes_the_khronos_validator(astronaut_head, tmp_path):
    export_head(astronaut_head, tmp_path / "a.glb")
    issues = json.loads(subprocess.check_output(["node", "-e", VALIDATE, tmp_path / "a.glb"]))
    assert (issues["numErrors"], issues["numWarnings"]) == (0, 0), issues["messages"]


def test_saving_leaves_the_open_file_alone_and_names_no_folder(patch_head, empty_scene, tmp_path):
    folder = tmp_path / "private"
    folder.mkdir()
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "work.blend"))
    empty_scene.unit_settings.scale_length = 0.01
    api.add_head(patch_head, "a")
    bpy.ops.object.mode_set(mode="EDIT")
    before = data_blocks()
    api.save_head(patch_head, folder / "a.fbx")

    assert data_blocks() == before
    assert bpy.context.object.mode == "EDIT"
    assert b"private" not in (folder / "a.fbx").read_bytes()
    owner = import_mesh(folder / "a.fbx")
    assert owner.name == "a"
    assert_same_points(posed_vertices(owner), patch_head.posed())


def test_usdz_holds_its_texture(patch_head, tmp_path):
    export_head(patch_head, tmp_path / "a.usdz")
    assert any(name.endswith(".png") for name in zipfile.ZipFile(tmp_path / "a.usdz").namelist())


def test_a_failed_export_keeps_the_file_that_was_there(patch_head, tmp_path):
    (tmp_path / "a.obj").write_text("mine")
    (tmp_path / "a_atlas.png").mkdir()
    with pytest.raises(InputError, match=r"a\.obj: cannot be written"):
        export_head(patch_head, tmp_path / "a.obj")
    assert (tmp_path / "a.obj").read_text() == "mine"
    assert len(list(tmp_path.iterdir())) == 2
