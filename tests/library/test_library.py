from dataclasses import replace

import numpy as np
import pytest

from face_from_photo.cli import main
from face_from_photo.core.arkit import ARKIT
from face_from_photo.core.errors import InputError
from face_from_photo.core.formats.obj_reader import parse_obj, read_obj
from face_from_photo.core.geometry.alignment import align
from face_from_photo.core.geometry.mesh import Tissue
from face_from_photo.core.geometry.raster import rasterise
from face_from_photo.core.library.format import built_in_files, load_library, save_library
from face_from_photo.core.library.zones import zones_of
from face_from_photo.core.options import HeadOptions
from face_from_photo.core.pipeline.reconstruct import reconstruct
from face_from_photo.core.views.dataset.sheet import PORTRAIT, portraits
from face_from_photo.core.vision import landmarks as lm
from face_from_photo.libraries import build_library

SQUARE = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 1\nf 1/1 2/2 3/2 4/1\n"


def overlap(topology, tissues=tuple(Tissue), size=1024):
    """The UV triangles' total area over the area that they cover."""
    points = np.column_stack([topology.uv * size, np.ones(len(topology.uv))])
    triangles = topology.triangle_corners[np.isin(topology.triangle_groups, tissues)]
    covered = len(rasterise(points, triangles, (size, size), cull=False).pixels)
    a, b, c = points[triangles.T]
    return abs(np.cross(b - a, c - a)).sum() / 2 / covered


def test_the_built_in_library_is_whole():
    library = load_library()
    assert len(library.samples) >= 2000
    assert built_in_files()[-1].stat().st_size < 10**7
    assert set(library.topology.sizes) == {4}
    assert set(library.topology.groups) == set(Tissue)
    assert tuple(sorted(library.expressions)) == ARKIT
    assert len(ARKIT) == 52
    assert overlap(library.topology) == pytest.approx(1, abs=0.002)
    corners = library.landmarks[lm.EYE_CORNERS].on(library.mean)
    assert 0.085 < corners[1, 0] - corners[0, 0] < 0.1


@pytest.fixture(scope="module")
def own_file(studio, tmp_path_factory):
    path = tmp_path_factory.mktemp("built") / "own.npz"
    build_library(str(studio), str(path), tell=lambda notice: pytest.fail(notice.text))
    return path


def test_a_studios_heads_become_a_library(own_file):
    own, built_in = load_library(own_file), load_library()
    assert len(own.samples) == 24  # with their mirror images
    assert set(own.topology.groups) == set(Tissue)
    # A tongue without UVs shares them between its top and its underside.
    assert overlap(own.topology, (Tissue.SKIN, Tissue.EYES, Tissue.TEETH)) == pytest.approx(
        1, abs=0.002
    )
    kept = np.flatnonzero(own.source_indices >= 0)
    made, given = (
        own.head(own.samples[0])[kept],
        built_in.head(built_in.samples[0])[own.source_indices[kept]],
    )
    np.testing.assert_allclose(made - made.mean(0), given - given.mean(0), atol=1e-4)
    np.testing.assert_allclose(
        own.expressions["jawOpen"][kept],
        built_in.expressions["jawOpen"][own.source_indices[kept]],
        atol=1e-4,
    )
    places, expected = (
        own.landmarks.on(own.head(own.samples[0])),
        built_in.landmarks.on(built_in.head(built_in.samples[0])),
    )
    assert np.linalg.norm(align(places, expected)(places) - expected, axis=1).mean() < 0.002


@pytest.mark.parametrize("method", ["alle", "paper", "pca"])
def test_a_studios_library_finds_one_of_its_heads_in_a_picture(own_file, astronaut_head, method):
    own, built_in = load_library(own_file), load_library()
    truth = built_in.head(built_in.samples[1])
    sitter = replace(astronaut_head.with_vertices(truth), key_values={})
    picture = portraits(sitter, [(0, 0, PORTRAIT)], (400, 400))[0]
    head = reconstruct([picture], HeadOptions(method, own_file, atlas_size=256))

    kept = np.flatnonzero(own.source_indices >= 0)
    made, truth = head.posed({})[kept], truth[own.source_indices[kept]]
    face = zones_of(built_in).from_face[own.source_indices[kept]] == 0
    misses = np.linalg.norm(align(made[face], truth[face])(made) - truth, axis=1)
    # The library's mean head misses by 2.5 mm.
    assert misses[face].mean() < (0.0023 if method == "pca" else 0.0019)
    assert misses.max() < 0.018  # the back of the head and the neck are not in the picture


def test_heads_in_gltf_may_be_cut_into_different_triangles(studio, tmp_path, empty_scene):
    bpy = pytest.importorskip("bpy")

    for number in range(4):
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.ops.wm.obj_import(filepath=str(studio / f"head {number}.obj"))
        bpy.ops.object.shade_smooth()
        bpy.ops.export_scene.gltf(filepath=str(tmp_path / f"{number}.glb"))
    assert main(["library", "build", str(tmp_path), "-o", str(tmp_path / "own.npz")]) == 0
    assert len(load_library(tmp_path / "own.npz").samples) == 8


def test_another_topology_is_named(tmp_path, capsys):
    for name, text in {"a": SQUARE, "b": SQUARE, "odd one": SQUARE + "v 2 2 2\n"}.items():
        (tmp_path / f"{name}.obj").write_text(text)
    assert main(["library", "build", str(tmp_path), "-o", str(tmp_path / "out.npz")]) == 1
    assert "odd one.obj: another topology, with 5 vertices" in capsys.readouterr().err
    assert not (tmp_path / "out.npz").exists()


def test_a_library_survives_its_file(tmp_path):
    save_library(load_library(), tmp_path / "copy")
    np.testing.assert_array_equal(load_library(tmp_path / "copy").basis, load_library().basis)
    np.savez(tmp_path / "newer.npz", library_version=99)
    with pytest.raises(InputError, match="format 99 needs a newer"):
        load_library(tmp_path / "newer.npz")


@pytest.mark.parametrize("seed", range(6))
def test_a_damaged_library_is_refused(tmp_path, seed):
    random, whole = np.random.default_rng(seed), np.fromfile(built_in_files()[-1], np.uint8)
    whole[random.integers(len(whole), size=20)] ^= 0x55
    whole[: None if seed % 2 else random.integers(len(whole))].tofile(tmp_path / "bad.npz")
    with pytest.raises(InputError, match=r"bad\.npz: .*damaged"):
        load_library(tmp_path / "bad.npz")


def test_obj_as_programs_write_it(tmp_path):
    text = "\ufeff" + SQUARE.replace("v 1 0 0", "v\t1.0e0  0 0 0.5 0.5 0.5").replace(
        "1/1 2/2 3/2 4/1", "-4/1/1 2/2/1 3/-1/1 -1/1/1 # a quad"
    )
    (tmp_path / "a.obj").write_text(text, "utf-8", newline="\r\n")
    mesh, simple = read_obj(tmp_path / "a.obj"), parse_obj(SQUARE)
    for name in ("vertices", "corners", "sizes", "uv"):
        np.testing.assert_array_equal(getattr(mesh, name), getattr(simple, name))


def test_damaged_obj_is_a_mesh_or_an_error(tmp_path):
    random, refused = np.random.default_rng(0), 0
    for _ in range(300):
        letters = np.array(list(SQUARE))
        letters[random.integers(len(letters), size=2)] = random.choice(list("09-/ \nvfe."), 2)
        (tmp_path / "a.obj").write_text("".join(letters))
        try:
            mesh = read_obj(tmp_path / "a.obj")
        except InputError:
            refused += 1
        else:
            assert 0 <= mesh.corners.min() <= mesh.corners.max() < len(mesh.vertices)
    assert 0 < refused < 300
