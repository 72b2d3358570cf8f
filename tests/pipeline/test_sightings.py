import argparse
import weakref
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest

from face_from_photo.cli.head_options import add_head_arguments, head_options
from face_from_photo.cli.messages import UsageError
from face_from_photo.core.errors import InputError, NoFaceError
from face_from_photo.core.library.format import load_library
from face_from_photo.core.options import Adjustments, HeadOptions, Pin
from face_from_photo.core.pipeline import sightings
from face_from_photo.core.pipeline.photo_set.mirroring import mirror_photo
from face_from_photo.core.pipeline.reconstruct import fit_to
from face_from_photo.core.pipeline.stored_fit import with_photos, without_photos
from face_from_photo.core.views.dataset.sheet import PORTRAIT, portraits
from face_from_photo.core.vision.photo import Photo, read_photo

YAWS = {"front": 0, "left": -38, "right": 38, "left side": -78, "right side": 78}
BLANK = Photo("blank", np.full((200, 200, 3), 128, np.uint8))


@pytest.fixture(scope="module")
def views(astronaut_head):
    """Pictures of the example's head, by the names in YAWS."""
    pictures = portraits(astronaut_head, [(yaw, 0, PORTRAIT) for yaw in YAWS.values()], (480, 560))
    return {name: Photo(name, pixels) for name, pixels in zip(YAWS, pictures, strict=True)}


def gather(photos, **options):
    """The names of the photos that are used, and the notices."""
    found, notices = sightings.gather_sightings(photos, load_library(), HeadOptions(**options))
    return [one.photo.name for one in found], notices


def side_by_side(*photos):
    return Photo("group", np.hstack([photo.pixels for photo in photos]))


def shrunk(photo, share):
    """The photo with its face that much smaller, in a frame of the same size."""
    height, width = photo.pixels.shape[:2]
    move = cv2.getRotationMatrix2D((width / 2, height / 2), 0, share)
    smooth = cv2.GaussianBlur(photo.pixels, (0, 0), 0.3 / share)
    pixels = cv2.warpAffine(smooth, move, (width, height), borderValue=(90, 96, 104))
    return Photo(f"small {photo.name}", pixels)


def parsed(*words):
    parser = argparse.ArgumentParser()
    add_head_arguments(parser)
    return head_options(parser.parse_args(words))


def test_the_flags_reach_the_options():
    assert parsed() == HeadOptions()
    assert parsed("--focal", "85", "--same-person") == HeadOptions(focal=85, same_person=True)
    for focal in ("0", "-50", "nan", "inf"):
        with pytest.raises(UsageError, match="the focal length in millimetres must be from 8"):
            parsed("--focal", focal)


def test_a_given_focal_length_replaces_the_recorded_one(views):
    photo = Photo("front", views["front"].pixels, focal=400.0)
    options, library = HeadOptions(focal=120), load_library()
    found, _ = sightings.gather_sightings([photo], library, options)
    camera = fit_to(found, library, options)[0].estimate.poses[0].camera
    assert camera.focal == pytest.approx(120 * np.hypot(480, 560) / np.hypot(36, 24), rel=0.03)


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("method", ["alle"]),
        ("library", 3),
        ("face", "2"),
        ("face", 1.5),
        ("unattended", "no"),
        ("neutral", np.ones(2)),
        ("hair", None),
        ("atlas_size", "512"),
        ("likeness", "1"),
        ("expression", [1]),
        ("eye_distance", "63mm"),
        ("clicks", 5),
        ("clicks", [0.5] * 5),
        ("clicks", [("a", "b")] * 5),
        ("clicks", [(0.5, 0.5, 0.5)] * 5),
        ("focal", "50"),
        ("same_person", "false"),
    ],
)
def test_an_option_of_the_wrong_type_is_bad_input(field, value):
    with pytest.raises(InputError, match="must be"):
        HeadOptions(**{field: value})


@pytest.mark.parametrize("pins", [None, [3], [(1, 2)], [("chin", 2, 3)], [(1, None, 3)]])
def test_pins_of_the_wrong_type_are_bad_input(pins):
    with pytest.raises(InputError, match="must be"):
        Adjustments(pins=pins)


def test_options_take_what_a_script_has_in_hand():
    given = HeadOptions(library="heads.npz", face=np.int64(2), clicks=np.full((5, 2), 0.5))
    plain = HeadOptions(library=Path("heads.npz"), face=2, clicks=((0.5, 0.5),) * 5)
    assert len({given, plain}) == 1
    assert Adjustments(pins=[[152, 1, 2]]).pins == (Pin(152, 1.0, 2.0, 0),)


def test_every_unusable_photo_is_named_and_the_rest_are_used(views, tmp_path):
    (tmp_path / "text.jpg").write_text("no picture")
    photos = [BLANK, views["left"], tmp_path / "text.jpg", views["front"], tmp_path / "gone.jpg"]
    used, notices = gather(photos)
    assert used == ["front", "left"]
    assert [Path(one.text.split(": ")[0]).name for one in notices] == [
        "blank",
        "text.jpg",
        "gone.jpg",
    ]
    assert all(one.failed for one in notices)


def test_one_error_names_every_photo_when_none_is_usable(tmp_path):
    with pytest.raises(InputError, match=r"none of the 2 photos .*blank: no face.*gone\.jpg"):
        gather([BLANK, tmp_path / "gone.jpg"])
    with pytest.raises(NoFaceError, match=r"^blank: no face found$"):
        gather([BLANK])


def test_a_face_that_was_asked_for_is_not_passed_over(views):
    with pytest.raises(InputError, match="front: there is no face 2"):
        gather([views["front"], views["left"]], face=2)


@pytest.mark.parametrize(
    "couple", [("front", "left"), ("front", "left side"), ("right side", "left side")]
)
def test_nobody_is_picked_from_a_couple_unattended(views, couple):
    photo = side_by_side(*(views[name] for name in couple))
    with pytest.raises(InputError, match="group: 2 faces, and none stands out"):
        gather([photo], unattended=True)


@pytest.mark.parametrize("unattended", [False, True])
def test_a_couple_among_other_photos_is_left_out(views, unattended):
    photo = side_by_side(views["front"], views["left"])
    used, (notice,) = gather([photo, views["front"]], unattended=unattended)
    assert used == ["front"]
    assert notice.failed
    assert notice.text.startswith("group: 2 faces, and none stands out")


@pytest.mark.parametrize("face", [1, 2])
def test_a_couple_is_used_where_its_face_is_given(views, face):
    photo = side_by_side(views["front"], views["left"])
    used, notices = gather([photo, views["right"]], face=face)
    assert sorted(used) == ["group", "right"]
    assert not any(one.failed for one in notices)


def test_a_photo_from_another_sitting_is_said_to_be_weakly_checked(views):
    warm = Photo("warm", np.uint8(views["right"].pixels * [1, 0.9, 0.75]))
    photos = [views["front"], warm, views["left"]]
    _, (notice,) = gather(photos)
    assert notice.text.startswith("warm: not clearly from the same sitting as the other photos")
    assert not notice.failed
    assert not gather(photos, same_person=True)[1]
    _, (notice,) = gather(photos[:2])
    assert notice.text.startswith("front, warm: not clearly from one sitting")


@pytest.mark.parametrize("bystander", ["front", "left side"])
def test_the_larger_face_is_used_and_the_crowd_is_told_of(views, bystander):
    photo = side_by_side(views["left"], shrunk(views[bystander], 0.45))
    options = HeadOptions(unattended=True)
    found, notices = sightings.gather_sightings([views["front"], photo], load_library(), options)
    assert found[1].face.window.x < 480
    assert [(one.text, one.failed) for one in notices] == [
        ("group: 2 faces; the largest was used", False)
    ]


def test_a_side_view_is_used_before_a_smaller_frontal_face(views):
    photo = side_by_side(views["left side"], shrunk(views["front"], 0.45))
    (found,), (notice,) = sightings.gather_sightings([photo], load_library())
    assert found.face.is_turned
    assert notice.text.startswith("group: 2 faces; the largest was used")


def test_of_many_photos_the_best_of_each_view_are_fused(views):
    blurred = [
        Photo(f"blurred {name}", cv2.GaussianBlur(photo.pixels, (0, 0), 2))
        for name, photo in views.items()
    ]
    tight = Photo(
        "tight", cv2.resize(views["front"].pixels[150:480, 110:370], None, fx=1.2, fy=1.2)
    )
    used, (notice,) = gather([tight, *blurred, shrunk(views["front"], 0.6), *views.values()])
    assert used == list(YAWS)
    assert notice.text.startswith("front: fused with left, right, left side, right side; ")
    assert not notice.failed


def test_many_photos_are_held_one_at_a_time(astronaut, monkeypatch):
    alive, most = weakref.WeakSet(), []

    def watched(path):
        alive.add(photo := read_photo(path))
        most.append(len(alive))
        return photo

    monkeypatch.setattr(sightings, "load_photo", watched)
    used, (notice,) = gather([astronaut] * 7)
    assert used == [str(astronaut)]
    assert "used alone; the rest of the 7 photos" in notice.text
    assert max(most) == 1


def test_too_many_photos_are_refused_before_any_is_read():
    with pytest.raises(InputError, match="1001 photos are too many for one head"):
        gather([Path("gone.jpg")] * 1001)


@pytest.fixture(scope="module")
def stranger(bald_head):
    """One of the library's heads, in plain brown."""
    library = load_library()
    albedo = np.full_like(bald_head.maps["albedo"], (110, 70, 55))
    head = bald_head.with_maps(albedo=albedo).with_vertices(library.head(library.samples[7]))
    head = replace(head, key_values=dict.fromkeys(head.key_values, 0.0))
    return Photo("stranger", portraits(head, [(38, 0, PORTRAIT)], (480, 560))[0])


def test_a_stranger_is_refused_wherever_they_stand_among_many(views, stranger):
    for photos in ([stranger, views["front"], views["right"]], [*views.values(), stranger]):
        with pytest.raises(InputError, match=r"^stranger: this seems not .* use --same-person$"):
            gather(photos)
    assert gather([stranger, views["front"]], same_person=True) == (["front", "stranger"], ())


def test_another_days_light_does_not_make_a_stranger(views):
    dusk = (views["left"].pixels * [0.7, 0.55, 0.4]).astype(np.uint8)
    grey = views["right side"].pixels[..., [1, 1, 1]].copy()
    photos = [views["front"], Photo("dusk", dusk), Photo("grey", grey)]
    used, (notice,) = gather(photos)
    assert used == ["front", "dusk", "grey"]
    assert not notice.failed


@pytest.mark.parametrize("odd", ["front", "left"])
def test_a_mirrored_photo_is_turned_back(views, odd):
    true = [views[name] for name in ("front", "left", "right")]
    given = [mirror_photo(photo) if photo.name == odd else photo for photo in true]
    library = load_library()
    found, (notice,) = sightings.gather_sightings(given, library)
    assert notice.text == f"{odd}: mirrored against the other photos; it was turned back"
    fit = fit_to(found, library)[0]
    # Update Texture starts again from the files as they are.
    again = with_photos(without_photos(fit), given).sightings
    for one, other, right in zip(
        found, again, sightings.find_sightings(true, library), strict=True
    ):
        assert np.array_equal(one.photo.pixels, right.photo.pixels)
        assert np.array_equal(other.photo.pixels, right.photo.pixels)
        assert abs(one.face.points - right.face.points).mean() < 1  # pixels


def test_photos_that_are_all_mirrored_stay_as_they_are(views):
    assert gather([mirror_photo(photo) for photo in views.values()]) == (list(YAWS), ())
