"""What scripts may pass, what comes back, and what no call may overwrite."""

import pickle
import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from threadpoolctl import threadpool_info, threadpool_limits

from face_from_photo import api
from face_from_photo.core.people import read_roster
from face_from_photo.core.recognition import batches, matcher
from face_from_photo.core.recognition.methods import METHODS, PLOT_SUFFIXES
from face_from_photo.core.recognition.recognisers import RECOGNISERS


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_each_name_has_its_recogniser():
    assert list(METHODS) == list(RECOGNISERS)


def test_a_photo_may_be_a_str_an_array_or_an_image(home):
    model, path = api.load_model(str(home / "model.npz")), home / "probes/c/1.png"
    wanted, image = api.identify(model, path), Image.open(path)
    assert wanted.name == "c"
    for photo in (str(path), image, np.asarray(image), np.asarray(image) / 255):
        assert api.identify(str(home / "model.npz"), photo).ranking == wanted.ranking
    assert [who.name for who in api.identify(model, str(path.parent))] == ["c"] * 3
    assert [who.name for who in api.identify(model, [image, home / "probes/eval/0.png"])] == [
        "c",
        "eval",
    ]


def test_many_photos_are_watched_and_workers_name_them_alike(home, names, monkeypatch):
    photos, seen = [home / "probes", "absent.png"], []
    alone = api.identify_all(home / "model.npz", photos, top=2, watch=seen.append)
    assert [who.ranking[0][0] for who in alone if not who.error] == list(np.repeat(names, 3))
    assert [len(who.ranking) for who in alone] == [2] * 12 + [0]
    assert alone.failures == (alone.results[-1].error,)
    assert [(now.done, now.total) for now in seen] == [(n, 13) for n in range(1, 14)]
    monkeypatch.setattr(batches, "WORTH_A_WORKER", 1)
    shared = api.identify_all(home / "model.npz", photos, top=2, jobs=2)
    assert [(who.photo, who.name) for who in shared] == [(who.photo, who.name) for who in alone]


def test_calls_and_results_cross_to_another_process(home):
    def crossed(value):
        return pickle.loads(pickle.dumps(value))

    model = crossed(crossed(api.train)(home / "probes/c")).model
    assert model.names == ("0", "1", "2")
    for function in (api.identify_all, api.evaluate):
        result = crossed(function)(model, home / "probes/c")
        assert crossed(result) == result


def test_a_wrong_type_is_one_line(home, tmp_path):
    model, probes = api.load_model(home / "model.npz"), home / "probes"
    for call, cause in [
        (lambda: api.train(7), "must be a path, not int"),
        (lambda: api.train(probes, ["default"]), "one of default, lle-lda, fisherfaces, not list"),
        (lambda: api.train(probes, jobs="2"), "number of jobs"),
        (lambda: api.train(probes, watch=True), "watch must be a function"),
        (lambda: api.train(probes, output=3), "must be a path"),
        (lambda: api.identify(None, probes), "a Model or its path, not NoneType"),
        (lambda: api.identify(model, 7), "a path, an array or a Pillow image"),
        (lambda: api.identify(model, np.zeros(5)), "must have the shape"),
        (lambda: api.identify_all(model, probes, top=0), "number of names"),
        (lambda: api.evaluate(model, [probes]), "must be a path, not list"),
        (lambda: api.evaluate(model, probes, plot=tmp_path / "a.doc"), "must end in"),
        (lambda: api.save_model({}, tmp_path / "m.npz"), "of type Model, not dict"),
        (lambda: api.load_model(model), "must be a path, not Model"),
    ]:
        with pytest.raises(api.InputError, match=cause) as raised:
            call()
        assert "\n" not in str(raised.value)
    assert not contents(tmp_path)


def test_no_output_replaces_an_input(home, tmp_path, run, monkeypatch):
    shutil.copytree(home, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    shutil.copy("probes/c/0.png", "x.png")
    shutil.copy("model.npz", "model.png")
    (tmp_path / "link.png").hardlink_to("probes/c/1.png")
    before, watched = contents(tmp_path), []
    in_set = ["dataset.json", "images/metadata.jsonl", "images/c/00003.png", "masks/c/00000.png"]
    for words in [
        ["train", "x.png", "-o", "x.png"],
        ["train", "probes", "-o", "link.png"],
        *(["train", "set", "-o", f"set/{name}"] for name in in_set),
        ["train", "set/images", "-o", "set/dataset.json"],
        ["evaluate", "model.npz", "probes", "--plot", "probes/c/2.png"],
        ["evaluate", "model.npz", "set", "--plot", "set/contact-sheet.png"],
        ["evaluate", "model.png", "probes", "--plot", "model.png"],
    ]:
        status, _, err = run(*words, "--overwrite")
        assert (status, "is an input of this run" in err) == (1, True), words

    model = api.train("x.png").model
    result = api.evaluate(replace(api.load_model("model.png"), threshold=0.1), "probes")
    for call in [
        lambda: api.save_model(model, "x.png"),
        lambda: result.plot("probes/c/0.png"),
        lambda: result.plot("model.png"),
        lambda: api.train("probes", output="link.png", overwrite=True, watch=watched.append),
        lambda: api.evaluate("model.npz", "probes", plot="link.png", watch=watched.append),
    ]:
        with pytest.raises(api.InputError, match="is an input of this run"):
            call()
    assert (contents(tmp_path), watched) == (before, [])
    for _ in range(2):
        assert run("train", "set", "-o", "set/model.npz", "--overwrite")[0] == 0


def test_a_plot_among_the_probes_is_nobody_and_may_be_drawn_again(home, names, tmp_path):
    probes = shutil.copytree(home / "probes", tmp_path / "probes")
    result = api.evaluate(home / "model.npz", probes)
    for suffix in PLOT_SUFFIXES * 2:
        result.plot(str(probes / f"rates{suffix}"))
    assert len(list(probes.glob("rates.*"))) == len(PLOT_SUFFIXES)
    assert tuple(person.name for person in read_roster(probes).people) == names


def test_linear_algebra_keeps_to_one_thread(home, tmp_path, monkeypatch):
    def counting(*arguments):
        threads.update(one["num_threads"] for one in threadpool_info() if one["user_api"] == "blas")
        return features(*arguments)

    features, model = matcher._features, shutil.copy(home / "model.npz", tmp_path)
    monkeypatch.setattr(matcher, "_features", counting)
    for call in [
        lambda: api.train(home / "probes/c"),
        lambda: api.identify(model, home / "probes/c/0.png"),
        lambda: api.identify_all(model, home / "probes/c/0.png"),
        lambda: api.evaluate(model, home / "probes"),
        lambda: api.remove_people(model, "c", home / "set"),
    ]:
        threads = set()
        with threadpool_limits(2, user_api="blas"):
            call()
        assert threads == {1}


def test_a_copy_of_a_datasets_images_keeps_the_true_names(home, names, tmp_path):
    copy = shutil.copytree(home / "set/images", tmp_path / "copy")
    assert api.train(copy).model.names == names
