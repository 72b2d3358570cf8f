"""The regressor on a real photo. Painted portraits tell its network features too little."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from face_from_photo.core.shape.evidence.depth_regressor import predict_traits
from face_from_photo.core.shape.statistics import load_statistics
from face_from_photo.core.vision.faces import choose_face
from face_from_photo.core.vision.photo import Photo, read_photo
from face_from_photo.core.vision.sighting import Sighting

# What the built-in statistics predict for the example photo. The features must stay as those were
# fitted to them, so a change of more than a tenth calls for a new fit.
MAIN_TRAITS = [-0.36, -1.02, 0.89, -0.33, 0.59, 0.11, -0.04, -0.67]


@pytest.mark.parametrize(("way", "tolerance"), [(1, 0.05), (-1, 0.3)], ids=["plain", "mirrored"])
def test_the_example_photo_gives_its_traits(astronaut, way, tolerance):
    photo = Photo("", np.ascontiguousarray(read_photo(astronaut).pixels[:, ::way]))
    traits = predict_traits(Sighting(photo, choose_face(photo)), load_statistics())
    assert_allclose(traits[: len(MAIN_TRAITS)], MAIN_TRAITS, atol=tolerance)
