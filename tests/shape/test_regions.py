"""The masks that the silhouette and the texture go by, on photos whose every pixel is known."""

import cv2
import numpy as np
import pytest

from face_from_photo.core.library.format import load_library
from face_from_photo.core.library.zones import zones_of
from face_from_photo.core.vision import landmarks as lm
from face_from_photo.core.vision.photo import Photo
from face_from_photo.core.vision.sighting import Sighting


def over_photo(sighting, name):
    """One of the regions' maps at each pixel of the photo."""
    pixels = np.indices(sighting.photo.pixels.shape[1::-1]).T + 0.5
    return sighting.regions.at(getattr(sighting.regions, name), pixels)


def zone(one, name, background):
    """One of the library's zones at each pixel of a portrait."""
    values, triangles = getattr(zones_of(load_library()), name), load_library().topology.triangles
    return one.fragments.image(
        one.fragments.interpolate(values[:, None], triangles)[:, 0], background
    )


@pytest.mark.parametrize("sample", range(3))
def test_the_person_ends_where_the_head_does(portrait, sample):
    one = portrait(sample)
    assert one.outline_miss(over_photo(one.sighting, "person") > 0.5) < 0.7


def test_next_to_no_backdrop_is_taken_for_clean(portrait):
    one = portrait(0)
    clean, from_face = over_photo(one.sighting, "clean"), zone(one, "from_face", np.inf)
    chin = int(one.pixels_of([lm.CHIN])[0, 1])  # the neck under it ends in mid-air
    on_head = one.fragments.image(np.ones(len(one.fragments.pixels), bool))
    # The slit between an ear and the skull is finer than the parser sees.
    assert clean[:chin][~on_head[:chin]].sum() < 0.002 * on_head.sum()
    assert clean[from_face == 0].mean() > 0.9


def test_a_head_just_behind_is_kept_out(portrait):
    own, other, apart = portrait(1), portrait(4, hair=True), 230
    behind = cv2.copyMakeBorder(other.photo.pixels, 0, 0, apart, 0, cv2.BORDER_REPLICATE)
    in_front = np.isfinite(zone(own, "from_face", np.inf))
    behind[:, :-apart][in_front] = own.photo.pixels[in_front]
    sighting = Sighting(Photo("couple", behind), own.sighting.face)
    regions, face = sighting.regions, np.r_[lm.EYES, lm.OUTER_LIPS, lm.NOSTRILS]
    assert regions.at(regions.person, own.pixels_of(face)).min() > 0.95
    assert regions.at(regions.person, np.add(other.pixels_of(face), (apart, 0))).max() < 0.1
