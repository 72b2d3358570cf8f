import io
import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from face_from_photo import api
from face_from_photo.core.recognition import batches, subspaces
from face_from_photo.core.recognition.methods import METHODS
from face_from_photo.core.recognition.reading import read_probe

RUN = "import sys; from face_from_photo.cli import main; sys.exit(main())"


@pytest.mark.parametrize("method", METHODS)
def test_each_method_names_new_views(method, home, tmp_path, run):
    model, plot = tmp_path / "new/model", tmp_path / "cmc.png"
    assert run("train", home / "set", "-o", model, "--method", method)[0] == 0
    status, out, _ = run("evaluate", model, home / "probes", "--json", "--plot", plot)
    result = json.loads(out)
    assert (status, sorted(result), result["probes"]) == (0, ["probes", "rank"], 12)
    assert result["rank"][0] >= (1 if method == "default" else 9 / 12)
    assert result["rank"][3:] == [1]
    assert Image.open(plot).width > 100


def test_images_beyond_the_embedded_ones_enter_by_their_weights(home, monkeypatch):
    monkeypatch.setattr(subspaces, "EMBEDDED", 72)
    model = api.train(home / "set", "lle-lda").model
    assert len(model.arrays["embedding"]) == 72
    assert api.evaluate(model, home / "probes").rank[0] >= 9 / 12


@pytest.mark.parametrize("method", METHODS)
def test_one_photo_a_person_is_enough(method, home, names, tmp_path):
    """The probes are other pictures: tilted, larger, darker and compressed."""
    for folder in ("people", "probes"):
        (tmp_path / folder).mkdir()
    for name in names:
        photo = Image.open(
            shutil.copy(home / "probes" / name / "0.png", tmp_path / "people" / name)
        )
        probe = photo.resize((170, 170)).rotate(9, Image.BILINEAR).point(lambda level: 0.85 * level)
        probe.save(tmp_path / "probes" / f"{name}.jpg")
    result = api.evaluate(api.train(tmp_path / "people", method).model, tmp_path / "probes")
    assert (result.probes, result.rank[0]) == (4, 1)


def test_a_probe_under_the_wrong_name_is_a_miss(home, tmp_path):
    probes = shutil.copytree(home / "probes", tmp_path / "probes")
    (probes / "c/0.png").rename(probes / "eval/3.png")
    result = api.evaluate(home / "model.npz", probes)
    assert (result.rank[0], result.rank[-1]) == (11 / 12, 1)


@pytest.mark.parametrize("folder", ["set", "set/images"])
def test_a_dataset_gives_its_people_their_true_names(folder, home, names):
    assert not (home / "set/images/eval").exists()
    training = api.train(home / folder)
    assert (training.model.names, training.images, training.notices) == (names, 96, ())


def test_identify_ranks_names_and_knows_no_stranger(
    home, names, turned, astronaut_head, tmp_path, run
):
    darker = (astronaut_head.maps["albedo"] * [0.6, 0.6, 0.7]).astype(np.uint8)
    other = astronaut_head.with_maps(albedo=darker).with_vertices(
        astronaut_head.vertices * [0.8, 1.1, 1]
    )
    (stranger,) = api.render_samples(other, "s", turned(0))
    Image.fromarray(stranger.pixels).save(tmp_path / "stranger.png")
    Image.new("L", (3, 200)).save(tmp_path / "wall.png")
    photos = [
        home / "probes" / names[1] / "0.png",
        *sorted(tmp_path.iterdir()),
        tmp_path / "absent",
    ]
    status, out, err = run("identify", home / "model.npz", *photos, "--json")
    known, other, wall, absent = json.loads(out)
    assert (status, err.count("\n")) == (1, 1)
    assert [one["name"] for one in (known, other, wall)] == [names[1], "unknown", "unknown"]
    assert [one["face_found"] for one in (known, other, wall)] == [True, True, False]
    scores = [entry["score"] for entry in known["ranking"]]
    assert scores == sorted(scores, reverse=True)
    assert "No such file" in absent["error"]
    _, out, _ = run("identify", home / "model.npz", photos[0], "--threshold=1", "--top=1")
    assert out.splitlines()[0].endswith(": unknown")
    _, score, name = out.splitlines()[-1].split(maxsplit=2)
    assert (float(score), name) == (pytest.approx(scores[0], abs=1e-3), names[1])


def test_every_probe_counts(home, tmp_path, run):
    probes = shutil.copytree(home / "probes", tmp_path / "probes")
    (probes / "c/text.jpg").write_text("no picture")
    shutil.copy(probes / "c/0.png", probes / "guest.png")
    Image.new("L", (92, 112), 90).save(probes / "c/wall.pgm")
    status, out, err = run("evaluate", home / "model.npz", probes, "--json")
    assert (status, json.loads(out)["probes"], json.loads(out)["rank"][-1]) == (1, 15, 13 / 15)
    assert all(cause in err for cause in ("text.jpg", "'guest'", "wall.pgm: no face found"))


def test_workers_give_the_same_model_and_bad_photos_are_named(home, names, tmp_path, monkeypatch):
    people = shutil.copytree(home / "probes", tmp_path / "people")
    Image.new("L", (64, 64)).save(people / "wall.png")
    alone = api.train(people, jobs=1)
    monkeypatch.setattr(batches, "WORTH_A_WORKER", 1)
    shared = api.train(people, jobs=2)
    assert alone.failures == shared.failures == (f"{people / 'wall.png'}: no face found",)
    assert alone.model.names == shared.model.names == names
    crop = read_probe(people / "c/1.png").crop
    assert np.allclose(alone.model.score(crop), shared.model.score(crop), atol=0.02)


def test_bad_input_gets_one_line_and_loses_nothing(home, astronaut, tmp_path, run):
    model, new, before = home / "model.npz", tmp_path / "new.npz", (home / "model.npz").read_bytes()
    changed = shutil.copytree(home / "set", tmp_path / "changed")
    (changed / "images/metadata.jsonl").write_text("{}\n")
    for words, cause in [
        (["train", home / "set", "-o", model], "already exists"),
        (["train", tmp_path / "absent", "-o", new], "no such file"),
        (["train", changed, "-o", new], "line 1 was changed"),
        (["train", astronaut, "-o", new, "--method=lle-lda"], "2 people or more"),
        (["identify", astronaut, astronaut], "not a model"),
        (["identify", new, astronaut], "No such file"),
        (["evaluate", model, astronaut], "knows none"),
    ]:
        status, _, err = run(*words)
        assert (status, err.count("\n"), cause in err) == (1, 1, True), err
    assert model.read_bytes() == before
    assert not new.exists()
    assert run("evaluate", model, home / "probes", "--plot=curve.doc")[0] == 2


@pytest.mark.parametrize("method", ["default", "lle-lda"])
def test_a_damaged_model_is_refused_in_one_line_or_still_scores(method, home, tmp_path):
    path, random = tmp_path / "model.npz", np.random.default_rng(0)
    model = api.train(home / "probes", method).model
    api.save_model(model, path)
    crop = read_probe(home / "probes/c/0.png").crop
    assert (api.load_model(path).score(crop) == model.score(crop)).all()
    whole, arrays = path.read_bytes(), dict(np.load(path))
    about = json.loads(arrays["about"].tobytes())

    def written(**changes):
        np.savez(buffer := io.BytesIO(), **arrays | changes)
        return buffer.getvalue()

    damaged = [whole[:end] for end in (0, 3, len(whole) // 2, len(whole) - 1)]
    damaged += [whole[:at] + b"\xff" + whole[at + 1 :] for at in random.integers(400, size=10)]
    for name in random.choice(list(arrays), 4):
        old = arrays[name]
        for new in (old[:-1], old[None], old * np.nan, old.astype(complex), np.array([print])):
            damaged.append(written(**{name: new}))
    for name in about:
        for value in (None, [], 2, [1, 2, 3], "x\ny"):
            text = json.dumps(about | {name: value}).encode()
            damaged.append(written(about=np.frombuffer(text, np.uint8)))
    refusals = []
    for data in damaged:
        path.write_bytes(data)
        try:
            assert np.isfinite(api.load_model(path).score(crop)).all()
        except api.InputError as error:
            refusals.append(str(error))
    assert not any("\n" in refusal for refusal in refusals)
    assert any("version 2" in refusal for refusal in refusals)


def test_no_command_loads_blender(home, tmp_path):
    (tmp_path / "bpy.py").write_text("raise SystemExit('Blender was loaded')")
    paths = {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
    for words in (
        ["train", home / "probes", "-o", tmp_path / "model.npz"],
        ["identify", tmp_path / "model.npz", home / "probes/c/0.png"],
        ["evaluate", tmp_path / "model.npz", home / "probes"],
    ):
        assert not subprocess.call([sys.executable, "-c", RUN, *words], env=os.environ | paths)


def test_all_that_is_passed_over_is_named(home, names, tmp_path, run):
    people = shutil.copytree(home / "probes", tmp_path / "people")
    shutil.copytree(home / "set", people / "rendered")
    shutil.copytree(people / "c", people / "team/dora")
    (people / "raw").mkdir()
    (people / "raw/1.cr2").write_bytes(b"II*")
    (people / "blank").mkdir()
    for name in ("blank/1.png", "blank/2.png", "c/wall.png"):
        Image.new("L", (64, 64)).save(people / name)
    lost = "dora", "1.cr2", "own output: rendered", "wall.png: no face"

    status, out, err = run("train", people, "-o", tmp_path / "model.npz")
    assert (status, out.split(": ")[1]) == (1, "4 people from 12 images\n")
    assert all(cause in err for cause in (*lost, "1.png: no face", "2.png: no face", "blank: left"))
    assert api.load_model(tmp_path / "model.npz").names == names
    status, _, err = run("evaluate", home / "model.npz", people)
    assert status == 1
    assert all(cause in err for cause in (*lost, "'blank' is not enrolled"))
    with pytest.raises(api.InputError, match=r"1\.png: no face found.*2\.png: no face found"):
        api.train(people / "blank")


def test_views_from_behind_are_named(heads, home, turned, tmp_path):
    api.render_dataset({"eval": heads["eval"]}, tmp_path, turned(0, 20, 150), jobs=1)
    training = api.train(tmp_path)
    assert (training.images, training.failures) == (2, ())
    assert "1 of the views passed over" in training.notes[0]
    assert api.evaluate(home / "model.npz", tmp_path).strangers == ()


def test_identify_takes_every_photo_under_a_folder(home, tmp_path, run):
    visitors = tmp_path / "visitors"
    (visitors / "2019/may").mkdir(parents=True)
    shutil.copy(home / "probes/c/0.png", visitors / "a.png")
    shutil.copy(home / "probes/eval/0.png", visitors / "a.jpg_large")
    shutil.copy(home / "probes/c/1.png", visitors / "2019/may/b.png")
    status, out, err = run("identify", home / "model.npz", visitors, "--json")
    found = [(entry["photo"], entry["name"]) for entry in json.loads(out)]
    wanted = {"a.jpg_large": "eval", "a.png": "c", "2019/may/b.png": "c"}
    assert (status, err) == (0, "")
    assert found == [(str(visitors / photo), name) for photo, name in wanted.items()]

    (visitors / "2019/c.cr2").write_bytes(b"II*")
    (tmp_path / "empty").mkdir()
    status, out, err = run("identify", home / "model.npz", visitors, tmp_path / "empty", "--top=1")
    assert (status, out.count("\n")) == (1, 6)
    assert "c.cr2: not in a format" in err
    assert "empty: the folder holds no photos" in err
