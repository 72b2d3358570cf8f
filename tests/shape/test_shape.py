"""The fit is tried on renders of the example's head, whose shape and camera are known."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from face_from_photo.core.arkit import ARKIT
from face_from_photo.core.geometry.alignment import align
from face_from_photo.core.geometry.camera import FRONT
from face_from_photo.core.geometry.mesh import Tissue, vertex_normals
from face_from_photo.core.geometry.raster import rasterise
from face_from_photo.core.head import HAIR_KEY
from face_from_photo.core.library.format import load_library
from face_from_photo.core.library.zones import zones_of
from face_from_photo.core.options import METHODS, HeadOptions
from face_from_photo.core.pipeline.reconstruct import reconstruct
from face_from_photo.core.pipeline.sightings import find_sightings
from face_from_photo.core.shape.fit import fit_shape
from face_from_photo.core.shape.pose import FREEDOMS, Pose
from face_from_photo.core.shape.side_views import PROFILE
from face_from_photo.core.shape.statistics import load_statistics
from face_from_photo.core.views.dataset.sheet import PORTRAIT, portraits
from face_from_photo.core.vision.photo import Photo, read_photo


def face_error(one, other):
    face = zones_of(load_library()).from_face == 0
    return np.linalg.norm(align(one[face], other[face])(one[face]) - other[face], axis=1).mean()


def fit_renders(head, yaws):
    pictures = portraits(head, [(yaw, 0, PORTRAIT) for yaw in yaws], (480, 560))
    sightings = find_sightings([Photo("render", picture) for picture in pictures], load_library())
    return fit_shape(load_library(), sightings, load_statistics())


def seen_parts(head, keys):
    """How many pixels of each Part show from the front, around the eyes and the mouth."""
    points = head.posed(keys) * [3000, -3000, -1] + [150, 150, 10]
    fragments = rasterise(points, head.topology.triangles, (300, 350))
    return np.bincount(head.topology.triangle_groups[fragments.triangles], minlength=len(Tissue))


@pytest.fixture(scope="module")
def stranger(astronaut_head):
    """The example's skin on a sample head."""
    library = load_library()
    return replace(
        astronaut_head.with_vertices(library.head(0.8 * library.samples[1])),
        key_values={HAIR_KEY: 1.0},
    )


@pytest.mark.parametrize("seed", range(3))
def test_the_poses_derivatives_and_camera_agree_with_it(seed):
    random = np.random.default_rng(seed)
    turn = FRONT @ Rotation.from_rotvec(random.normal(0, 0.3, 3)).as_matrix()
    pose = Pose(turn, random.normal(0, 80, 2), 2000.0, 2.5, np.array([300.0, 200]), (600, 400))
    points = random.normal(0, 0.05, (10, 3))
    seen, by_point, by_pose = pose.linearise(points)
    np.testing.assert_allclose(seen[:, :2], pose.camera.project(points)[:, :2])
    step, move = random.normal(0, 1e-7, FREEDOMS), random.normal(0, 1e-7, 3)
    np.testing.assert_allclose(
        pose.moved(step).linearise(points + move)[0] - seen,
        by_pose @ step + by_point @ move,
        atol=1e-8,
    )


def test_more_views_bring_the_shape_closer(stranger):
    library = load_library()
    one, three = (
        library.head(fit_renders(stranger, yaws).identity) for yaws in ([0], [0, -35, 35])
    )
    mean, one, three = (face_error(head, stranger.vertices) for head in (library.mean, one, three))
    assert three < one < 0.9 * mean


def test_turns_are_found_and_the_front_comes_first(stranger):
    turns = [
        np.degrees(np.arctan2(*pose.towards[[0, 2]]))
        for pose in fit_renders(stranger, [90, -40, 0]).poses
    ]
    np.testing.assert_allclose(np.abs(turns), [0, 40, 90], atol=8)


def test_a_side_view_alone_gives_its_profile(stranger):
    estimate, library = fit_renders(stranger, [90]), load_library()
    middle = library.landmarks[PROFILE]
    truth = middle.on(stranger.vertices)[:, 1:]

    def error(head):
        line = middle.on(head)[:, 1:]
        return np.linalg.norm(align(line, truth)(line) - truth, axis=1).mean()

    assert abs(estimate.poses[0].towards[0]) > 0.95
    assert error(library.head(estimate.identity)) < error(library.mean)


def test_a_known_lens_is_kept(astronaut):
    photo = replace(read_photo(astronaut), focal=400.0)
    estimate = fit_shape(load_library(), find_sightings([photo], load_library()), load_statistics())
    assert estimate.poses[0].camera.focal == pytest.approx(400, rel=0.1)


@pytest.mark.parametrize("method", METHODS)
def test_each_method_gives_an_unfolded_head_of_real_size(astronaut, method):
    head, library = (
        reconstruct([astronaut], HeadOptions(method, neutral=True, hair=0, atlas_size=256)),
        load_library(),
    )
    assert not any(head.key_values.values())
    assert 0.058 < np.linalg.norm(np.diff(head.landmarks.on(head.vertices)[68:], axis=0)) < 0.07
    turned = (
        vertex_normals(head.vertices, library.skin) * vertex_normals(library.mean, library.skin)
    ).sum(1)
    assert turned[library.openness > 0.5].min() > 0


def test_the_smile_is_in_the_keys(astronaut_head):
    assert set(astronaut_head.shape_keys) == {*ARKIT, HAIR_KEY}
    assert min(astronaut_head.key_values[f"mouthSmile{side}"] for side in ("Left", "Right")) > 0.2
    smiling, neutral = seen_parts(astronaut_head, None), seen_parts(astronaut_head, {})
    assert smiling[Tissue.TEETH] > 500
    assert neutral[Tissue.TEETH] < 0.03 * smiling[Tissue.TEETH]


@pytest.mark.parametrize("key", ["mouthSmile", "mouthPress", "mouthFrown"])
def test_gums_stay_behind_the_skin_of_the_chin(astronaut_head, key):
    library = load_library()
    for sample in library.samples[:12]:
        head = astronaut_head.with_vertices(library.head(0.7 * sample))
        posed = head.posed({key + "Left": 1, key + "Right": 1})
        under_lip = library.landmarks.on(posed)[17, 1]
        points = (posed - [-0.03, under_lip, 10]) * [3000, -3000, -1]
        seen = rasterise(points, head.topology.triangles, (180, 60)).triangles
        assert (head.topology.triangle_groups[seen] == Tissue.SKIN).all()


def test_eyes_stay_round_and_close(astronaut_head):
    for ball in load_library().eyeballs:
        for keys in ({}, {"eyeLookUpLeft": 1, "eyeLookInRight": 1}):
            points = astronaut_head.posed(keys)[ball]
            assert np.ptp(np.linalg.norm(points - points.mean(0), axis=1)) < 2e-4
    shut = seen_parts(astronaut_head, {"eyeBlinkLeft": 1, "eyeBlinkRight": 1})
    assert shut[Tissue.EYES] < 0.01 * seen_parts(astronaut_head, {})[Tissue.EYES]


def test_hair_grows_on_the_scalp_alone(astronaut_head):
    lift, library = np.linalg.norm(astronaut_head.shape_keys[HAIR_KEY], axis=1), load_library()
    assert lift[library.mean[:, 1] > 0.12].mean() > 0.008
    assert library.landmarks.on(lift[:, None])[[4, 13, 33, 152, 205]].max() == 0
