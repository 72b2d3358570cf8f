"""What must hold of the example photo's finished head."""

import numpy as np
import pytest

from face_from_photo.core.arkit import ARKIT
from face_from_photo.core.geometry.mesh import Tissue, vertex_normals
from face_from_photo.core.geometry.raster import rasterise
from face_from_photo.core.head import HAIR_KEY
from face_from_photo.core.library.format import load_library
from face_from_photo.core.options import METHODS, HeadOptions
from face_from_photo.core.pipeline.reconstruct import reconstruct


def seen_tissues(head, keys):
    """How many pixels of each Tissue show from the front, around the eyes and the mouth."""
    points = head.posed(keys) * [3000, -3000, -1] + [150, 150, 10]
    fragments = rasterise(points, head.topology.triangles, (300, 350))
    return np.bincount(head.topology.triangle_groups[fragments.triangles], minlength=len(Tissue))


@pytest.mark.parametrize("method", METHODS)
def test_each_method_gives_an_unfolded_head_of_real_size(astronaut, method):
    head = reconstruct([astronaut], HeadOptions(method, neutral=True, hair=0, atlas_size=256))
    library = load_library()
    assert not any(head.key_values.values())
    assert 0.058 < np.linalg.norm(np.diff(head.landmarks.on(head.vertices)[68:], axis=0)) < 0.07
    turned = (
        vertex_normals(head.vertices, library.skin) * vertex_normals(library.mean, library.skin)
    ).sum(1)
    assert turned[library.openness > 0.5].min() > 0


def test_the_smile_is_in_the_keys(astronaut_head):
    assert set(astronaut_head.shape_keys) == {*ARKIT, HAIR_KEY}
    assert min(astronaut_head.key_values[f"mouthSmile{side}"] for side in ("Left", "Right")) > 0.2
    smiling, neutral = seen_tissues(astronaut_head, None), seen_tissues(astronaut_head, {})
    assert smiling[Tissue.TEETH] > 500
    assert neutral[Tissue.TEETH] < 0.03 * smiling[Tissue.TEETH]


@pytest.mark.parametrize("key", ["mouthSmile", "mouthPress", "mouthFrown"])
def test_gums_stay_behind_the_skin_of_the_chin(astronaut_head, key):
    library, keys = load_library(), astronaut_head.shape_keys
    for sample in library.samples[:12]:
        posed = library.head(0.7 * sample) + keys[key + "Left"] + keys[key + "Right"]
        under_lip = library.landmarks.on(posed)[17, 1]
        points = (posed - [-0.03, under_lip, 10]) * [3000, -3000, -1]
        seen = rasterise(points, library.topology.triangles, (180, 60)).triangles
        assert (library.topology.triangle_groups[seen] == Tissue.SKIN).all()


def test_eyes_stay_round_and_close(astronaut_head):
    for ball in load_library().eyeballs:
        for keys in ({}, {"eyeLookUpLeft": 1, "eyeLookInRight": 1}):
            points = astronaut_head.posed(keys)[ball]
            assert np.ptp(np.linalg.norm(points - points.mean(0), axis=1)) < 2e-4
    shut = seen_tissues(astronaut_head, {"eyeBlinkLeft": 1, "eyeBlinkRight": 1})
    assert shut[Tissue.EYES] < 0.01 * seen_tissues(astronaut_head, {})[Tissue.EYES]


def test_the_hairs_key_leaves_the_skin_where_it_is(astronaut_head):
    assert not astronaut_head.shape_keys[HAIR_KEY].any()
