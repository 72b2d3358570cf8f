import tempfile
import zipfile

import bpy
import numpy as np
import pytest
import zstandard
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial import KDTree

from face_from_photo import api
from face_from_photo.core.colour import to_linear
from face_from_photo.core.errors import InputError
from face_from_photo.core.formats.names import FORMATS
from face_from_photo.core.material import DEFAULT_LOOK, TEXTURES, Look
from face_from_photo.saving import save_here
from face_from_photo.scene.frames import from_blender
from face_from_photo.scene.images import read_image

IMPORTERS = {
    ".blend": bpy.ops.wm.open_mainfile,
    ".glb": bpy.ops.import_scene.gltf,
    ".fbx": bpy.ops.import_scene.fbx,
    ".obj": bpy.ops.wm.obj_import,
    ".usdz": bpy.ops.wm.usd_import,
}


def export_head(head, path, look=DEFAULT_LOOK):
    save_here(head, path, look, overwrite=False)


def import_meshes(path):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    IMPORTERS[path.suffix](filepath=str(path))
    bpy.context.scene.frame_set(1)
    return [found for found in bpy.context.scene.objects if found.type == "MESH"]


def import_mesh(path):
    (owner,) = import_meshes(path)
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
    assert_array_equal(
        skin, patch_head.maps["photo"] if texture == "photo" else patch_head.maps["albedo"]
    )
    layout = patch_head.mesh.photo_uv if texture == "photo" else patch_head.topology.uv
    assert_same_points(uv, layout[parts == 0])
    eyes, uv = worn_texture(owner, "Eyes")
    assert_array_equal(eyes, patch_head.maps["albedo"])
    assert_same_points(uv, patch_head.topology.uv[parts == 1])


def test_blenders_own_exporter_finds_the_texture_too(patch_head, empty_scene, tmp_path):
    api.add_head(patch_head)
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "a.glb"))
    assert_array_equal(
        worn_texture(import_mesh(tmp_path / "a.glb"), "Skin")[0], patch_head.maps["albedo"]
    )


def test_partial_delighting_is_baked_in_linear_light(patch_head, tmp_path):
    export_head(patch_head, tmp_path / "a.glb", Look(delighting=0.25))
    skin, _ = worn_texture(import_mesh(tmp_path / "a.glb"), "Skin")
    expected = 0.25 * to_linear(patch_head.maps["albedo"]) + 0.75 * to_linear(
        patch_head.maps["lit"]
    )
    assert_allclose(to_linear(skin), expected, atol=0.005)


@pytest.mark.parametrize("kind", FORMATS)
def test_other_parts_are_exported_with_their_materials(patch_head, with_cards, tmp_path, kind):
    head = with_cards(patch_head)
    export_head(head, tmp_path / f"a.{kind}", Look("photo"))
    objects = import_meshes(tmp_path / f"a.{kind}")
    assert len(objects) == 3
    for part in head.parts[-2:]:
        (owner,) = (one for one in objects if part.name.lower() in one.name.lower())
        assert_same_points(posed_vertices(owner), part.mesh.posed(head.key_values))
        nodes = owner.data.materials[0].node_tree.nodes
        shader = next(node for node in nodes if node.type == "BSDF_PRINCIPLED").inputs
        assert shader["Roughness"].default_value == pytest.approx(part.material.roughness, abs=0.01)
        if part.name == "Red":
            assert_allclose(shader["Base Color"].default_value[:3], [0.5, 0, 0], atol=1e-4)
        else:
            assert_array_equal(worn_texture(owner, "Checked")[0], part.material.maps["albedo"])


@pytest.mark.parametrize("kind", FORMATS)
def test_no_file_holds_the_home_the_temporary_or_its_own_folder(
    patch_head, tmp_path, monkeypatch, kind
):
    for variable in ("HOME", "TMPDIR"):
        (tmp_path / f"secret {variable}").mkdir()
        monkeypatch.setenv(variable, str(tmp_path / f"secret {variable}"))
    monkeypatch.setattr(tempfile, "tempdir", None)
    path = tmp_path / "secret output" / f"a.{kind}"
    api.save_head(patch_head, path)
    for file in path.parent.iterdir():
        data = file.read_bytes()
        if kind == "blend":
            data = zstandard.ZstdDecompressor().stream_reader(data, read_across_frames=True).read()
        assert len(data) > 100
        for leak in ("secret", "face-from-photo-", tmp_path.name):
            assert leak.encode() not in data


def test_the_api_takes_a_blender_object_and_a_str(patch_head, empty_scene, tmp_path):
    owner = api.add_head(patch_head)
    api.save_head(owner, str(tmp_path / "a.glb"))
    (sample,) = api.render_samples(owner, "a", api.ViewOptions(views=1, size=16))
    assert sample.pixels.shape == (16, 16, 3)
    with pytest.raises(InputError, match="not a head"):
        api.save_head(owner.children[0], tmp_path / "b.glb")
    assert_same_points(posed_vertices(import_mesh(tmp_path / "a.glb")), patch_head.posed())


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
