"""De-lighting, on made-up views of the front of the mean head."""

from dataclasses import fields, replace
from types import SimpleNamespace

import numpy as np
import pytest

from face_from_photo.core.colour import LUMINANCE
from face_from_photo.core.geometry.mesh import vertex_normals
from face_from_photo.core.library.format import load_library
from face_from_photo.core.library.zones import zones_of
from face_from_photo.core.texture.delighting import delighting_gain, without_crushed
from face_from_photo.core.texture.grid import grid_of
from face_from_photo.core.texture.layers import Layer
from face_from_photo.core.texture.light import estimate_light

LIBRARY = load_library()
ZONES, GRID = zones_of(LIBRARY), grid_of(LIBRARY, 256)
NORMALS = vertex_normals(LIBRARY.mean, LIBRARY.topology.triangles)
CELLS = GRID.spread(LIBRARY.mean)
X, Y, Z = np.moveaxis(CELLS, -1, 0)
SEEN = (GRID.skin & (Y > -0.08) & (Z > 0.03)).astype(np.float32)
FACE = (GRID.spread(ZONES.plain_face) > 0.9) & (SEEN > 0)
LIGHT, DARK = np.array([215, 172, 148]), np.array([96, 62, 46])
FOREHEAD, RIGHT_CHEEK, LEFT_CHEEK = 151, 50, 280  # landmarks
EITHER_SKIN = pytest.mark.parametrize("skin", [LIGHT, DARK])


def layer_with(colours, **masks):
    blank = {field.name: 0 * SEEN for field in fields(Layer)}
    colours = np.broadcast_to(colours, CELLS.shape).clip(1, 255).astype(np.float32)
    known = {"weight": SEEN, "shown": SEEN, "skin": SEEN, "colours": colours}
    masks = {name: mask.astype(np.float32) for name, mask in masks.items()}
    return replace(Layer(**blank | known | masks), mapping=SimpleNamespace(normals=NORMALS))


def albedo_of(layer):
    light = estimate_light(layer, GRID, LIBRARY)
    return layer.colours * delighting_gain(layer, light, GRID, LIBRARY)


def near(landmark, metres):
    place = LIBRARY.landmarks[[landmark]].on(LIBRARY.mean)
    return (np.linalg.norm(CELLS - place, axis=2) < metres) & GRID.skin


def painted(where, colour, elsewhere):
    return np.where(where[..., None], colour, elsewhere)


@EITHER_SKIN
def test_evenly_lit_skin_stays_as_it_is(skin):
    np.testing.assert_allclose(albedo_of(layer_with(skin))[FACE] / skin, 1, atol=0.01)


@EITHER_SKIN
def test_a_brims_hard_shadow_goes_and_the_lit_skin_keeps_its_tone(skin):
    shadow = Y + 0.4 * X > 0.012
    albedo = albedo_of(layer_with(painted(shadow, skin * [0.45, 0.48, 0.54], skin)))
    for side in (shadow, ~shadow):
        np.testing.assert_allclose(albedo[FACE & side].mean(0), skin, rtol=0.06)
    assert np.quantile(abs(albedo[FACE] / skin - 1), 0.98) < 0.13


def test_a_shadow_without_blue_leaves_no_blotch():
    shadow = X > 0.02
    albedo = albedo_of(layer_with(painted(shadow, [90, 45, 0], LIGHT)))
    hue = albedo[FACE & shadow].mean(0) / LIGHT
    assert np.ptp(hue) < 0.1


def test_a_black_half_is_left_to_the_other():
    layer = layer_with(painted(X > 0, [9, 6, 5], LIGHT))
    weight = without_crushed(layer, estimate_light(layer, GRID, LIBRARY), GRID, LIBRARY).weight
    assert weight[near(LEFT_CHEEK, 0.01)].max() < 0.05
    assert weight[near(RIGHT_CHEEK, 0.01)].min() > 0.95


def test_sheen_leaves_dark_skin_neither_lighter_nor_ashy():
    shining = near(FOREHEAD, 0.018) | near(RIGHT_CHEEK, 0.012) | near(LEFT_CHEEK, 0.012)
    albedo = albedo_of(layer_with(painted(shining, np.hypot(DARK, 95), DARK)))
    np.testing.assert_allclose(np.median(albedo[FACE & ~shining], axis=0), DARK, rtol=0.08)
    np.testing.assert_allclose(np.median(albedo[FACE & shining], axis=0), DARK, rtol=0.2)


def test_a_port_wine_stain_stays_on_its_own_cheek():
    stain = np.array([175, 98, 105])
    albedo = albedo_of(layer_with(painted(near(LEFT_CHEEK, 0.013), stain, LIGHT)))
    np.testing.assert_allclose(albedo[near(LEFT_CHEEK, 0.008)].mean(0), stain, rtol=0.12)
    np.testing.assert_allclose(albedo[near(RIGHT_CHEEK, 0.008)].mean(0), LIGHT, rtol=0.04)


def test_a_mole_stays_beside_a_hard_shadow():
    mole = near(LEFT_CHEEK, 0.003)
    colours = painted(mole, 0.45, painted(CELLS[mole][:, 1].max() + 0.008 < Y, 0.4, 1)) * LIGHT
    assert np.median(albedo_of(layer_with(colours))[mole] / LIGHT) < 0.6


def test_a_beard_is_no_shadow():
    beard, hair = GRID.spread(ZONES.beard) > 0.5, np.array([45, 38, 35])
    albedo = albedo_of(layer_with(painted(beard, hair, LIGHT), growth=beard, skin=SEEN * ~beard))
    assert np.median(albedo[FACE & beard] @ LUMINANCE) < 1.15 * hair @ LUMINANCE
    np.testing.assert_allclose(np.median(albedo[FACE & ~beard], axis=0), LIGHT, rtol=0.02)


@pytest.mark.parametrize("seed", range(4))
def test_any_picture_gives_a_finite_positive_gain(seed):
    random = np.random.default_rng(seed)
    blocks = random.choice([0, 3, 128, 255], (8, 8, 3)).repeat(32, 0).repeat(32, 1)
    layer = layer_with(
        blocks, skin=SEEN * (random.random((8, 8)) < seed / 3).repeat(32, 0).repeat(32, 1)
    )
    gain = delighting_gain(layer, estimate_light(layer, GRID, LIBRARY), GRID, LIBRARY)
    assert np.isfinite(gain).all()
    assert gain.min() > 0
