import numpy as np
import pytest
from scipy.spatial import Delaunay
from scipy.spatial.transform import Rotation

from face_from_photo.core.colour import to_linear, to_srgb
from face_from_photo.core.geometry.alignment import align, multiquadric
from face_from_photo.core.geometry.camera import FRONT, Camera
from face_from_photo.core.geometry.membrane import membrane_over
from face_from_photo.core.geometry.raster import rasterise, scan
from face_from_photo.core.geometry.surface import closest_points

pytestmark = pytest.mark.parametrize("seed", range(4))


def sheet(random, count=60):
    """A flat triangulated square from -1 to 1 that faces +Z."""
    flat = np.vstack([[[-1, -1], [1, -1], [1, 1], [-1, 1]], random.uniform(-1, 1, (count, 2))])
    return np.pad(flat, ((0, 0), (0, 1))), Delaunay(flat).simplices.astype(np.intp)


def test_a_fragment_projects_back_to_its_pixel_and_no_pixel_is_missed(seed):
    random = np.random.default_rng(seed)
    vertices, triangles = sheet(random)
    turn = FRONT @ Rotation.from_rotvec(random.normal(0, 0.2, 3)).as_matrix()
    camera = Camera(turn, np.array([0, 0, 2.0]), 120.0, np.array([20.0, 15]), (40, 30))
    fragments = rasterise(camera.project(vertices), triangles, camera.size)
    assert len(fragments.pixels) == 40 * 30
    seen = camera.project(fragments.interpolate(vertices, triangles).astype(float))
    row, column = np.divmod(fragments.pixels, 40)
    np.testing.assert_allclose(
        seen, np.column_stack([column + 0.5, row + 0.5, fragments.depth]), atol=1e-3
    )
    assert len(rasterise(camera.project(vertices), triangles[:, ::-1], camera.size).pixels) == 0


def test_the_nearest_triangle_wins(seed):
    depths = np.random.default_rng(seed).uniform(1, 5, 6)
    points = np.vstack([[[-9, -9, depth], [-9, 40, depth], [40, -9, depth]] for depth in depths])
    fragments = rasterise(points, np.arange(18).reshape(6, 3), (8, 8))
    assert fragments.triangles.tolist() == [depths.argmin()] * 64


def test_align_recovers_a_similarity(seed):
    random = np.random.default_rng(seed)
    source = random.normal(size=(20, 3))
    target = 2.5 * Rotation.random(random_state=seed).apply(source) + random.normal(size=3)
    np.testing.assert_allclose(align(source, target)(source), target, atol=1e-9)
    assert np.linalg.det(align(source, -source).rotation) == pytest.approx(1)


def test_the_multiquadric_meets_its_constraints(seed):
    random = np.random.default_rng(seed)
    centres, values = random.normal(size=(25, 3)), random.normal(size=(25, 2))
    np.testing.assert_allclose(multiquadric(centres, values, centres, 0.5), values, atol=1e-8)
    assert abs(multiquadric(centres, values, 1e4 * centres, 0.5)).max() < 50


def test_the_membrane_keeps_what_is_known_and_stays_within_it(seed):
    random = np.random.default_rng(seed)
    vertices, triangles = sheet(random)
    values, known = random.uniform(2, 3, (len(vertices), 1)), random.random(len(vertices)) < 0.4
    values[~known] = 0
    field = membrane_over(vertices, triangles).fit(values, known * 1e4, 0.1)
    np.testing.assert_allclose(field[known], values[known], atol=0.01)
    assert 1.99 < field.min() <= field.max() < 3


def test_closest_points_lie_below_their_points(seed):
    random = np.random.default_rng(seed)
    vertices, triangles = sheet(random)
    points = random.uniform(-0.9, 0.9, (30, 3))
    np.testing.assert_allclose(
        closest_points(vertices, triangles, points, 0.02).on(vertices),
        points * [1, 1, 0],
        atol=0.02,
    )


def test_srgb_survives_linear_light(seed):
    codes = np.random.default_rng(seed).permutation(256).astype(np.uint8)
    np.testing.assert_array_equal(to_srgb(to_linear(codes)), codes)


def test_triangles_that_share_edges_cover_each_pixel_once(seed):
    random = np.random.default_rng(seed)
    # On half pixels, so that many edges and corners lie exactly on the pixels' centres.
    places = np.vstack(
        [random.integers(0, 48, (40, 2)) / 2, [[-1, -1], [25, -1], [-1, 25], [25, 25]]]
    )
    points = np.column_stack([places, random.uniform(1, 2, len(places))])
    covered = scan(points, Delaunay(places).simplices, (24, 24), cull=False).pixels
    assert sorted(covered) == list(range(24 * 24))
