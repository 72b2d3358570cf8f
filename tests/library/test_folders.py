"""Folders in which some meshes are not like the rest, and files that are no meshes."""

import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from face_from_photo import api
from face_from_photo.cli import main
from face_from_photo.core.errors import InputError
from face_from_photo.core.formats.obj_reader import SourceMesh
from face_from_photo.core.geometry.alignment import align
from face_from_photo.core.library.build import folder
from face_from_photo.core.library.build.listing import list_meshes
from face_from_photo.core.library.format import load_library

EXACT = 2e-6  # metres


def turned(vertices, axes, degrees):
    return Rotation.from_euler(axes, degrees, degrees=True).apply(vertices)


def centred(vertices):
    return vertices - vertices.mean(-2, keepdims=True)


def with_vertex(vertices, value):
    return np.where(np.arange(len(vertices))[:, None] == 77, value, vertices)


@pytest.fixture
def read(skins, tmp_path):
    """Reads meshes that are given by name: the heads, the expressions, and what was told."""

    def heads_of(meshes):
        for name in meshes:
            (tmp_path / f"{name}.obj").touch()

        def reader(path):
            return SourceMesh(meshes[path.stem], skins.quads.ravel(), np.full(len(skins.quads), 4))

        notices = []
        source = folder.read_heads(list_meshes(tmp_path), reader, notices.append)
        heads = source.mesh.vertices + np.tensordot(source.samples, source.basis, 1)
        told = [Path(notice.text).name for notice in notices]
        return centred(heads), source.expressions, told

    return heads_of


@pytest.fixture
def read_as_placed(read, monkeypatch):
    """The same, without the slow search for the face, which turns and scales all heads alike."""
    monkeypatch.setattr(folder, "upright", lambda source, tell: source)
    return read


ODD = {
    "turned by 90 degrees": lambda head: turned(head, "x", 90),
    "turned by 180 degrees": lambda head: turned(head, "y", 180),
    "mirrored": lambda head: head * [-1, 1, 1],
    "scaled by 0.01": lambda head: head * 100,
    "scaled by 1e+03": lambda head: head / 1000,
    "moved": lambda head: head + np.array([5e4, 0, -3]),
    "mirrored and scaled by 0.001": lambda head: head[:, [0, 2, 1]] * 1000 + 70,
}


@pytest.mark.parametrize("odd", ["a", "c", "jawOpen"])
@pytest.mark.parametrize("change", ODD)
def test_an_odd_mesh_is_brought_exactly_into_line(read_as_placed, skins, odd, change):
    meshes = dict(zip("abcd", skins.heads, strict=False))
    meshes["jawOpen"] = meshes["c"] + skins.jaw_open
    meshes[odd] = ODD[change](meshes[odd])
    heads, expressions, told = read_as_placed(meshes)
    np.testing.assert_allclose(heads, centred(skins.heads[:4]), atol=EXACT)
    np.testing.assert_allclose(expressions["jawOpen"], skins.jaw_open, atol=EXACT)
    whom = "c.obj" if odd == "jawOpen" else "the other heads"
    assert f"{odd}.obj: {change}, to match {whom}" in told
    assert len(told) == 1 + (odd == "c")  # its expression was left behind, and follows it


def test_an_expression_goes_along_with_its_odd_neutral_head(read_as_placed, skins):
    meshes = dict(zip(["neutral", "a", "b"], skins.heads, strict=False))
    meshes["jawOpen"] = meshes["neutral"] + skins.jaw_open
    meshes |= {name: turned(meshes[name], "x", 90) * 100 for name in ("neutral", "jawOpen")}
    heads, expressions, told = read_as_placed(meshes)
    np.testing.assert_allclose(heads, centred(skins.heads[:3]), atol=EXACT)
    np.testing.assert_allclose(expressions["jawOpen"], skins.jaw_open, atol=EXACT)
    assert [line.partition(":")[0] for line in told] == ["neutral.obj", "jawOpen.obj"]


def test_an_expression_that_is_a_little_off_is_put_back(read_as_placed, skins):
    meshes = dict(zip("abc", skins.heads, strict=False))
    meshes["jawOpen"] = turned(meshes["b"] + skins.jaw_open, "z", 3) * 1.05 + 0.004
    _, expressions, told = read_as_placed(meshes)
    np.testing.assert_allclose(expressions["jawOpen"], skins.jaw_open, atol=EXACT)
    assert told == ["jawOpen.obj: turned by 3 degrees and scaled by 0.952, to match b.obj"]


def test_heads_that_differ_in_real_size_keep_it(read_as_placed, skins):
    given = skins.heads[:5] * np.array([0.75, 1, 1.2, 1, 0.9])[:, None, None]
    meshes = dict(zip("abcde", given, strict=True)) | {"jawOpen": given[0] + skins.jaw_open}
    heads, expressions, told = read_as_placed(meshes)
    np.testing.assert_allclose(heads, centred(given), atol=EXACT)
    np.testing.assert_allclose(expressions["jawOpen"], skins.jaw_open, atol=EXACT)
    assert [line.partition(";")[0] for line in told] == [
        "a.obj: is 0.76 times the size of the others"
    ]


def test_a_squashed_head_is_named(read_as_placed, skins):
    meshes = dict(zip("abcd", skins.heads, strict=False))
    meshes["b"] = meshes["b"] * [1, 0.72, 1]
    (line,) = read_as_placed(meshes)[2]
    assert line.startswith("b.obj: is shaped unlike the others")


@pytest.mark.parametrize("seed", range(4))
def test_heads_at_any_angle_keep_their_shape_and_face_one_way(read_as_placed, skins, seed):
    random, given = np.random.default_rng(seed), skins.heads[:7].copy()
    odd = random.choice(7, 3, replace=False)
    for number in odd:
        turn = Rotation.from_quat(random.normal(size=4))
        given[number] = turn.apply(given[number]) * random.choice([-100, 1, 10]) + random.normal()
    heads, _, told = read_as_placed(dict(zip("abcdefg", given, strict=True)))
    assert [line[0] for line in told] == ["abcdefg"[number] for number in sorted(odd)]
    for made, wanted in zip(heads, skins.heads, strict=False):
        fit = align(made, wanted, rescale=False)
        np.testing.assert_allclose(fit(made), wanted, atol=EXACT)
        assert np.degrees(Rotation.from_matrix(fit.rotation).magnitude()) < 5


def test_without_a_majority_the_heads_still_end_upright_and_in_metres(read, skins):
    given = [
        turned(skins.heads[0], "x", 90) * 1000,
        skins.heads[1],
        skins.heads[2] * [-100, 100, 100],
    ]
    heads, _, _ = read(dict(zip("abc", given, strict=True)))
    np.testing.assert_allclose(heads, centred(skins.heads[:3]), atol=EXACT)


@pytest.mark.parametrize("lean", [(0, 20, 0), (-20, 8, 25)])
def test_heads_that_all_lean_are_turned_upright(read, skins, lean):
    heads, _, told = read(
        {name: turned(skins.heads[n], "xyz", lean) for n, name in enumerate("abcd")}
    )
    left = Rotation.from_matrix(align(heads[0], skins.heads[0]).rotation).as_rotvec(degrees=True)
    assert (abs(left) < [2, 1, 1]).all()
    assert len(told) == 1
    assert "the heads lean, and are turned upright" in told[0]


UNUSABLE = {
    "times the size of the others": [lambda head: head / 2.54, lambda head: head * 3],
    "a vertex is not a number": [
        lambda head: with_vertex(head, np.nan),
        lambda head: with_vertex(head, 1e300),
    ],
    "not shaped like the others": [
        lambda head: head * [1, 2, 1],
        lambda head: with_vertex(head, 1e6),
        lambda head: head[::-1],
    ],
    "all its vertices are in one place": [lambda head: head * 0],
    "another topology": [lambda head: np.vstack([head, head[:1]])],
}


@pytest.mark.parametrize(
    ("cause", "change"), [(cause, one) for cause, changes in UNUSABLE.items() for one in changes]
)
def test_every_unusable_mesh_is_named_and_no_other(read_as_placed, skins, cause, change):
    meshes = dict(zip("abcdef", skins.heads, strict=False))
    meshes["jawOpen"] = meshes["b"] + skins.jaw_open
    # An expression is of a known head, so any size of it can be undone.
    odd = ["a", "e"] if "size" in cause else ["a", "e", "jawOpen"]
    with pytest.raises(InputError) as caught:
        read_as_placed(meshes | {name: change(meshes[name]) for name in odd})
    faults = str(caught.value)
    assert [name for name in meshes if f"{name}.obj: " in faults] == odd
    assert faults.count(cause) == len(odd)
    assert "\n" not in faults


def test_heads_that_are_all_inside_out_are_refused(read_as_placed, skins):
    with pytest.raises(InputError, match=r"(\.obj: its polygons face inward.*){3}"):
        read_as_placed(dict(zip("abc", skins.heads * [-1, 1, 1], strict=False)))


def test_copies_of_one_head_are_refused_however_they_stand(read_as_placed, skins):
    head = skins.heads[0]
    with pytest.raises(InputError, match="all the heads have the same shape"):
        read_as_placed({"a": head, "b": head + 1, "c": turned(head, "x", 90) * 100})


def test_an_expression_is_counted_once(read_as_placed, skins):
    meshes = dict(zip(["neutral", "a", "b"], skins.heads, strict=False))
    half = meshes["neutral"] + skins.jaw_open / 2
    meshes |= {"cheekPuff_L": half, "cheekPuff_R": half, "eyeBlinkLeft": half}
    np.testing.assert_allclose(read_as_placed(meshes)[1]["cheekPuff"], skins.jaw_open, atol=EXACT)
    with pytest.raises(InputError, match=r"eyeBlinkLeft.obj and eyeBlink_L.obj are the same"):
        read_as_placed(meshes | {"eyeBlink_L": half})


def test_the_command_builds_true_heads_and_names_what_it_changed_or_left(skins, tmp_path, capsys):
    given = [turned(skins.heads[0], "x", 90), skins.heads[1] * 100, *skins.heads[2:4]]
    for name, head in zip("abcd", given, strict=True):
        skins.write(tmp_path / f"{name}.obj", head)
    for name in ("e.stl", "notes.txt", ".f.obj", "a.mtl"):
        (tmp_path / name).touch()
    (tmp_path / "more.obj").mkdir()
    assert main(["library", "build", str(tmp_path), "-o", str(tmp_path / "own.npz")]) == 0
    assert capsys.readouterr().err.splitlines() == [
        f"note: {tmp_path}: passed over as not meshes (.obj, .fbx, .glb, .gltf, .ply): "
        "e.stl, notes.txt",
        f"note: {tmp_path}: passed over as subfolders: more.obj",
        f"note: {tmp_path}: passed over as hidden: .f.obj",
        f"note: {tmp_path / 'a.obj'}: turned by 90 degrees, to match the other heads",
        f"note: {tmp_path / 'b.obj'}: scaled by 0.01, to match the other heads",
    ]
    own = load_library(tmp_path / "own.npz")
    kept = own.source_indices >= 0
    for sample, wanted in zip(own.samples[:4], skins.heads, strict=False):
        wanted = wanted[own.source_indices[kept]]
        np.testing.assert_allclose(centred(own.head(sample)[kept]), centred(wanted), atol=1e-4)


@pytest.fixture
def three_files(tmp_path):
    for name in ("a.obj", "b.obj", "c.obj", "a.mtl"):
        (tmp_path / name).write_text("mine")
    return tmp_path


@pytest.mark.parametrize("name", ["b.obj", "a.mtl"])
def test_the_output_is_never_an_input(three_files, name):
    with pytest.raises(InputError, match="is an input of this run"):
        api.build_library(str(three_files), str(three_files / name), overwrite=True)
    assert (three_files / name).read_text() == "mine"


def test_a_script_is_warned_of_other_files_and_told_of_every_damaged_one(three_files):
    (three_files / "d.usd").touch()
    with (
        pytest.warns(UserWarning, match=r"passed over.*d\.usd"),
        pytest.raises(InputError, match=r"a\.obj: not a usable.*b\.obj: not a.*c\.obj: not a"),
    ):
        api.build_library(str(three_files), str(three_files / "own.npz"))
    with pytest.raises(InputError, match="must be a path, not int"):
        api.build_library(3, "own.npz")


def test_meshes_that_need_blender_say_so_in_one_line(three_files, monkeypatch, capsys):
    for name in ("d.fbx", "e.ply"):
        (three_files / name).touch()
    monkeypatch.setitem(sys.modules, "bpy", None)
    assert main(["library", "build", str(three_files), "-o", str(three_files / "own.npz")]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith(f"error: {three_files / 'd.fbx'}: reading .fbx needs Blender: ")
