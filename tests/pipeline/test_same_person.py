from itertools import combinations, permutations

import cv2
import numpy as np
import pytest
from real_people import DATA, needs_data

from face_from_photo.core.errors import InputError
from face_from_photo.core.library.format import load_library
from face_from_photo.core.pipeline.photo_set.appearance import describe
from face_from_photo.core.pipeline.photo_set.resemblance import load_person_statistics, margins
from face_from_photo.core.pipeline.photo_set.same_person import check_same_person, group_by_person
from face_from_photo.core.pipeline.sightings import find_sightings, gather_sightings
from face_from_photo.core.vision.photo import Photo, read_photo

VIEWS = ("neutral_front", "smiling_front", "smiling_left_3quarter", "neutral_right_profile")


def margins_of(names):
    """Photos whose names start alike are of one person, and those of "?" cannot be judged."""
    people = np.array([name[0] for name in names])
    known = people != "?"
    return np.where(people[:, None] == people, 2.0, -2.0) * known * known[:, None]


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ("a1 b1", "a1 and b1: these seem to be 2 different people; keep to one of them"),
        ("a1 a2 b1 b2", "a1, a2 and b1, b2: these seem to be 2 different people; keep"),
        ("a1 a2 b1 ?", "b1: this seems not to be the person of the other 2 photos; leave it out"),
        ("b1 b2 b3 a1 c1", "a1, c1: this seems not to be the person of the other 3 photos; leave"),
    ],
)
def test_the_same_photos_are_named_in_any_order(names, message):
    for order in permutations(names.split()):
        with pytest.raises(InputError, match=f"^{message}.*, or use --same-person$"):
            check_same_person(order, margins_of(order))


def test_one_unlucky_pair_does_not_refuse_a_photo_that_the_others_agree_with():
    scores = margins_of(["a1", "a2", "a3"])
    scores[0, 2] = scores[2, 0] = -1
    assert group_by_person(scores) == [[0, 1, 2]]


def test_groups_that_cannot_be_compared_are_one_person():
    random = np.random.default_rng(0)
    for _ in range(50):
        sitting = random.integers(2, size=7)
        scores = random.uniform(1, 3, (7, 7)).astype(np.float32) * (sitting[:, None] == sitting)
        assert len(group_by_person(scores + scores.T)) == 1


def test_groups_do_not_depend_on_the_order():
    random = np.random.default_rng(0)
    for size in [2, 3, 5, 12] * 10:
        scores, order = random.normal(size=(size, size)), random.permutation(size)
        scores += scores.T
        shuffled = group_by_person(scores[np.ix_(order, order)])
        assert sorted(sorted(order[group]) for group in shuffled) == sorted(group_by_person(scores))


@needs_data
def test_real_people_are_told_apart():
    statistics, people = load_person_statistics(), sorted(DATA.glob("london/*/"))[::5]
    looks = [
        describe(sighting, statistics.usual)
        for person in people
        for sighting in find_sightings(
            [read_photo(person / f"{view}.jpg") for view in VIEWS], load_library()
        )
    ]
    scores, true, strangers = margins(looks, statistics), [], []
    for one, other in combinations(range(len(looks)), 2):
        same = one // len(VIEWS) == other // len(VIEWS)
        (true if same else strangers).append(scores[one, other] < 0)
    assert not any(true)
    assert np.mean(strangers) > 0.9


@pytest.mark.parametrize("share", [1, 0.5])
@needs_data
def test_a_trimmed_or_resized_photo_is_still_of_its_sitting(share):
    one, other = sorted(DATA.glob("london/*/"))[:2]
    pixels = read_photo(other / "neutral_front.jpg").pixels[:-90, 20:]
    cropped = Photo("cropped", cv2.resize(pixels, None, None, share, share, cv2.INTER_AREA))
    with pytest.raises(InputError, match="2 different people"):
        gather_sightings([one / "neutral_front.jpg", cropped], load_library())
    _, notices = gather_sightings([other / "smiling_left_profile.jpg", cropped], load_library())
    assert not notices


@needs_data
def test_a_real_stranger_is_named():
    one, other = sorted(DATA.glob("london/*/"))[:2]
    photos = [other / "neutral_left_3quarter.jpg", *(one / f"{view}.jpg" for view in VIEWS)]
    with pytest.raises(InputError, match="not to be the person of the other 4") as refusal:
        gather_sightings(photos, load_library())
    assert str(refusal.value).startswith(f"{photos[0]}: ")
