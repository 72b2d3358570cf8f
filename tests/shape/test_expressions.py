"""Open mouths, shut eyes and covered faces, and the neutral heads that they leave."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose

from face_from_photo.core.geometry.mesh import Tissue
from face_from_photo.core.geometry.raster import rasterise
from face_from_photo.core.library.format import load_library
from face_from_photo.core.parts.eyes.colours import BROWN, measure_eyes
from face_from_photo.core.parts.teeth import seat_teeth
from face_from_photo.core.pipeline.meshing import mesh_estimate
from face_from_photo.core.pipeline.reconstruct import fit_to
from face_from_photo.core.pipeline.stored_fit import from_text, to_text
from face_from_photo.core.shape.parsed_face import ways_out
from face_from_photo.core.units import MM
from face_from_photo.core.vision import landmarks as lm
from face_from_photo.core.vision.labels import Label
from face_from_photo.core.vision.masks import filled, grown, hull
from face_from_photo.core.vision.photo import Photo
from face_from_photo.core.vision.sighting import Sighting
from face_from_photo.core.vision.teeth import teeth_shares
from face_from_photo.core.vision.windows import Pyramid

LIBRARY = load_library()
SKIN_TONE = np.array([208.0, 160, 135])
PIXELS_PER_METRE, CANVAS = 2000, (260, 320)


def front_view(vertices):
    """Each pixel's Tissue, and the landmarks' pixels."""
    points = vertices * [PIXELS_PER_METRE, -PIXELS_PER_METRE, -1] + [130, 90, 10]
    fragments = rasterise(points, LIBRARY.topology.triangles, CANVAS)
    tissues = fragments.image(LIBRARY.topology.triangle_groups[fragments.triangles])
    return tissues, LIBRARY.landmarks.on(points)[:, :2]


def covered(one, outline, label, colour=None, moved=0):
    """The portrait's sighting with this label inside an outline, and its landmarks `moved`."""
    sighting = one.sighting
    mask, pixels = filled(outline, one.camera.size), sighting.photo.pixels.copy()
    if colour is not None:
        pixels[mask] = colour
    share = Pyramid(mask * np.float32(1)).cut(sighting.regions.window, len(sighting.regions.clean))
    regions = replace(sighting.regions, shares=sighting.regions.shares * (1 - share))
    regions.shares[label] += share
    face = replace(sighting.face, points=sighting.face.points + moved)
    made = Sighting(Photo("covered", pixels), face)
    vars(made)["regions"] = regions
    return made


def around(one, landmarks, growth=1.8):
    outline = hull(one.sighting.face.points[landmarks, :2])
    return outline.mean(0) + growth * (outline - outline.mean(0)) * [1, 1.5]


def shape_of(sighting):
    return mesh_estimate(fit_to([sighting], LIBRARY)[0].estimate, [sighting])


def test_a_wide_mouth_opens_the_jaw_and_not_the_neutral_face(portrait, fitted):
    one = portrait(5, jawOpen=0.9)
    shape = fitted(one).shape
    assert shape.values[0]["jawOpen"] > 0.6
    made, true = (lm.lip_gap(LIBRARY.landmarks.on(head)) for head in (shape.posed(0), one.posed))
    assert made == pytest.approx(true, abs=3.5 * MM)
    assert -0.5 * MM < lm.lip_gap(LIBRARY.landmarks.on(shape.vertices)) <= 0
    # The same head is 2.25 mm off when it is photographed at rest, and 3.4 with the drift left in.
    assert one.error(shape.vertices) < 2.9


@pytest.mark.parametrize("shut", [("Left", "Right"), ("Left",), ("Right",)], ids=str)
def test_shut_eyes_get_a_whole_blink_and_open_as_usual(portrait, fitted, shut):
    shape = fitted(portrait(5, **{f"eyeBlink{side}": 0.9 for side in shut})).shape
    for side in ("Left", "Right"):
        assert shape.values[0][f"eyeBlink{side}"] == pytest.approx(float(side in shut), abs=0.1)
    assert_allclose(lm.lid_gaps(LIBRARY.landmarks.on(shape.vertices)), 7.5 * MM, atol=1.2 * MM)


@pytest.mark.parametrize("sample", range(4))
def test_a_blink_just_closes_the_lids_all_along(portrait, fitted, sample):
    shape = fitted(portrait(sample)).shape
    shut = shape.vertices + shape.keys["eyeBlinkLeft"] + shape.keys["eyeBlinkRight"]
    assert (front_view(shut)[0] == Tissue.EYES).sum() <= 3
    upper, lower = (
        LIBRARY.landmarks[lid].on(shut)[::-1, :2] * [-1, 1]
        for lid in (lm.RIGHT_UPPER_LID, lm.RIGHT_LOWER_LID)
    )
    # The library's own blink passes the lower lid by up to 4 mm, and unevenly.
    assert abs(upper[:, 1] - np.interp(upper[:, 0], *lower.T)).max() < 2.2 * MM


@pytest.mark.parametrize("teeth", [(0, 0), (0.25, 0), (0, 0.25), (0.25, 0.25)], ids=str)
def test_only_the_rows_of_the_photo_show_and_none_comes_through_the_chin(portrait, fitted, teeth):
    shape = fitted(portrait(5)).shape
    worn = {"jawOpen": 0.5, "mouthUpperUpLeft": teeth[0] * 3, "mouthUpperUpRight": teeth[0] * 3}
    shape = seat_teeth(replace(shape, values=(worn,)), np.array(teeth, float))
    tissues, marks = front_view(shape.posed(0))
    (x, top), (_, bottom) = marks[[lm.UPPER_LIP_BOTTOM, lm.LOWER_LIP_TOP]].astype(int)
    halves = np.array_split(tissues[top + 2 : bottom - 1, x + 4] == Tissue.TEETH, 2)
    assert_allclose([half.mean() / 2 for half in halves], teeth, atol=0.1)
    tissues, marks = front_view(shape.vertices + shape.keys["jawOpen"])
    assert not (tissues[~grown(filled(marks[lm.OUTER_LIPS], CANVAS), 1)] >= Tissue.TEETH).any()


TOOTH, DARK, TONGUE, GUM = (225, 215, 195), (30, 12, 12), (190, 105, 110), (185, 110, 115)


@pytest.mark.parametrize(
    ("bands", "expected"),
    [
        ([(TOOTH, 9)], (1, 0)),
        ([(GUM, 5), (TOOTH, 8)], (1, 0)),
        ([(TOOTH, 7), (GUM, 2)], (1, 0)),
        ([(TOOTH, 18)], (10 / 18, 8 / 18)),
        ([(TOOTH, 8), (DARK, 7), (TOOTH, 5)], (0.4, 0.25)),
        ([(TOOTH, 6), (DARK, 8), (TONGUE, 10)], (0.25, 0)),
        ([(DARK, 8), (TOOTH, 4)], (0, 1 / 3)),
        ([(DARK, 12)], (0, 0)),
    ],
)
@pytest.mark.parametrize("exposure", [1, 0.4])
def test_the_rows_are_told_from_gum_tongue_and_darkness(bands, expected, exposure):
    """Each band is a colour and its mm, in a picture of four pixels to the mm."""
    lip = [((170, 95, 95), 20)]
    rows = np.vstack([[colour] * 4 * height for colour, height in lip + bands + lip])
    picture = cv2.GaussianBlur(np.uint8(rows[:, None] * exposure).repeat(400, 1), (0, 0), 1.0)
    points, bottom = LIBRARY.landmarks.on(LIBRARY.mean) * [4000, -4000, 0] + 200, len(rows) - 80
    points[lm.UPPER_INNER_LIP, 1], points[lm.LOWER_INNER_LIP, 1] = 80, bottom
    points[lm.OUTER_LIPS, 1] = bottom + 40
    assert_allclose(teeth_shares(Pyramid(picture), points), expected, atol=0.06)


def test_landmarks_behind_a_hand_do_not_bend_the_face(portrait, fitted):
    one, moved = portrait(5), np.zeros((lm.COUNT, 3))
    moved[np.r_[lm.OUTER_LIPS, lm.INNER_LIPS], 0] = 6 / one.in_mm(1)
    outline, lips = around(one, lm.OUTER_LIPS), LIBRARY.landmarks[lm.OUTER_LIPS]
    hidden, bare = (
        lips.on(shape_of(covered(one, outline, label, moved=moved)).posed(0))
        for label in (Label.OCCLUDER, Label.SKIN)
    )
    true = lips.on(fitted(one).shape.posed(0))
    assert abs(hidden - true)[:, 0].mean() < 1.2 * MM < 3 * MM < abs(bare - true)[:, 0].mean()


def test_eyes_behind_dark_lenses_are_open_brown_and_look_ahead(portrait):
    one = portrait(5, eyeBlink=0.6, gaze=(4.0, 0.0))
    sighting = covered(one, around(one, lm.EYES, 3), Label.DARK_LENS, (10, 10, 60))
    shape = shape_of(sighting)
    assert max(value for name, value in shape.values[0].items() if name.startswith("eye")) < 0.2
    assert_allclose(lm.lid_gaps(LIBRARY.landmarks.on(shape.posed(0))), 8.5 * MM, atol=1 * MM)
    colours = measure_eyes(shape, sighting, SKIN_TONE)
    assert_allclose(colours.outer_iris, [BROWN, BROWN], atol=1)
    assert colours.sclera[0] > colours.sclera[2] > 150


def test_an_eye_behind_hair_is_like_the_other(portrait, fitted):
    one, moved = portrait(1, gaze=(4.0, 0.0)), np.zeros((lm.COUNT, 3))
    moved[lm.RIGHT_UPPER_LID, 1] = 4 / one.in_mm(1)
    sighting = covered(one, around(one, lm.RIGHT_EYE, 2.5), Label.HAIR, (220, 190, 90), moved)
    shape = shape_of(sighting)
    assert np.ptp(lm.lid_gaps(LIBRARY.landmarks.on(shape.posed(0)))) < 0.5 * MM
    assert shape.values[0]["eyeLookInRight"] == pytest.approx(
        shape.values[0]["eyeLookOutLeft"], abs=0.2
    )
    assert shape.values[0]["eyeLookInRight"] > 0.25
    bare = measure_eyes(fitted(one).shape, one.sighting, SKIN_TONE).outer_iris
    assert_allclose(measure_eyes(shape, sighting, SKIN_TONE).outer_iris, bare, atol=8)


def test_a_green_glint_is_no_iris(portrait, fitted):
    one = portrait(1)
    sighting = covered(one, around(one, lm.EYES), Label.LENS, (40, 120, 60))
    red, green, _ = measure_eyes(fitted(one).shape, sighting, SKIN_TONE).outer_iris[0]
    assert green - red < 10


def test_a_long_beard_is_covered_but_is_no_long_chin_and_is_stored(portrait, fitted):
    one = portrait(5)
    jaw = one.sighting.face.points[lm.JAW, :2]
    out = ways_out(one.sighting.face.points) / one.in_mm(1)
    outline = np.vstack([jaw - 10 * out, (jaw + 35 * out * out[:, 1:] * one.in_mm(1))[::-1]])
    sighting = covered(one, outline, Label.BEARD)
    fit = fit_to([sighting], LIBRARY)[0]
    shape, bare = mesh_estimate(fit.estimate, [sighting]), fitted(one)

    def chin(vertices):
        return LIBRARY.landmarks.on(vertices)[lm.CHIN, 1]

    own, usual = (LIBRARY.head(each.identity) for each in (fit.estimate, bare.estimate))
    assert chin(own) == pytest.approx(chin(usual), abs=2 * MM)
    assert 15 * MM < chin(bare.shape.vertices) - chin(shape.vertices) < 36 * MM
    stored = from_text(to_text(fit), LIBRARY)
    assert_allclose(
        mesh_estimate(stored.estimate, stored.sightings).vertices, shape.vertices, atol=1e-7
    )
