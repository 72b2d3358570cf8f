"""The dataset on disk: gaining people, locks and damaged files."""

import errno
import json
import shutil
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from filelock import FileLock
from PIL import Image
from small_sets import TINY, contents, failing, labels_in, said

from face_from_photo import api
from face_from_photo.core.errors import InputError
from face_from_photo.core.formats.pictures import save_picture
from face_from_photo.core.views.dataset import store
from face_from_photo.core.views.dataset.lock import locking


def test_a_name_is_not_given_to_another_head(patch_head, pair):
    before, other = contents(pair), replace(patch_head, key_values={"jawOpen": 1.0})
    with pytest.raises(InputError, match="'bob' from another photo or head"):
        api.render_dataset({"bob": other}, pair, TINY)
    with pytest.raises(InputError, match="'bob', who would share a folder with 'Bob'"):
        api.render_dataset({"Bob": other}, pair, TINY)
    assert contents(pair) == before


def test_heads_and_photos_join_each_other(patch_head, astronaut, pair):
    shaping = api.HeadOptions(hair=0, eye_distance=70)
    api.render_dataset([astronaut], pair, TINY, shaping)
    api.render_dataset({"carl": patch_head}, pair, TINY)
    picture = np.asarray(Image.open(astronaut))
    api.render_dataset({"dora": picture}, pair, TINY, api.HeadOptions(hair=0))
    names = ["anna", "astronaut", "bob", "carl", "dora"]
    assert [label["person"] for label in labels_in(pair)] == sorted(names * 3)
    manifest = json.loads((pair / "dataset.json").read_text())
    assert (list(manifest["people"]), manifest["images"]) == (names, 15)
    assert manifest["settings"]["head options"]["hair"] == 0
    assert manifest["photo options"] == {"astronaut": {"eye_distance": 70}}


def test_a_blender_object_is_rendered_if_it_is_a_head(astronaut_head, tmp_path):
    bpy = pytest.importorskip("bpy")
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    assert api.render_dataset({"anna": api.add_head(astronaut_head)}, tmp_path, TINY).done == 3
    with pytest.raises(InputError, match="Cube"):
        api.render_dataset({"bob": bpy.data.objects["Cube"]}, tmp_path, TINY)


@pytest.mark.skipif(sys.platform == "darwin", reason="a Mac's GPU cannot be hidden")
def test_the_engines_notices_are_told_once(patch_head, tmp_path, monkeypatch):
    pytest.importorskip("bpy")
    for maker in ("CUDA", "HIP"):
        monkeypatch.setenv(f"{maker}_VISIBLE_DEVICES", "-1")
    options = replace(TINY, views=1, engine="cycles", device="gpu")
    result = api.render_dataset({"a": patch_head, "b": patch_head}, tmp_path, options, jobs=1)
    assert (result.done, [notice.failed for notice in result.notices]) == (2, [False])
    assert "CPU" in said(result)


def test_awkward_names_get_safe_folders_and_stay_true(patch_head, tmp_path):
    folders = {"CON": "%43ON", "Zo\u00eb": "Zo\u00eb", "a/b": "a%2Fb", "eval": "eva%6C"}
    options = replace(TINY, views=1)
    api.render_dataset(dict.fromkeys(folders, patch_head), tmp_path, options, jobs=1)
    found = {label["person"]: label["file_name"] for label in labels_in(tmp_path)}
    assert found == {name: f"{folder}/00000.png" for name, folder in folders.items()}
    roster = store.people_of(tmp_path)
    assert {one.name: one.photos for one in roster.people} == {
        name: (tmp_path / "images" / file,) for name, file in found.items()
    }
    assert roster.notices == ()
    assert api.render_dataset({"Zoe\u0308": patch_head}, tmp_path, options).resumed == 1
    assert store.remove_people(tmp_path, ["Zoe\u0308", "a/b"]) == ("Zo\u00eb", "a/b")
    assert sorted(path.name for path in (tmp_path / "depth").iterdir()) == ["%43ON", "eva%6C"]


def test_a_dataset_of_version_1_keeps_its_folders(repository, astronaut, tmp_path):
    stored = repository / "tests/stored/format_1"
    dataset = shutil.copytree(stored / "dataset", tmp_path / "set")
    for path in (dataset / "dataset.json", dataset / "images/metadata.jsonl"):
        text = path.read_text().replace('"colour/', '"eval/').replace(':"colour"', ':"eval"')
        text = text.replace('"people": {\n  "colour"', '"people": {\n  "eval"')
        path.write_text(text.replace('"face": null', '"face": 1'))
    for folder in dataset.glob("*/colour"):
        folder.rename(folder.with_name("eval"))
    (dataset / "masks/eval/00001.png").unlink()
    presets = {kind: str(stored / f"{kind}.json") for kind in ("cameras", "lights")}

    result = api.render_dataset({"eval": astronaut}, dataset, replace(TINY, size=64, **presets))
    assert (result.done, result.resumed) == (3, 2)
    assert labels_in(dataset)[1]["file_name"] == "eval/00001.png"
    manifest = json.loads((dataset / "dataset.json").read_text())
    assert (manifest["version"], manifest["folders"]) == (3, {})
    assert manifest["photo options"] == {"eval": {"face": 1}, "grey": {"face": 1}}
    assert [one.name for one in store.people_of(dataset).people] == ["eval", "grey"]
    store.remove_people(dataset, ["eval"])
    assert not list(dataset.rglob("eval"))
    assert [label["person"] for label in labels_in(dataset)] == ["grey"] * 3


def test_a_model_learns_the_true_names(astronaut_head, tmp_path):
    options = api.ViewOptions(views=2, size=64, cameras="frontal")
    api.render_dataset({"eval": astronaut_head, "King Jr.": astronaut_head}, tmp_path, options)
    assert sorted(api.train(tmp_path).model.names) == ["King Jr.", "eval"]


def test_the_people_of_a_stopped_run_come_with_who_is_missing_or_short(pair):
    (pair / "images/anna/00002.png").unlink()
    shutil.rmtree(pair / "images/bob")
    with locking(pair) as dataset:
        store.publish(dataset, store.read_manifest(pair))
    assert said(store.people_of(pair)).splitlines() == [
        f"{pair}: has no views of 'bob'",
        f"{pair}: has fewer than its 3 views of 'anna'",
    ]


@pytest.mark.parametrize("kept", [0, 0.9])
def test_empty_and_cut_files_of_any_layer_are_drawn_again(kept, patch_head, pair):
    before = contents(pair)
    files = "images/anna/00000.png masks/anna/00001.png depth/anna/00002.npy normals/bob/00000.png"
    for name in files.split():
        data = before[Path(name)]
        (pair / name).write_bytes(data[: int(kept * len(data))])
    (pair / "images/metadata.jsonl").write_bytes(before[Path("images/metadata.jsonl")][:-100])
    assert api.render_dataset({"anna": patch_head, "bob": patch_head}, pair, TINY).resumed == 1
    assert contents(pair) == before


def test_a_full_disk_leaves_no_partial_image(patch_head, pair, monkeypatch):
    before, write = contents(pair), Path.write_bytes
    (sample,) = api.render_samples(patch_head, "bob", TINY, [1])

    def write_half(path, data):
        write(path, data[: len(data) // 2])
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", write_half)
    with pytest.raises(InputError, match=r"No space.*resumes"), locking(pair) as dataset:
        store.write_sample(dataset, "bob", sample)
    assert contents(pair) == before


def test_brief_locks_on_files_end_no_run(patch_head, pair, anna_alone, monkeypatch):
    (sample,) = api.render_samples(patch_head, "anna", TINY, [1])
    (pair / ".unfinished/.run-killed").mkdir(parents=True)
    met = set()

    def scan(operation, path):
        # The lock's own file is left to filelock on Windows.
        if (operation, path) not in met and path.name != ".lock":
            met.add((operation, path))
            raise PermissionError(errno.EACCES, "used by another process")

    with failing(monkeypatch, scan):
        with locking(pair) as dataset:
            store.write_sample(dataset, "anna", sample)
        store.remove_people(pair, ["bob"])
    assert {operation for operation, _ in met} == {"replace", "rename", "unlink", "rmdir", "rmtree"}
    assert contents(pair) == anna_alone


def test_a_run_keeps_out_other_runs_and_removals(patch_head, pair):
    before = contents(pair)
    with closing(api.poll_dataset({"carl": patch_head}, pair, TINY)) as steps:
        assert next(steps).summary == "0/3 images"
        with pytest.raises(InputError, match="another run is writing"):
            api.render_dataset({"dora": patch_head}, pair, TINY)
        with pytest.raises(InputError, match="another run is writing"):
            store.remove_people(pair, ["bob"])
    assert store.read_manifest(pair).skipped == {"carl"}  # the run was stopped before his views
    store.remove_people(pair, ["carl"])
    assert contents(pair) == before


def test_without_locks_the_later_run_stops_the_earlier(patch_head, pair, anna_alone, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(FileLock, "acquire", refuse)
    with closing(api.poll_dataset({"carl": patch_head}, pair, TINY)) as steps:
        next(steps)
        store.remove_people(pair, ["bob"])
        with pytest.raises(InputError, match="another run took it over"):
            list(steps)  # its worker starts only now, as that of a killed run may
    store.remove_people(pair, ["carl"])
    assert contents(pair) == anna_alone


def test_own_pictures_are_neither_people_nor_backgrounds(patch_head, pair, tmp_path):
    (tmp_path / "walls").mkdir()
    sheet = shutil.copy(pair / "contact-sheet.png", tmp_path / "walls")
    save_picture(np.zeros((32, 32, 3), np.uint8), tmp_path / "walls/preview.png")
    Image.new("RGB", (32, 32), "lime").save(tmp_path / "walls/lime.png")
    with pytest.raises(InputError, match=r"nobody to render.*own output"):
        api.render_dataset(sheet, tmp_path / "set")
    options = replace(TINY, background=str(tmp_path / "walls"))
    result = api.render_dataset({"a": patch_head}, tmp_path / "set", options)
    assert said(result).endswith("contact-sheet.png, preview.png")
    corners = {Image.open(path).getpixel((0, 0)) for path in tmp_path.glob("set/images/a/*")}
    assert corners == {(0, 255, 0)}


@pytest.mark.parametrize(
    "wrong",
    [
        {"people": 3},
        {"people": []},
        {"people": [3]},
        {"people": {"a": None}},
        {"people": {"a": []}},
        {"people": {1: "a.png"}},
        {"people": {"": "a.png"}},
        {"people": ["x/a.png", "y/A.png"]},
        {"folder": None},
        {"options": {"views": 3}},
        {"head_options": "neutral"},
        {"jobs": "2"},
        {"cluster": 8786},
        {"watch": "yes"},
    ],
)
def test_a_wrong_argument_is_refused_in_one_line(wrong, patch_head, tmp_path):
    with pytest.raises(InputError, match=r"\A.+\Z"):
        api.render_dataset(**{"people": {"a": patch_head}, "folder": tmp_path / "set"} | wrong)
    assert not (tmp_path / "set").exists()
