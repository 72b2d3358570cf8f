import io
import json
import os
import shutil
import subprocess
import sys

import cv2
import numpy as np
import pytest
from PIL import Image

from face_from_photo import api
from face_from_photo.cli import main
from face_from_photo.core.recognition import batches, subspaces
from face_from_photo.core.recognition.methods import METHODS
from face_from_photo.core.recognition.reading import read_probe
from face_from_photo.core.views.plan.presets import CameraPreset
from face_from_photo.core.views.plan.spread import Spread
from face_from_photo.core.vision.crops.locate import locate
from face_from_photo.core.vision.crops.placement import from_landmarks
from face_from_photo.core.vision.photo import Photo, read_photo
from face_from_photo.core.vision.windows import Pyramid

NAMES = ("Zo\u00eb", "a 100% {b}", "c")
RUN = "import sys; from face_from_photo.cli import main; sys.exit(main())"


def turned(*yaws):
    cameras = CameraPreset(yaw=Spread("steps", yaws))
    return api.ViewOptions(views=len(yaws), engine="raster", cameras=cameras, lights="flat", seed=9)


@pytest.fixture(scope="module")
def heads(astronaut_head):
    """One head with other blotches on it for each person."""

    def blotched(seed):
        coarse = np.random.default_rng(seed).uniform(0.65, 1.15, (20, 20, 3))
        gain = cv2.resize(
            coarse, astronaut_head.maps["albedo"].shape[:2], interpolation=cv2.INTER_NEAREST
        )
        skin = (astronaut_head.maps["albedo"] * gain).clip(0, 255).astype(np.uint8)
        return astronaut_head.with_maps(albedo=skin, lit=skin)

    return {name: blotched(seed) for seed, name in enumerate(NAMES)}


@pytest.fixture(scope="module")
def home(heads, tmp_path_factory):
    """With a rendered `set`, its `model.npz`, and `probes` that have no labels."""
    home = tmp_path_factory.mktemp("recognition")
    options = api.ViewOptions(views=24, engine="raster", lights="flat")
    api.render_dataset({name: heads[name] for name in NAMES}, home / "set", options, jobs=1)
    for name in NAMES:
        (home / "probes" / name).mkdir(parents=True)
        for n, sample in enumerate(api.render_samples(heads[name], name, turned(5, -20, 35))):
            Image.fromarray(sample.pixels).save(home / "probes" / name / f"{n}.png")
    assert main(["train", str(home / "set"), "-o", str(home / "model.npz")]) == 0
    return home


def run(capsys, *words):
    capsys.readouterr()
    status = main([str(word) for word in words])
    return status, *capsys.readouterr()


@pytest.mark.parametrize("method", METHODS)
def test_each_method_names_new_views(method, home, tmp_path, capsys):
    model, plot = tmp_path / "new/model", tmp_path / "cmc.png"
    assert run(capsys, "train", home / "set", "-o", model, "--method", method)[0] == 0
    status, out, _ = run(capsys, "evaluate", model, home / "probes", "--json", "--plot", plot)
    result = json.loads(out)
    assert (status, sorted(result), result["probes"]) == (0, ["probes", "rank"], 9)
    assert result["rank"][0] >= (1 if method == "default" else 7 / 9)
    assert result["rank"][2:] == [1]
    assert Image.open(plot).width > 100


def test_images_beyond_the_embedded_ones_enter_by_their_weights(home, monkeypatch):
    monkeypatch.setattr(subspaces, "EMBEDDED", 54)
    model = api.train(home / "set", "lle-lda").model
    assert len(model.arrays["embedding"]) == 54
    assert api.evaluate(model, home / "probes").rank[0] >= 7 / 9


@pytest.mark.parametrize("method", METHODS)
def test_one_photo_a_person_is_enough(method, home, tmp_path):
    for name in NAMES:
        shutil.copy(home / "probes" / name / "0.png", tmp_path / f"{name}.png")
    assert api.evaluate(api.train(tmp_path, method).model, tmp_path).rank[0] == 1


def test_faces_are_placed_from_the_front_to_the_side(astronaut_head):
    for sample in api.render_samples(astronaut_head, "a", turned(0, 30, -60, 75)):
        true = from_landmarks(np.array(sample.labels["landmarks_68"]), sample.labels["yaw"])
        location = locate(Photo("", sample.pixels), Pyramid(sample.pixels))
        found = location.placement
        assert location.found
        assert (abs(found.step_to(true)) < [0.05, 0.05, 0.12, 0.15, 0.3]).all()


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_a_photo_on_its_side_is_placed_upright(astronaut, quarters):
    pixels = np.ascontiguousarray(np.rot90(read_photo(astronaut).pixels[:256, 100:356], quarters))
    location = locate(Photo("", pixels), Pyramid(pixels))
    found = location.placement
    assert location.found
    assert abs(np.angle(found.across * 1j**quarters)) < 0.2


def test_identify_ranks_names_and_knows_no_stranger(home, astronaut_head, tmp_path, capsys):
    darker = (astronaut_head.maps["albedo"] * [0.6, 0.6, 0.7]).astype(np.uint8)
    other = astronaut_head.with_maps(albedo=darker).with_vertices(
        astronaut_head.vertices * [0.8, 1.1, 1]
    )
    (stranger,) = api.render_samples(other, "s", turned(0))
    Image.fromarray(stranger.pixels).save(tmp_path / "stranger.png")
    Image.new("L", (3, 200)).save(tmp_path / "wall.png")
    photos = [
        home / "probes" / NAMES[1] / "0.png",
        *sorted(tmp_path.iterdir()),
        tmp_path / "absent",
    ]
    status, out, err = run(capsys, "identify", home / "model.npz", *photos, "--json")
    known, other, wall, absent = json.loads(out)
    assert (status, err.count("\n")) == (1, 1)
    assert [one["name"] for one in (known, other, wall)] == [NAMES[1], "unknown", "unknown"]
    assert [one["face_found"] for one in (known, other, wall)] == [True, True, False]
    scores = [entry["score"] for entry in known["ranking"]]
    assert scores == sorted(scores, reverse=True)
    assert "No such file" in absent["error"]
    _, out, _ = run(capsys, "identify", home / "model.npz", photos[0], "--threshold=1", "--top=1")
    assert out.splitlines()[0].endswith(": unknown")
    _, score, name = out.splitlines()[-1].split(maxsplit=2)
    assert (float(score), name) == (pytest.approx(scores[0], abs=1e-3), NAMES[1])


def test_every_probe_counts(home, tmp_path, capsys):
    probes = shutil.copytree(home / "probes", tmp_path / "probes")
    (probes / "c/text.jpg").write_text("no picture")
    shutil.copy(probes / "c/0.png", probes / "guest.png")
    Image.new("L", (92, 112), 90).save(probes / "c/wall.pgm")
    status, out, err = run(capsys, "evaluate", home / "model.npz", probes, "--json")
    assert (status, json.loads(out)["probes"], json.loads(out)["rank"][-1]) == (1, 12, 10 / 12)
    assert all(cause in err for cause in ("text.jpg", "'guest'", "wall.pgm: no face found"))


def test_workers_give_the_same_model_and_bad_photos_are_named(home, tmp_path, monkeypatch):
    people = shutil.copytree(home / "probes", tmp_path / "people")
    Image.new("L", (64, 64)).save(people / "wall.png")
    alone = api.train(people, jobs=1)
    monkeypatch.setattr(batches, "WORTH_A_WORKER", 1)
    shared = api.train(people, jobs=2)
    assert alone.failures == shared.failures == (f"{people / 'wall.png'}: no face found",)
    assert alone.model.names == shared.model.names == NAMES
    crop = read_probe(people / "c/1.png").crop
    assert np.allclose(alone.model.score(crop), shared.model.score(crop), atol=0.02)


def test_bad_input_gets_one_line_and_loses_nothing(home, astronaut, tmp_path, capsys):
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
        status, _, err = run(capsys, *words)
        assert (status, err.count("\n"), cause in err) == (1, 1, True), err
    assert model.read_bytes() == before
    assert not new.exists()
    assert run(capsys, "evaluate", model, home / "probes", "--plot=curve.doc")[0] == 2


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
