"""Libraries, presets, datasets and models of release 0.1.0 open, and mean what they meant."""

import json
import shutil

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image

from face_from_photo import api
from face_from_photo.cli import main
from face_from_photo.core.library.format import load_library

METHODS = ("default", "lle-lda", "fisherfaces")


def labels_in(dataset):
    lines = (dataset / "images/metadata.jsonl").read_text().splitlines()
    return [json.loads(line) for line in lines]


def views_in(dataset):
    return {path.relative_to(dataset): path.read_bytes() for path in dataset.glob("*/*/*")}


def test_the_library_holds_its_heads_and_reconstructs(format_1, expected, astronaut):
    library, was = load_library(format_1 / "library.npz"), expected["library"]
    assert (len(library.samples), len(library.mean)) == (was["samples"], was["vertices"])
    assert list(library.expressions) == was["expressions"]
    assert_allclose(library.head(library.samples[0])[::100], was["first_head"], atol=1e-6)

    options = api.HeadOptions(library=format_1 / "library.npz", atlas_size=256)
    head = api.reconstruct([astronaut], options)
    gaps = head.landmarks.on(head.vertices) - was["reconstructed_landmarks"]
    # A better fit may move the head, but not by as much as two people differ.
    assert np.linalg.norm(gaps, axis=1).mean() < 0.002


def test_the_presets_plan_the_views_that_they_planned(format_1, astronaut_head):
    presets = {kind: format_1 / f"{kind}.json" for kind in ("cameras", "lights")}
    options = api.ViewOptions(views=3, size=64, engine="raster", **presets)
    samples = api.render_samples(astronaut_head, "colour", options)
    for sample, was in zip(samples, labels_in(format_1 / "dataset")[:3], strict=True):
        for angle in ("yaw", "pitch", "roll"):
            assert sample.labels[angle] == pytest.approx(was[angle], abs=0.002)
        assert sample.labels["light"] == was["light"]


def test_the_dataset_resumes_and_gains_a_person(format_1, astronaut, tmp_path):
    dataset = shutil.copytree(format_1 / "dataset", tmp_path / "dataset")
    before, labels = views_in(dataset), labels_in(dataset)
    (dataset / "masks/colour/00001.png").unlink()
    people = tmp_path / "people"
    people.mkdir()
    for name in ("colour.png", "third.png"):
        shutil.copy(astronaut, people / name)
    shutil.copy(format_1 / "grey.png", people)
    words = "--views 3 --size 64 --engine raster --passes mask,depth,normal".split()
    words += [f"--{kind}={format_1 / kind}.json" for kind in ("cameras", "lights")]

    assert main(["render", str(people), "-o", str(dataset), *words]) == 0
    after = views_in(dataset)
    assert len(after) == 3 * 3 * 4
    changed = {path for path in before if after[path] != before[path]}
    assert {(path.parent.name, path.stem) for path in changed} <= {("colour", "00001")}
    assert [labels_in(dataset)[n] for n in (0, 2, 3, 4, 5)] == [labels[n] for n in (0, 2, 3, 4, 5)]
    # The view that was drawn again is the same view, in the dataset's own mask classes.
    masks = [
        np.asarray(Image.open(one / "masks/colour/00001.png"))
        for one in (dataset, format_1 / "dataset")
    ]
    assert (masks[0] == masks[1]).mean() > 0.9
    classes = json.loads((dataset / "dataset.json").read_text())["mask_classes"]
    assert np.asarray(Image.open(dataset / "masks/third/00000.png")).max() < len(classes) == 10
    assert {tuple(label) for label in labels_in(dataset)} == {tuple(labels[0])}


@pytest.mark.parametrize("method", METHODS)
def test_the_dataset_trains(method, format_1, astronaut):
    training = api.train(format_1 / "dataset", method)
    assert (training.model.names, training.images) == (("colour", "grey"), 6)
    assert api.identify(training.model, astronaut).ranking[0][0] == "colour"


@pytest.mark.parametrize("method", METHODS)
def test_the_model_gives_the_scores_that_it_gave(method, format_1, expected, astronaut):
    model, was = api.load_model(format_1 / f"model-{method}.npz"), expected["models"][method]
    names, scores = zip(*api.identify(model, astronaut).ranking, strict=True)
    assert model.threshold == was["threshold"]
    assert list(names) == [name for name, _ in was["ranking"]]
    assert_allclose(scores, [score for _, score in was["ranking"]], atol=0.02)
