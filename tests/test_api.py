"""The API takes what a script has in hand, and names what it cannot take."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image

from face_from_photo import api
from face_from_photo.core.arguments import as_photo, as_photos

SMALL = api.HeadOptions(atlas_size=256)


def test_a_str_an_array_and_an_image_give_the_head_that_a_path_gives(astronaut, astronaut_head):
    image = Image.open(astronaut)
    for photos in (str(astronaut), np.asarray(image), [image]):
        assert_allclose(api.reconstruct(photos, SMALL).vertices, astronaut_head.vertices, atol=1e-7)


@pytest.mark.parametrize("seed", range(3))
def test_arrays_of_any_depth_and_channels_are_one_picture(seed):
    rgb = np.random.default_rng(seed).integers(0, 256, (5, 7, 3), np.uint8)
    opaque = np.dstack([rgb, np.full((5, 7), 255, np.uint8)])
    for same in (
        rgb / 255,
        rgb.astype(np.uint16) * 257,
        rgb.astype(int),
        opaque,
        np.asfortranarray(rgb),
    ):
        assert np.array_equal(as_photo(same).pixels, rgb)
    for grey in (rgb[..., 0], rgb[..., :1]):
        assert np.array_equal(as_photo(grey).pixels, rgb[..., [0, 0, 0]])
    assert [photo.name for photo in as_photos(np.stack([rgb, rgb]))] == ["photo 1", "photo 2"]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda head: api.reconstruct(7), "a path, an array or a Pillow image, not int"),
        (lambda head: api.reconstruct([]), "no photo"),
        (lambda head: api.reconstruct(np.zeros((3, 50, 50))), r"not \(3, 50, 50\)"),
        (lambda head: api.reconstruct(np.full((9, 9), 200.0)), "from 0 to 1"),
        (lambda head: api.reconstruct("a.png", {"neutral": True}), "HeadOptions, not dict"),
        (lambda head: api.save_head("a.png", "a.glb"), "a head must be .*, not str"),
        (lambda head: api.save_head(head, None), "must be a path"),
        (lambda head: api.save_head(head, "a.glb", "photo"), "Look, not str"),
        (lambda head: api.Look(delighting="all"), "from 0 to 1"),
        (lambda head: api.render_samples(head, 1), "str, not int"),
        (lambda head: api.render_samples(head, "a", {"views": 1}), "ViewOptions, not dict"),
        (lambda head: list(api.save_people(["a.png"], "heads")), "Person, not str"),
        (lambda head: api.remove_people("absent", "a"), "no such file"),
        (lambda head: api.remove_people(".", []), "no name"),
    ],
)
def test_a_wrong_argument_is_named(patch_head, tmp_path, monkeypatch, call, cause):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(api.InputError, match=cause):
        call(patch_head)
    assert not list(tmp_path.iterdir())
