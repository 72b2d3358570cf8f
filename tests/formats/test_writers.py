"""glTF and OBJ, without Blender. tests/scene reads them back with Blender's importers."""

import json
import os
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image

from face_from_photo import api
from face_from_photo.core.material import TEXTURES

VALIDATE = """
const bytes = new Uint8Array(require("fs").readFileSync(process.argv[1]));
require("gltf-validator").validateBytes(bytes).then(r => console.log(JSON.stringify(r.issues)));
"""
needs_validator = pytest.mark.skipif(
    "NODE_PATH" not in os.environ, reason="needs npm's gltf-validator on NODE_PATH"
)


def assert_valid(path):
    issues = json.loads(subprocess.check_output(["node", "-e", VALIDATE, path]))
    assert (issues["numErrors"], issues["numWarnings"]) == (0, 0), issues["messages"]


def words_after(keyword, path):
    lines = (line.split() for line in path.read_text("utf-8").splitlines())
    return [words[1:] for words in lines if words[:1] == [keyword]]


@needs_validator
@pytest.mark.parametrize("texture", TEXTURES)
def test_gltf_passes_the_khronos_validator(astronaut_head, dressed, tmp_path, texture):
    api.save_head(dressed(astronaut_head), tmp_path / 'a "b".glb', api.Look(texture))
    assert_valid(tmp_path / 'a "b".glb')


@needs_validator
def test_so_does_a_head_without_keys_with_an_empty_part_and_a_collapsed_quad(patch_head, tmp_path):
    vertices, groups = patch_head.vertices.copy(), patch_head.topology.groups.clip(0, 2)
    vertices[-20:] = vertices[-1]
    topology = replace(patch_head.topology, groups=groups)
    mesh = replace(patch_head.mesh, topology=topology, vertices=vertices, shape_keys={})
    parts = tuple(replace(part, mesh=mesh) for part in patch_head.parts)
    api.save_head(replace(patch_head, parts=parts), tmp_path / "a.glb")
    assert_valid(tmp_path / "a.glb")


def test_obj_keeps_the_vertices_in_order_and_the_quads(patch_head, tmp_path):
    api.save_head(patch_head, tmp_path / "a.OBJ")
    vertices = np.array(words_after("v", tmp_path / "a.OBJ"), float)
    assert_allclose(vertices, patch_head.posed(), atol=1e-6)
    faces = words_after("f", tmp_path / "a.OBJ")
    quads = [[int(corner.split("/")[0]) - 1 for corner in face] for face in faces]
    assert sorted(quads) == patch_head.topology.corners.reshape(-1, 4).tolist()
    assert {path.name for path in tmp_path.iterdir()} == {"a.OBJ", "a.mtl", "a_atlas.png"}


@pytest.mark.parametrize("name", ["Anna Smith", "#1 fan", "-bm 2", "Zoë\u00a0顔"])
def test_a_reader_that_splits_at_spaces_finds_the_materials(patch_head, tmp_path, name):
    api.save_head(patch_head, tmp_path / f"{name}.obj", api.Look("photo"))
    ((library,),) = words_after("mtllib", tmp_path / f"{name}.obj")
    used = words_after("usemtl", tmp_path / f"{name}.obj")
    assert used == words_after("newmtl", tmp_path / library)
    assert [len(words) for words in used] == [1] * 4
    (skin,), (eyes,), *_ = words_after("map_Kd", tmp_path / library)
    assert "#" not in library + skin
    assert skin[0] != "-"
    assert np.array_equal(Image.open(tmp_path / skin), patch_head.maps["photo"])
    assert np.array_equal(Image.open(tmp_path / eyes), patch_head.maps["albedo"])


def test_no_head_takes_anothers_materials(patch_head, tmp_path):
    api.save_head(patch_head, tmp_path / "a b.obj")
    api.save_head(patch_head, tmp_path / "a b.obj", overwrite=True)
    with pytest.raises(api.InputError, match=r"a_b\.mtl belongs to a b\.obj"):
        api.save_head(patch_head, tmp_path / "a_b.obj", overwrite=True)


def test_a_failed_export_keeps_the_files_that_were_there(patch_head, tmp_path, monkeypatch):
    for name in ("a.obj", "a_atlas.png"):
        (tmp_path / name).write_text("mine")
    write = type(tmp_path).write_bytes

    def fail_on_the_texture(path, data):
        if path.suffix == ".png":
            raise OSError(28, "No space left on device")
        return write(path, data)

    monkeypatch.setattr(type(tmp_path), "write_bytes", fail_on_the_texture)
    with pytest.raises(api.InputError, match=r"a\.obj: cannot be written: No space"):
        api.save_head(patch_head, tmp_path / "a.obj", overwrite=True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine", "mine"]


def test_gltf_has_the_pieces_by_name_with_their_alpha(patch_head, dressed, tmp_path):
    api.save_head(dressed(patch_head), tmp_path / "a.glb")
    data = (tmp_path / "a.glb").read_bytes()
    document = json.loads(data[20 : 20 + int.from_bytes(data[12:16], "little")])
    assert [mesh["name"] for mesh in document["meshes"]] == ["a", "a hair", "a glasses"]
    assert document["meshes"][1]["extras"]["targetNames"] == ["Hair Volume"]
    hair, frame, lenses = document["materials"][-3:]
    assert [one.get("alphaMode") for one in (hair, frame, lenses)] == ["MASK", None, "BLEND"]
    assert lenses["pbrMetallicRoughness"]["baseColorFactor"][3] == 0.25


def test_a_pieces_texture_replaces_only_our_own_pictures(patch_head, dressed, tmp_path):
    for _ in range(2):
        api.save_head(dressed(patch_head), tmp_path / "a.obj", overwrite=True)
    assert words_after("map_d", tmp_path / "a.mtl") == [["a_hair.png"]]
    Image.new("RGB", (4, 4)).save(tmp_path / "b_hair.png")
    with pytest.raises(api.InputError, match=r"b_hair\.png: is in the way"):
        api.save_head(dressed(patch_head), tmp_path / "b.obj", overwrite=True)
    assert not (tmp_path / "b.obj").exists()
