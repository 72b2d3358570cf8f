from dataclasses import replace

import numpy as np
import pytest

from face_from_photo.core.balance.grading import regraded
from face_from_photo.core.colour import LUMINANCE, to_linear
from face_from_photo.core.errors import InputError
from face_from_photo.core.options import Grade, HeadOptions


def test_a_stop_halves_the_light_of_every_parts_colours(patch_head, with_cards):
    head = with_cards(patch_head)
    darker = regraded(head, Grade(exposure=-1))
    for before, after in zip(head.parts, darker.parts, strict=True):
        for name, pixels in before.material.maps.items():
            wanted = to_linear(pixels) / 2
            np.testing.assert_allclose(to_linear(after.material.maps[name]), wanted, atol=0.004)
    assert darker.parts[1].material.maps["albedo"] is darker.maps["albedo"]


def test_alpha_is_no_colour(patch_head):
    alpha, (skin, *others) = np.full((4, 4), 100, np.uint8), patch_head.parts
    skin = replace(skin, material=replace(skin.material, maps={"alpha": alpha}))
    head = regraded(replace(patch_head, parts=(skin, *others)), Grade(exposure=1))
    assert (head.maps["alpha"] == 100).all()


def test_a_grade_replaces_the_one_before_it(patch_head):
    there_and_back = regraded(regraded(patch_head, Grade(-0.5, 0.3, -0.2)), Grade())
    assert abs(there_and_back.maps["albedo"].astype(int) - patch_head.maps["albedo"]).max() <= 1


def test_warmth_and_tint_keep_greys_luminance():
    warm, pink = (np.log2(one.gains_over(Grade())) for one in (Grade(warmth=1), Grade(tint=1)))
    assert warm[0] > 0.5 > -0.5 > warm[2]
    assert pink[0] == pink[2] > 0 > pink[1]
    np.testing.assert_allclose([warm @ LUMINANCE, pink @ LUMINANCE], 0, atol=0.01)


@pytest.mark.parametrize(
    ("field", "value"),
    [("exposure", 4), ("warmth", float("nan")), ("tint", "pink"), ("correct_colour", "no")],
)
def test_a_bad_grade_is_refused_by_name(field, value):
    with pytest.raises(InputError, match=field):
        HeadOptions(**{field: value})
