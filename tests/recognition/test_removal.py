"""A model from which somebody is removed is the one that would never have seen them."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

from face_from_photo import api
from face_from_photo.core.recognition.methods import METHODS


@pytest.fixture
def model(home, tmp_path):
    return shutil.copy(home / "model.npz", tmp_path / "model.npz")


def stored(path):
    with np.load(path) as arrays:
        return {name: (values.shape, values.tobytes()) for name, values in arrays.items()}


@pytest.mark.parametrize("method", METHODS)
def test_nothing_of_a_removed_person_stays(method, home, tmp_path, run):
    first, second, never = (tmp_path / name for name in ("first.npz", "second.npz", "never.npz"))
    dataset = shutil.copytree(home / "set", tmp_path / "set")
    api.train(dataset, method, output=first)
    shutil.copy(first, second)
    # The model may come before the dataset or after it.
    assert run("remove", first, "eval", "--dataset", dataset)[0] == 0
    assert run("remove", dataset, "eval")[0] == 0
    assert run("remove", second, "eval", "--dataset", dataset)[0] == 0
    api.train(dataset, method, output=never)
    assert stored(first) == stored(second) == stored(never)
    assert "eval" not in api.load_model(first).names


def test_nobody_joins_or_comes_back_and_a_threshold_stays(model, home, names):
    api.save_model(replace(api.load_model(model), threshold=0.77), model)
    api.remove_people(model, "Zoe\u0308", home / "set")
    api.remove_people(model, ["c"], home / "set")
    assert api.load_model(model).names == (names[1], "eval")
    assert api.load_model(model).threshold == 0.77


def test_the_file_behind_a_link_loses_them_too(model, home, tmp_path):
    (tmp_path / "latest.npz").symlink_to(model)
    api.remove_people(tmp_path / "latest.npz", "c", home / "set")
    assert "c" not in api.load_model(model).names


def test_what_cannot_be_done_whole_is_refused(model, home, names, tmp_path, run):
    before, fewer = model.read_bytes(), shutil.copytree(home / "set", tmp_path / "fewer")
    api.remove_people(fewer, "eval")
    for words, cause in [
        (["c"], "give the dataset that it was trained on"),
        (["c", "dora", "--dataset", home / "set"], "nobody named 'dora'"),
        ([*names, "--dataset", home / "set"], "delete the file"),
        (["c", "--dataset", fewer], "no pictures of 'eval'"),
        (["c", "--dataset", home / "probes"], "not those that were learnt"),
    ]:
        status, _, err = run("remove", model, *words)
        assert (status, err.count("\n"), cause in err) == (1, 1, True), err
    assert model.read_bytes() == before


def test_a_model_of_the_first_release_loses_a_person(repository, tmp_path):
    format_1, people = repository / "tests/stored/format_1", tmp_path / "set"
    model = shutil.copy(format_1 / "model-default.npz", tmp_path / "model.npz")
    api.remove_people(model, "grey", format_1 / "dataset")
    api.remove_people(shutil.copytree(format_1 / "dataset", people), "grey")
    api.train(people, output=tmp_path / "never.npz")
    assert stored(model) == stored(tmp_path / "never.npz")
    assert api.load_model(model).names == ("colour",)
