"""The fill, from a made-up view of the front of the mean head."""

import cv2
import numpy as np
import pytest

from face_from_photo.core.library.format import load_library
from face_from_photo.core.library.zones import zones_of
from face_from_photo.core.parts.hair import Hairstyle
from face_from_photo.core.texture.blending import Blend
from face_from_photo.core.texture.filling import fill_unseen
from face_from_photo.core.texture.grid import enlarged, grid_of
from face_from_photo.core.texture.painting import paint_fill

LIBRARY = load_library()
ZONES, GRID = zones_of(LIBRARY), grid_of(LIBRARY, 256)
X, Y, Z = LIBRARY.mean.T
SKIN, DARK = np.array([200, 160, 135]), np.array([70, 50, 40])
SEEN = (ZONES.from_face == 0) | ((Y > 0) & (Z > 0.03))
SCALP = ZONES.in_short_hair > 0
UNDER_JAW = ZONES.skin & (Y < -0.06) & (ZONES.from_face > 0.008) & (ZONES.from_face < 0.015)
NAPE, BACK = ZONES.skin & (Y < -0.1) & (Z < -0.03), ZONES.skin & (Y > 0.02) & (Z < -0.06)


def fill_of(colours, hair=SCALP, contrast=0.02, seen=SEEN):
    """From the (vertices, 3) colours, each with noise of this share of it."""
    noise = np.random.default_rng(0).normal(size=GRID.skin.shape)
    cells = GRID.spread(colours) * (1 + noise * GRID.spread(contrast + 0 * X))[..., None]
    seen = GRID.spread(seen)
    blend = Blend(cells.astype(np.float32), seen, GRID.spread(~hair), GRID.spread(hair), 0 * seen)
    return fill_unseen(blend, GRID, LIBRARY, Hairstyle(ZONES.in_short_hair, 0 * X, DARK, 0.01))


def dark_on(zone):
    return np.where(zone[:, None], DARK, SKIN)


def test_skin_and_hair_go_on_from_what_is_seen_and_fade_to_their_usual_colours():
    flushed = (ZONES.from_face == 0) & (X > 0.055) & ~SCALP
    fill = fill_of(dark_on(SCALP) - flushed[:, None] * [0, 40, 0])
    np.testing.assert_allclose(fill.skin[NAPE, :3].mean(0), SKIN, atol=2)
    np.testing.assert_allclose(fill.hair[BACK, :3].mean(0), DARK, atol=2)
    beside = ZONES.skin & ~SEEN & (ZONES.from_face < 0.008) & (abs(Y + 0.02) < 0.015)
    left, right = (fill.skin[beside & (X * side > 0), 1].mean() for side in (1, -1))
    assert left < right - 15
    ears = fill.skin[ZONES.ears & (X < 0), :3].mean(0) / SKIN
    assert ears[0] > ears[1] + 0.04


def test_a_beard_goes_on_under_the_jaw():
    jaw = ZONES.beard > 0.5
    skin = fill_of(dark_on(SCALP | jaw), contrast=0.02 + 0.2 * jaw).skin
    np.testing.assert_allclose(skin[UNDER_JAW, :3].mean(0), DARK, atol=25)
    np.testing.assert_allclose(skin[NAPE, :3].mean(0), SKIN, atol=8)


def test_a_beard_goes_round_to_the_hidden_side_and_a_shadow_fades():
    jaw, seen = ZONES.beard > 0.5, SEEN & ((X < -0.03) | (Y > 0))
    beard, shadow = (
        fill_of(dark_on(SCALP | jaw), contrast=0.02 + bristles * jaw, seen=seen).skin
        for bristles in (0.2, 0)
    )
    hidden = ZONES.skin & (ZONES.beside_chin > 0.9) & (X > 0)
    assert beard[hidden, 0].mean() < shadow[hidden, 0].mean() - 25
    np.testing.assert_allclose(shadow[hidden, :3].mean(0), SKIN, atol=20)


def test_a_hairline_that_has_receded_goes_on_past_what_is_seen():
    bald = abs(X) < 0.05
    just_unseen = ZONES.skin & (abs(X) < 0.03) & (Y > 0.08) & (Z > 0.02) & (Z < 0.03)
    usual, receded = (fill_of(dark_on(hair), hair).in_hairline for hair in (SCALP, SCALP & ~bald))
    assert receded[just_unseen].max() < 0 < usual[just_unseen].min()
    assert receded[BACK].min() > 0.01


@pytest.mark.parametrize("zone", [NAPE, BACK], ids=["pores", "strands"])
def test_the_detail_noise_is_as_strong_as_the_photos_detail(zone):
    def painted_contrast(contrast):
        fill = fill_of(dark_on(SCALP), contrast=contrast)
        painted = paint_fill(fill, np.zeros((len(X), 3)), GRID, LIBRARY, 1024, straightness=1)
        atlas = painted.times(np.ones((256, 256, 3), np.float32))[..., 0].astype(np.float32)
        within = cv2.erode(enlarged(GRID.spread(zone), 1024), np.ones((3, 3))) > 0.99
        return atlas[within].std() / atlas[within].mean()

    assert 0.02 < painted_contrast(0.04) < 0.08
    assert painted_contrast(0.08) == pytest.approx(2 * painted_contrast(0.04), rel=0.2)
