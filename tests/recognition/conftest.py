import cv2
import numpy as np
import pytest
from PIL import Image

from face_from_photo import api
from face_from_photo.cli import main
from face_from_photo.core.views.plan.presets import CameraPreset
from face_from_photo.core.views.plan.spread import Spread

# The last is a word that dataset loaders take for a split, so its folder has another name.
NAMES = ("Zo\u00eb", "a 100% {b}", "c", "eval")


def views_at(*yaws, size=112):
    cameras = CameraPreset(yaw=Spread("steps", yaws))
    return api.ViewOptions(
        views=len(yaws),
        size=size,
        engine="raster",
        cameras=cameras,
        lights="flat",
        expressions="photo",
        seed=9,
    )


@pytest.fixture(scope="session")
def turned():
    """Gives the options for one view at each of some yaws."""
    return views_at


@pytest.fixture(scope="session")
def names():
    return NAMES


@pytest.fixture
def run(capsys):
    """Gives a command's exit status, output and errors."""

    def run(*words):
        capsys.readouterr()
        status = main([str(word) for word in words])
        return status, *capsys.readouterr()

    return run


@pytest.fixture(scope="session")
def heads(astronaut_head):
    """One head with other blotches on it for each person."""

    def blotched(seed):
        # Soft and mostly grey, or the networks would no longer see a face.
        random, albedo = np.random.default_rng(seed), astronaut_head.maps["albedo"]
        coarse = random.uniform(0.7, 1.15, (20, 20, 1)) * random.uniform(0.96, 1.04, (20, 20, 3))
        skin = (albedo * cv2.resize(coarse, albedo.shape[:2])).clip(0, 255).astype(np.uint8)
        return astronaut_head.with_maps(albedo=skin, lit=skin)

    return {name: blotched(seed) for seed, name in enumerate(NAMES)}


@pytest.fixture(scope="session")
def home(heads, tmp_path_factory):
    """With a rendered `set`, its `model.npz`, and `probes` that have no labels."""
    home = tmp_path_factory.mktemp("recognition")
    options = api.ViewOptions(views=24, engine="raster", lights="flat", passes=("mask",))
    api.render_dataset({name: heads[name] for name in NAMES}, home / "set", options, jobs=1)
    for name in NAMES:
        (home / "probes" / name).mkdir(parents=True)
        for n, sample in enumerate(api.render_samples(heads[name], name, views_at(5, -20, 35))):
            Image.fromarray(sample.pixels).save(home / "probes" / name / f"{n}.png")
    assert main(["train", str(home / "set"), "-o", str(home / "model.npz")]) == 0
    return home
