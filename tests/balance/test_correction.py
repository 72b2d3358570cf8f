"""The automatic balance, on the example photo with casts put on it."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from face_from_photo.core.balance.correction import balanced, cast_of, corrected, read_balance
from face_from_photo.core.balance.estimator import estimate_cast
from face_from_photo.core.library.format import load_library
from face_from_photo.core.options import HeadOptions
from face_from_photo.core.pipeline.reconstruct import head_from
from face_from_photo.core.vision.faces import choose_face
from face_from_photo.core.vision.labels import Label
from face_from_photo.core.vision.photo import read_photo
from face_from_photo.core.vision.sighting import Sighting

DIM_AND_WARM = (0.74, 0.62, 0.48)


@pytest.fixture(scope="module")
def clean(astronaut):
    photo = read_photo(astronaut)
    return Sighting(photo, choose_face(photo))


def under(sighting, matrix):
    matrix = np.diag(matrix) if np.ndim(matrix) == 1 else np.array(matrix)
    return sighting.recoloured(cv2.transform(sighting.photo.pixels, matrix), coloured=True)


def repainted(sighting, labels, gain):
    regions, pixels = sighting.regions, sighting.photo.pixels
    where = regions.warped(regions.of(*labels), np.zeros(2), 1, pixels.shape[1::-1]) > 0.5
    pixels = np.where(where[..., None], pixels * np.array(gain), pixels).astype(np.uint8)
    return sighting.recoloured(pixels, coloured=True)


def difference(one, other):
    """Of their skin, in CIE76."""
    skins = np.array([[read_balance(one).skin, read_balance(other).skin]], np.float32) / 255
    return np.linalg.norm(np.diff(cv2.cvtColor(skins, cv2.COLOR_RGB2Lab)[0], axis=0))


def test_a_well_exposed_photo_hardly_changes(clean):
    assert difference(balanced([clean])[0], clean) < 4  # its skin is near to clipping


@pytest.mark.parametrize("gains", [DIM_AND_WARM, (0.6,) * 3, (0.8, 0.92, 1.05), (0.85, 0.97, 0.8)])
def test_most_of_a_cast_goes(clean, gains):
    spoiled = under(clean, gains)
    assert difference(balanced([spoiled])[0], clean) < 0.6 * difference(spoiled, clean)


def test_the_skins_own_tone_is_no_evidence(clean):
    dark = repainted(clean, (Label.SKIN, Label.NECK, Label.EARS, Label.HAIR), (0.42, 0.36, 0.33))
    casts = [estimate_cast(read_balance(one).evidence) for one in (clean, dark)]
    np.testing.assert_allclose(*casts, atol=0.03)
    assert read_balance(balanced([dark])[0]).skin[1] < read_balance(dark).skin[1] + 2


@pytest.mark.parametrize("gain", [(0.04, 0.04, 0.04), (1, 0.5, 0.1), (0.1, 0.3, 1)])
def test_a_black_or_coloured_backdrop_is_no_cast(clean, gain):
    staged = repainted(clean, (Label.BACKGROUND,), gain)
    assert difference(balanced([staged])[0], balanced([clean])[0]) < 5


def test_several_photos_end_in_one_balance_near_the_sound_ones(clean):
    dim, sound, cool = balanced([under(clean, DIM_AND_WARM), clean, under(clean, (0.8, 0.9, 1))])
    assert max(difference(dim, sound), difference(cool, sound)) < 1.5
    assert difference(sound, clean) < 5


def test_a_grey_photo_takes_no_colour_from_another(clean):
    grey, coloured = balanced([under(clean, np.full((3, 3), 1 / 3)), clean])
    assert np.ptp(grey.photo.pixels, axis=2).max() == 0
    assert difference(coloured, clean) < 4


def test_sepia_keeps_its_toning_and_a_faint_one_becomes_grey(clean):
    sepia, faint = (
        under(clean, np.outer(toning, np.full(3, 1 / 3)))
        for toning in ((1, 0.84, 0.66), (0.99, 1, 0.93))
    )
    assert read_balance(sepia).monochrome
    assert not cast_of(read_balance(sepia))[1:].any()
    assert balanced([sepia])[0].regions.coloured
    (grey,) = balanced([faint])
    assert np.ptp(grey.photo.pixels, axis=2).max() == 0
    assert not grey.regions.coloured


def test_a_photo_with_nothing_to_go_by_stays_as_it_is(clean):
    reading = read_balance(clean)
    nothing = replace(reading.evidence, colours=0 * reading.evidence.colours, areas=np.zeros(4))
    assert not cast_of(replace(reading, evidence=nothing, skin=None)).any()


def test_no_correction_reorders_codes_or_clips_the_bright_ones():
    codes = np.arange(256, dtype=np.uint8)[:, None, None].repeat(3, axis=2)
    assert (corrected(codes, np.zeros(3), 1) == codes).all()
    for cast in np.random.default_rng(0).uniform(-0.4, 0.4, (20, 3)):
        curves = corrected(codes, cast, 1)[:, 0].astype(int)
        assert (np.diff(curves, axis=0) >= 0).all()
        assert curves[230].max() < 255


def test_a_head_is_corrected_unless_that_is_switched_off(clean):
    def tone(sighting, **choices):
        head = head_from([sighting], load_library(), HeadOptions(atlas_size=256, hair=0, **choices))
        return np.median(head.maps["albedo"][100:150, 90:166], axis=(0, 1))

    dim, wanted = under(clean, DIM_AND_WARM), tone(clean)
    np.testing.assert_allclose(tone(dim), wanted, rtol=0.15)
    np.testing.assert_allclose(tone(dim, correct_colour=False), wanted * DIM_AND_WARM, rtol=0.06)
