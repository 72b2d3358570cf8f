from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from face_from_photo.core.errors import InputError
from face_from_photo.core.geometry.camera import FRONT
from face_from_photo.core.library.format import load_library
from face_from_photo.core.library.zones import zones_of
from face_from_photo.core.options import Adjustments, HeadOptions, Pin
from face_from_photo.core.pipeline.reconstruct import fit_to, reconstruct
from face_from_photo.core.pipeline.refit import refit
from face_from_photo.core.pipeline.sightings import find_sightings
from face_from_photo.core.pipeline.stored_fit import find_photo, from_text, with_photos
from face_from_photo.core.shape.clicks import CLICKED
from face_from_photo.core.shape.labels import eye_distance
from face_from_photo.core.vision import landmarks as lm
from face_from_photo.core.vision.face_mesh import Face
from face_from_photo.core.vision.photo import Photo, read_photo
from face_from_photo.core.vision.sighting import Sighting

BLANK = Photo("blank", np.full((300, 200, 3), 180, np.uint8))
CLICKS = (0.3, 0.4), (0.7, 0.41), (0.53, 0.52), (0.4, 0.6), (0.61, 0.6)


@pytest.fixture(scope="module")
def fit(astronaut_head):
    return from_text(astronaut_head.source.fit, load_library())


def pinned(fit, moves, **sliders):
    """The head with landmarks moved by so many millimetres across and down the photo."""
    seen, mm = refit(fit, Adjustments()).seen[0], fit.estimate.poses[0].scale / 1000
    pins = tuple(Pin(one, *seen[one] + np.multiply(by, mm)) for one, by in moves.items())
    return refit(fit, Adjustments(pins=pins, **sliders))


def test_the_stored_fit_gives_the_head_without_the_photo(fit, astronaut_head):
    again = refit(fit, Adjustments())
    assert_allclose(again.shape.vertices, astronaut_head.vertices, atol=1e-7)
    for name, offsets in again.shape.keys.items():
        assert_allclose(offsets, astronaut_head.shape_keys[name], atol=1e-7)
    # The head was made on one thread, which sums in another order.
    expected = {name: astronaut_head.key_values[name] for name in again.key_values}
    assert again.key_values == pytest.approx(expected, abs=1e-6)


def test_a_pin_that_is_not_moved_changes_nothing(fit, astronaut_head):
    assert_allclose(
        pinned(fit, {lm.CHIN: (0, 0)}).shape.vertices, astronaut_head.vertices, atol=1e-6
    )


@pytest.mark.parametrize("likeness", [1, 0.3])
def test_pins_are_met(fit, likeness):
    moved = pinned(fit, {lm.CHIN: (1, 8), 58: (-6, 0), 159: (0, -2), 61: (2, 2)}, likeness=likeness)
    for landmark, x, y, photo in moved.adjustments.pins:
        assert_allclose(moved.seen[photo, landmark], (x, y), atol=0.05)


def test_a_pin_takes_its_surroundings_along_and_leaves_the_rest(fit):
    free, moved = refit(fit, Adjustments()), pinned(fit, {lm.CHIN: (0, 8)})
    mm = np.linalg.norm(moved.seen[0] - free.seen[0], axis=1) / fit.estimate.poses[0].scale * 1000
    assert mm[[148, 377]].min() > 4
    assert mm[lm.EYES].max() < 1
    assert moved.key_values["jawOpen"] == pytest.approx(free.key_values["jawOpen"], abs=1e-3)


def test_the_librarys_modes_take_most_of_a_plausible_move(fit):
    """They widen the jaw on both sides, where a local bump would leave it lopsided."""
    free, moved = refit(fit, Adjustments()), pinned(fit, {58: (-6, 0)})
    mm = (moved.seen[0] - free.seen[0]) / fit.estimate.poses[0].scale * 1000
    assert mm[lm.MIRROR[58], 0] > 1.5


def test_a_pin_in_a_profile_sets_depth_and_leaves_the_front_view(fit):
    front = fit.estimate.poses[0]
    side = replace(front, rotation=FRONT @ [[0, 0, -1], [0, 1, 0], [1, 0, 0]])
    expressions = fit.estimate.expressions.repeat(2, axis=0)
    both = replace(
        fit,
        estimate=replace(fit.estimate, poses=(front, side), expressions=expressions),
        sightings=(
            *fit.sightings,
            Sighting(BLANK, Face(fit.sightings[0].face.points, guessed=True)),
        ),
    )
    free, mm = refit(both, Adjustments()), front.scale / 1000
    assert 263 in free.marks[1].handles
    assert 33 not in free.marks[1].handles
    pin = Pin(lm.NOSE_TIP, *free.seen[1, lm.NOSE_TIP] - (6 * mm, 0), photo=1)
    moved = refit(both, Adjustments(pins=(pin,)))
    assert_allclose(moved.seen[1, lm.NOSE_TIP], pin[1:3], atol=0.05)
    tip = load_library().landmarks[[lm.NOSE_TIP]]
    assert tip.on(moved.shape.vertices - free.shape.vertices)[0, 2] > 0.004
    assert abs(moved.seen[0] - free.seen[0]).max() < 2 * mm


@pytest.mark.parametrize("pin", [Pin(999, 0, 0), Pin(lm.CHIN, np.nan, 0), Pin(lm.CHIN, 0, 0, 1)])
def test_an_impossible_pin_is_refused(fit, pin):
    with pytest.raises(InputError, match="cannot be pinned"):
        refit(fit, Adjustments(pins=(pin,)))


def test_less_likeness_is_nearer_the_average_head(fit):
    heads = (refit(fit, Adjustments(likeness)).shape.vertices for likeness in (0, 0.4, 0.8, 1))
    skin = zones_of(load_library()).skin
    apart = [np.linalg.norm(head - load_library().mean, axis=1)[skin].mean() for head in heads]
    assert apart == sorted(apart)
    assert apart[0] < 0.25 * apart[-1]  # the lids still wrap round eyes that the pupils place


def test_the_options_set_size_and_expression_and_the_camera_follows(astronaut, astronaut_head):
    head = reconstruct([astronaut], HeadOptions(atlas_size=512, eye_distance=70, expression=0.5))
    assert eye_distance(head.landmarks, head.vertices) == pytest.approx(70)
    usual = astronaut_head.key_values
    assert head.key_values["mouthSmileLeft"] == pytest.approx(usual["mouthSmileLeft"] / 2)
    seen, before = (one.camera.project(one.posed(usual))[:, :2] for one in (head, astronaut_head))
    assert_allclose(seen, before, atol=0.01)


def test_a_photo_is_known_again_even_retouched_but_no_other(fit, astronaut):
    photo = read_photo(astronaut)
    darker, other = Photo("", photo.pixels // 2), Photo("", photo.pixels[::-1].copy())
    assert find_photo(fit, 0, [BLANK, other, darker]) is darker
    with pytest.raises(InputError, match="needs the photo"):
        with_photos(fit, [BLANK, other])


def test_a_fit_is_not_read_with_other_sample_heads_or_when_damaged(astronaut_head):
    library, text = load_library(), astronaut_head.source.fit
    with pytest.raises(InputError, match="other sample heads"):
        from_text(text.replace(library.id, "0123abcd"), library)
    for damaged in (text[:500], "[]", text.replace("pose", "nose")):
        with pytest.raises(InputError, match="damaged"):
            from_text(damaged, library)


def clicked(photo, clicks):
    options = HeadOptions(clicks=clicks)
    return refit(*fit_to(find_sightings([photo], load_library(), options), load_library(), options))


@pytest.mark.parametrize("order", [(0, 1, 2, 3, 4), (1, 0, 2, 4, 3), (0, 1, 2, 4, 3)])
def test_five_clicks_are_met_whichever_side_comes_first(order):
    head = clicked(BLANK, tuple(CLICKS[index] for index in order))
    assert_allclose(head.seen[0, CLICKED], np.multiply(CLICKS, (200, 300)), atol=0.05)
    assert abs(head.shape.vertices - load_library().mean).max() < 0.02


def test_clicks_on_a_real_face_find_all_its_landmarks(fit, astronaut):
    photo, points = read_photo(astronaut), fit.sightings[0].face.points[:, :2]
    head = clicked(photo, tuple(map(tuple, (points[CLICKED] + 1) / photo.pixels.shape[1::-1])))
    assert not head.adjustments.pins
    assert np.linalg.norm(head.marks[0].points[:, :2] - points, axis=1).mean() < 1


@pytest.mark.parametrize(
    "clicks",
    [CLICKS[:4], CLICKS[:1] * 5, (*CLICKS[:4], (2, 0)), (*CLICKS[:2], (0.5, 1), *CLICKS[3:])],
)
def test_clicks_that_are_no_face_are_refused(clicks):
    with pytest.raises(InputError, match="click"):
        clicked(BLANK, clicks)
