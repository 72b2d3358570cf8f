"""Things that are painted over the example's face, with exact labels, stay out of its skin."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from face_from_photo.core.library.format import load_library
from face_from_photo.core.library.zones import zones_of
from face_from_photo.core.options import Adjustments
from face_from_photo.core.pipeline.reconstruct import fit_to
from face_from_photo.core.pipeline.refit import refit
from face_from_photo.core.texture.atlas import bake_atlas
from face_from_photo.core.texture.detail import SKIN, TILE, quilt
from face_from_photo.core.texture.grid import grid_of
from face_from_photo.core.texture.mapping import map_photo
from face_from_photo.core.texture.photo_texture import photo_texture
from face_from_photo.core.vision import landmarks as lm
from face_from_photo.core.vision.faces import choose_face
from face_from_photo.core.vision.labels import Label
from face_from_photo.core.vision.masks import grown
from face_from_photo.core.vision.photo import Photo
from face_from_photo.core.vision.sighting import Sighting
from face_from_photo.core.vision.windows import Pyramid

LIBRARY, SIZE = load_library(), 512
ZONES = zones_of(LIBRARY)
GREEN = (30, 200, 50)
RIGHT_CHEEK, LEFT_CHEEK = 50, 280  # landmarks


@pytest.fixture(scope="module")
def clean(pixels):
    photo = Photo("photo", pixels)
    return Sighting(photo, choose_face(photo))


@pytest.fixture(scope="module")
def shape(clean):
    return refit(fit_to([clean], LIBRARY)[0], Adjustments()).shape


def discs(sighting, landmarks, radius):
    mask = np.zeros(sighting.photo.pixels.shape[:2], np.uint8)
    for centre in sighting.face.points[landmarks, :2].round().astype(int):
        cv2.circle(mask, centre, radius, 1, -1)
    return mask > 0


def covered(sighting, mask, colours, label=None, missed=0):
    """With these colours on the mask, which has the label but for `missed` pixels at its edge."""
    pixels = np.where(mask[..., None], colours, sighting.photo.pixels).astype(np.uint8)
    regions, made = sighting.regions, Sighting(Photo("covered", pixels), sighting.face)
    if label is not None:
        found = grown(mask, -missed) * np.uint8(255)
        share = Pyramid(found).cut(regions.window, len(regions.clean)) / np.float32(255)
        regions = replace(regions, shares=regions.shares * (1 - share))
        regions.shares[label] += share
    vars(made)["regions"] = regions
    return made


def around(atlas, landmark, metres=0.004):
    """(n, 3) the texels there."""
    place = LIBRARY.landmarks[[landmark]].on(LIBRARY.mean)[0]
    grid = grid_of(LIBRARY, SIZE)
    return atlas[grid.skin & (np.linalg.norm(grid.spread(LIBRARY.mean) - place, axis=2) < metres)]


@pytest.mark.parametrize(
    "label", [Label.HAIR, Label.FRAME, Label.HEADWEAR, Label.CLOTHES, Label.OCCLUDER]
)
def test_a_thing_reaches_no_map_though_the_parser_misses_its_edge(clean, shape, label):
    mask = discs(clean, [LEFT_CHEEK, lm.CHIN, lm.FOREHEAD], 22)
    missed = 1 if label == Label.FRAME else 3
    atlas = bake_atlas(shape, [covered(clean, mask, GREEN, label, missed)], SIZE, False)
    for picture in (atlas.albedo, atlas.colours, photo_texture(atlas, LIBRARY).pixels):
        assert (picture[..., 1].astype(int) - picture[..., 0] > 15).sum() == 0


def test_a_dark_thing_leaves_no_shape_of_its_own_in_the_lit_atlas(clean, shape):
    hidden = covered(clean, discs(clean, [LEFT_CHEEK], 25), (25, 25, 25), Label.CLOTHES)
    own, filled = (
        around(bake_atlas(shape, [one], SIZE, False).colours, LEFT_CHEEK).mean(0)
        for one in (clean, hidden)
    )
    np.testing.assert_allclose(filled, own, rtol=0.12)


def test_a_mole_stays_though_the_parser_takes_it_for_hair(clean, shape):
    marked = covered(clean, discs(clean, [LEFT_CHEEK], 4), (110, 70, 50), Label.HAIR)
    assert around(bake_atlas(shape, [marked], SIZE, False).albedo, LEFT_CHEEK)[:, 0].min() < 160


def test_what_a_hand_hides_comes_from_the_other_half(clean, shape):
    marked = covered(clean, discs(clean, [RIGHT_CHEEK], 4), (110, 70, 50))
    hidden = covered(marked, discs(clean, [LEFT_CHEEK], 20), GREEN, Label.OCCLUDER)
    bare, filled = (
        around(bake_atlas(shape, [one], SIZE, False).albedo, LEFT_CHEEK)[:, 0].min()
        for one in (marked, hidden)
    )
    assert filled < bare - 30


def test_brows_are_painted_behind_dark_lenses(clean, shape):
    hidden = covered(clean, discs(clean, lm.PUPILS, 44), (15, 15, 15), Label.DARK_LENS)
    albedo = bake_atlas(shape, [hidden], SIZE, False).albedo
    own = around(bake_atlas(shape, [clean], SIZE, False).albedo, LEFT_CHEEK).mean(0)
    cheek, brow = around(albedo, LEFT_CHEEK).mean(0), around(albedo, 282, 0.003).mean(0)
    np.testing.assert_allclose(cheek, own, rtol=0.1)
    assert 0.4 * cheek[0] < brow[0] < 0.92 * cheek[0]


def test_a_clear_lens_loses_its_tint(clean, shape):
    tinted = clean.photo.pixels * [0.75, 0.85, 0.95]
    behind = covered(clean, discs(clean, lm.PUPILS, 34), tinted, Label.LENS)
    own, cleared = (
        around(bake_atlas(shape, [one], SIZE, False).albedo, 348).mean(0) for one in (clean, behind)
    )
    assert cleared[0] / cleared[2] == pytest.approx(own[0] / own[2], rel=0.07)


def test_the_unseen_skin_is_as_rough_as_the_photos(clean, shape):
    noise = np.random.default_rng(0).normal(size=clean.photo.pixels.shape[:2])[..., None]
    back = grid_of(LIBRARY, SIZE).spread(ZONES.skin & (LIBRARY.mean[:, 2] < -0.04)) > 0.99

    def roughness(strength):
        colours = np.multiply((180, 140, 120), 1 + strength * noise).clip(0, 255)
        rough = covered(clean, np.ones(noise.shape[:2], bool), colours)
        red = bake_atlas(shape, [rough], SIZE, False).albedo[..., 0].astype(np.float32)
        return abs(red - cv2.blur(red, (5, 5)))[back].mean()

    assert roughness(0.1) > 2 * roughness(0.01) > 0


def test_a_tile_repeats_without_a_seam_and_has_pores_where_the_photo_gives_none(clean, shape):
    mapping = map_photo(shape, 0, clean, False, 3000)
    tile = quilt(mapping, mapping.masks.skin, ZONES.plain_face, SKIN)
    steps = abs(tile - np.roll(tile, 1, axis=0)).mean(1)
    assert steps[0] < 1.3 * steps.mean()
    pores = quilt(mapping, 0 * mapping.masks.skin, ZONES.plain_face, SKIN)
    assert pores.shape == (TILE, TILE)
    assert 0.005 < pores.std() < tile.std()


@pytest.mark.parametrize("blobs", [1, 12, 60])
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_any_labels_give_a_whole_skin_without_black_holes(clean, shape, blobs):
    labels = np.random.default_rng(blobs).integers(len(Label), size=(blobs, blobs), dtype=np.uint8)
    labels[0, 0] = Label.OCCLUDER
    labels = cv2.resize(labels, clean.regions.clean.shape, interpolation=cv2.INTER_NEAREST)
    shares = (labels == np.arange(len(Label))[:, None, None]) * clean.regions.pictured
    odd = Sighting(clean.photo, clean.face)
    vars(odd)["regions"] = replace(clean.regions, shares=shares)
    atlas = bake_atlas(shape, [odd], SIZE, shaved=blobs > 12)
    outside = grid_of(LIBRARY, SIZE).spread(ZONES.skin & (ZONES.from_face > 0.02)) > 0.99
    assert min(atlas.albedo[outside, 0].min(), atlas.colours[outside, 0].min()) > 15
