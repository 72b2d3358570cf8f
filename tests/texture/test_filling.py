"""The fill and the evening, from a made-up view of the front of the mean head."""

from dataclasses import replace

import numpy as np
import pytest

from face_from_photo.core.library.format import load_library
from face_from_photo.core.library.zones import zones_of
from face_from_photo.core.texture.blending import Blend
from face_from_photo.core.texture.evening import even_out
from face_from_photo.core.texture.filling import doubt_of, fill_unseen
from face_from_photo.core.texture.grid import grid_of
from face_from_photo.core.texture.logarithms import from_log, to_log
from face_from_photo.core.texture.strands import find_strands
from face_from_photo.core.texture.surroundings import Surroundings
from face_from_photo.core.vision import landmarks as lm

LIBRARY = load_library()
ZONES, GRID = zones_of(LIBRARY), grid_of(LIBRARY, 256)
X, Y, Z = LIBRARY.mean.T
CELL_X, CELL_Y, CELL_Z = np.moveaxis(GRID.spread(LIBRARY.mean), -1, 0)
SKIN, DARK = np.array([200, 160, 135]), np.array([70, 50, 40])
SEEN = ZONES.skin & (Y > -0.08) & (Z > 0.04)
NOWHERE = np.zeros(len(X), bool)
UNDER_JAW = ZONES.skin & (abs(Y + 0.09) < 0.008) & (abs(X) < 0.02) & (abs(Z - 0.058) < 0.01)
BEFORE_EARS = ZONES.skin & (abs(Y + 0.02) < 0.012) & (abs(Z - 0.02) < 0.007)
NAPE, BACK = ZONES.skin & (Y < -0.1) & (Z < -0.03), ZONES.skin & (abs(Y) < 0.04) & (Z < -0.06)
CROWN = ZONES.skin & (Y > 0.12) & (abs(Z) < 0.02)


def view_of(growth=NOWHERE, seen=SEEN, contrast=0.02, skin=SKIN):
    """Skin that is dark where there is growth, with noise of this share of its colour."""
    colours = GRID.spread(np.where(growth[:, None], DARK, skin))
    noise = np.random.default_rng(0).normal(size=GRID.skin.shape) * GRID.spread(contrast + 0 * X)
    colours = (colours * (1 + noise[..., None])).astype(np.float32)
    seen, growth = GRID.spread(seen), GRID.spread(growth)
    return Blend(colours, seen, seen, 0 * seen, 0 * seen, 1 - growth, growth, 0 * seen)


def fill_of(blend, hair=None, shaved=False, ears=None):
    return fill_unseen(
        blend, doubt_of(blend, GRID, LIBRARY), Surroundings(hair, hair, ears), shaved, GRID, LIBRARY
    )


def colour_on(fill, zone):
    return from_log(fill.colours[GRID.spread(zone) > 0.9]).mean(0)


def evened(blend, smile=0.0):
    """The evening, and the red of the albedo that it gives."""
    evening = even_out(blend, doubt_of(blend, GRID, LIBRARY), fill_of(blend), smile, GRID, LIBRARY)
    return evening, (blend.colours * evening.gain)[..., 0]


def darkened(blend, cells, gain):
    return replace(blend, colours=np.where(cells[..., None], blend.colours * gain, blend.colours))


def around(landmarks, metres=0.004):
    places = LIBRARY.landmarks[landmarks].on(LIBRARY.mean)
    return ZONES.skin & (np.linalg.norm(LIBRARY.mean[:, None] - places, axis=2).min(1) < metres)


def test_skin_goes_on_from_what_is_seen_and_fades_to_its_tone():
    flushed = (CELL_X > 0.055) & (CELL_Y < 0.02)
    fill = fill_of(darkened(view_of(), flushed, np.float32([1, 0.75, 1])))
    for zone in (NAPE, BACK, CROWN):
        np.testing.assert_allclose(colour_on(fill, zone), SKIN, atol=10)
    left, right = (colour_on(fill, BEFORE_EARS & (X * side > 0))[1] for side in (1, -1))
    assert left < right - 8
    ears = colour_on(fill, ZONES.ears & (X < 0)) / SKIN
    assert ears[0] > ears[1] + 0.04


def test_ears_take_the_hue_that_the_photo_gives_them():
    pale, flushed = (
        colour_on(fill_of(view_of(), ears=np.array([red, -red / 3, -red / 3])), ZONES.ears)
        for red in (0, 0.1)
    )
    assert flushed[0] / flushed[1] > 1.03 * pale[0] / pale[1]


def test_a_full_beard_goes_on_to_the_ears_and_under_the_jaw():
    fill = fill_of(view_of(ZONES.beard > 0.5))
    np.testing.assert_allclose(colour_on(fill, UNDER_JAW), DARK, atol=20)
    np.testing.assert_allclose(colour_on(fill, BEFORE_EARS), DARK, atol=20)
    np.testing.assert_allclose(colour_on(fill, NAPE), SKIN, atol=12)
    assert colour_on(fill, ZONES.ears)[0] > 0.85 * SKIN[0]


def test_a_goatee_stays_a_goatee():
    fill = fill_of(view_of(ZONES.goatee > 0.5))
    np.testing.assert_allclose(colour_on(fill, BEFORE_EARS), SKIN, atol=12)


def test_light_stubble_goes_on_and_a_shadow_that_the_parser_takes_for_it_fades():
    jaw = ZONES.beard > 0.5

    def before_ears(contrast):
        blend = darkened(view_of(contrast=0.02 + contrast * jaw), GRID.spread(jaw) > 0.5, 0.8)
        return colour_on(
            fill_of(replace(blend, growth=blend.weight * GRID.spread(jaw))), BEFORE_EARS
        )[0]

    assert before_ears(0.1) < before_ears(-0.01) - 8


@pytest.mark.parametrize("bald_on_top", [False, True])
def test_a_shaved_heads_stubble_goes_round_the_back(bald_on_top):
    growth = (ZONES.scalp > 0.5) & ~(bald_on_top & (ZONES.balding > 0.1))
    fill = fill_of(view_of(growth, SEEN | ((Y > 0.03) & (Z > 0.025))), to_log(DARK), shaved=True)
    np.testing.assert_allclose(colour_on(fill, BACK), DARK, atol=22)
    np.testing.assert_allclose(colour_on(fill, CROWN), SKIN if bald_on_top else DARK, atol=25)
    np.testing.assert_allclose(colour_on(fill, NAPE), SKIN, atol=12)


@pytest.mark.parametrize("skin", [SKIN, np.array([110, 75, 55])], ids=["light", "dark"])
def test_hidden_brows_and_lips_are_painted_and_the_tone_stays(skin):
    fill = fill_of(view_of(seen=SEEN & (abs(Y + 0.008) < 0.012), skin=skin), to_log(DARK / 2))
    brow, lip, forehead = (colour_on(fill, around(one)) for one in ([52, 65, 105], [15, 16], [151]))
    assert brow[0] < 0.85 * skin[0]
    assert lip[0] / lip[1] > 1.04 * skin[0] / skin[1]
    np.testing.assert_allclose(forehead, skin, atol=12)


def test_hidden_brows_go_with_the_hair():
    blend = view_of(seen=SEEN & (Y < 0.005))
    dark, fair = (
        colour_on(fill_of(blend, to_log(hair)), around(lm.RIGHT_BROW))[0]
        for hair in (DARK / 2, np.array([200, 180, 130]))
    )
    assert dark < fair - 5


FOREHEAD = (CELL_Y > 0.066) & (CELL_Y < 0.09) & (abs(CELL_X) < 0.04) & (CELL_Z > 0.04) & GRID.skin


def test_a_shadow_beside_hair_is_evened_out_and_a_birthmark_elsewhere_stays():
    under_hair = (CELL_Y > 0.055) & GRID.skin
    mark = (np.hypot(CELL_X - 0.04, CELL_Y) < 0.006) & (CELL_Z > 0.04) & GRID.skin
    blend = darkened(view_of(), under_hair | mark, 0.8)
    evening, red = evened(replace(blend, shaded=under_hair.astype(np.float32)))
    assert red[FOREHEAD].mean() == pytest.approx(SKIN[0], rel=0.05)
    assert red[mark].mean() == pytest.approx(0.8 * SKIN[0], rel=0.02)
    assert min(evening.kept[FOREHEAD].mean(), evening.kept[mark].mean()) > 0.95


def test_beside_a_thing_a_glint_is_left_out_and_a_mole_stays():
    glint, mole = (
        FOREHEAD & (np.hypot(CELL_X - x, CELL_Y - 0.078) < 0.0016) for x in (-0.015, 0.015)
    )
    blend = darkened(darkened(view_of(), mole, 0.6), glint, 1.27)
    evening, red = evened(replace(blend, shaded=(CELL_Y > 0.055).astype(np.float32)))
    assert evening.kept[glint].max() < 0.3
    assert evening.kept[mole].min() > 0.9
    assert red[mole].mean() < 0.7 * SKIN[0]


def test_a_strand_that_hangs_from_the_hair_is_left_out_and_a_wrinkle_stays():
    strand = FOREHEAD & (np.arange(GRID.size) == 140)
    wrinkle = FOREHEAD & (np.arange(GRID.size) == np.nonzero(FOREHEAD)[0].max() - 4)[:, None]
    blend = darkened(view_of(contrast=0.005), strand | wrinkle, 0.85)
    under_hair = (CELL_Y > 0.085).astype(np.float32)
    found, far_from_hair = (
        find_strands(blend.colours, 1.0 * GRID.skin, shaded, GRID.pitch)
        for shaded in (under_hair, 0 * under_hair)
    )
    assert found[strand].mean() > 0.8
    assert np.median(found[wrinkle]) == far_from_hair.max() == 0


def test_a_crease_fades_as_far_as_the_photo_smiles():
    crease = (abs(CELL_X - 0.038) < 0.0015) & (abs(CELL_Y + 0.035) < 0.008) & (CELL_Z > 0.04)
    crease &= GRID.skin
    blend = darkened(view_of(), crease, 0.7)
    (_, at_rest), (smiling, faded) = evened(blend), evened(blend, smile=1)
    assert at_rest[crease].mean() < 0.72 * SKIN[0]
    assert faded[crease].mean() > 0.8 * SKIN[0]
    np.testing.assert_allclose(smiling.lit_gain[crease], 1)
