"""How close the fit comes to real people, in millimetres after the best turn, shift and scale.

The built-in statistics were fitted to the people of London, so their figures here only guard
against a change for the worse; docs/measurements.md has cross-validated ones. They were not
fitted to the scans.
"""

import json

import numpy as np
import pytest
from real_people import DATA, needs_data
from scipy.ndimage import map_coordinates
from scipy.optimize import least_squares
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from face_from_photo.core.geometry.alignment import align
from face_from_photo.core.geometry.mesh import vertex_normals
from face_from_photo.core.geometry.raster import rasterise
from face_from_photo.core.library.format import load_library
from face_from_photo.core.library.zones import zones_of
from face_from_photo.core.pipeline.meshing import mesh_estimate
from face_from_photo.core.pipeline.sightings import find_sightings
from face_from_photo.core.shape.fit import fit_shape
from face_from_photo.core.shape.statistics import load_statistics
from face_from_photo.core.threads import one_blas_thread
from face_from_photo.core.units import MM
from face_from_photo.core.vision import landmarks as lm
from face_from_photo.core.vision.photo import read_photo

pytestmark = needs_data

SIDE, PIXEL = 500, 0.5  # pixels across a front view of the face, and mm across each
THREE = ("front", "left_3quarter", "right_3quarter")


@one_blas_thread()
def shape_from(*paths):
    sightings = find_sightings([read_photo(path) for path in paths], load_library())
    return mesh_estimate(fit_shape(load_library(), sightings, load_statistics()), sightings)


def london(person, views=("front",), mood="neutral"):
    return shape_from(*(DATA / "london" / person / f"{mood}_{view}.jpg" for view in views))


def front_view(vertices):
    """(SIDE, SIDE, 2) each pixel's mm forward of the tip of the nose, and its normal's z."""
    library = load_library()
    triangles = library.topology.triangles
    points = (vertices - library.landmarks.on(vertices)[lm.NOSE_TIP]) / MM
    fragments = rasterise(
        points * [1 / PIXEL, -1 / PIXEL, -1] + [SIDE / 2, SIDE / 2, 1e5], triangles, (SIDE, SIDE)
    )
    values = np.column_stack([points[:, 2], vertex_normals(vertices, triangles)[:, 2]])
    return fragments.image(fragments.interpolate(values, triangles), np.nan)


def least_mean(distances, freedoms):
    """The mean of the distances under the move, of so many numbers, that suits them best."""
    best = least_squares(distances, np.zeros(freedoms), loss="soft_l1", x_scale="jac")
    return abs(best.fun).mean()


def profile_error(vertices, traced):
    """From an outline of (n, 2) mm forward and up from the tip of the nose, to the head's."""
    middle = front_view(vertices)[:, SIDE // 2 - 50 : SIDE // 2 + 50, 0]
    rows = np.flatnonzero(np.isfinite(middle).any(1))
    corners = np.column_stack([np.nanmax(middle[rows], 1), (SIDE / 2 - rows - 0.5) * PIXEL])
    outline = KDTree(np.linspace(corners[:-1], corners[1:], 20).reshape(-1, 2))

    def distances(move):
        # As complex numbers, a turn and a scale are one product.
        turn = np.exp(move[0] + 1j * move[1])
        moved = (np.array(traced) @ [1, 1j]) * turn
        return outline.query(np.column_stack([moved.real, moved.imag]) + move[2:])[0] / abs(turn)

    return least_mean(distances, 4)


def scan_error(vertices, scanned):
    """From (n, 3) mm on a scan, whose origin is the tip of its nose, to the head's surface."""
    view = np.nan_to_num(front_view(vertices), nan=0)

    def distances(move):
        scale = np.exp(move[0])
        x, y, z = (scale * Rotation.from_rotvec(move[1:4]).apply(scanned) + move[4:]).T
        at = SIDE / 2 - 0.5 + np.array([-y, x]) / PIXEL
        forward, facing = (map_coordinates(view[..., k], at, order=1) for k in range(2))
        return (z - forward) * facing / scale

    return least_mean(distances, 7)


@pytest.fixture(scope="module")
def traced():
    """The outlines in both side photos of every eighth person."""
    return dict(sorted(json.loads((DATA / "london" / "profiles.json").read_text()).items())[::8])


def test_the_scores_ignore_turn_shift_and_scale():
    library = load_library()
    points = library.landmarks.on(library.mean) / MM
    points -= points[lm.NOSE_TIP]
    moved = 1.04 * Rotation.from_rotvec([0.05, 0, 0]).apply(points) + np.array([0, 1, -1])
    assert scan_error(library.mean, np.delete(moved, np.r_[lm.OUTLINE, lm.EDGES], axis=0)) < 0.1
    ridge = [lm.BETWEEN_BROWS, lm.NOSE_BRIDGE, lm.MID_NOSE, lm.NOSE_TIP, lm.ABOVE_CHIN]
    assert profile_error(library.mean, moved[ridge][:, [2, 1]]) < 0.2


@pytest.mark.parametrize(
    ("views", "bound"), [(THREE[:1], 0.68), (THREE, 0.52)], ids=["one", "three"]
)
def test_profiles(traced, views, bound):
    """The mean head is 1.10 mm from these outlines."""
    heads = {person: london(person, views).vertices for person in traced}
    errors = [profile_error(heads[person], line) for person in traced for line in traced[person]]
    assert np.mean(errors) < bound


def test_scans():
    """The mean head is 1.61 mm from them."""
    folders = sorted(path.parent for path in DATA.glob("scans/*/face_points.npy"))
    scans = {one: np.load(one / "face_points.npy") for one in folders}
    errors = [scan_error(shape_from(one / "photo.png").posed(0), scans[one]) for one in folders]
    assert len(errors) == 5
    assert np.mean(errors) < 1.55


def test_a_smile_leaves_the_neutral_face_as_it_is(traced):
    """Two people's faces are 2.1 mm apart."""
    face, apart = zones_of(load_library()).from_face == 0, []
    for person in traced:
        one, other = (london(person, mood=mood).vertices[face] for mood in ("neutral", "smiling"))
        apart.append(np.linalg.norm(align(one, other)(one) - other, axis=1).mean() / MM)
    assert np.mean(apart) < 0.72


@pytest.mark.parametrize("person", ["003", "004", "038", "061"])
def test_the_back_of_a_head_seen_from_the_side_is_no_bystander(person):
    photo = read_photo(DATA / "london" / person / "neutral_left_profile.jpg")
    front = read_photo(DATA / "london" / person / "neutral_front.jpg")
    regions = find_sightings([front, photo], load_library())[1].regions
    in_photo = regions.window.pictured(photo.pixels.shape[1::-1], len(regions.pictured))
    assert regions.pictured[in_photo].mean() > 0.99


def test_a_face_is_as_large_from_the_side_as_from_the_front():
    """London's cameras all stand at one distance."""
    errors = []
    for folder in sorted(DATA.glob("london/*/"))[::3]:
        photos = [read_photo(folder / f"neutral_{view}.jpg") for view in ("front", "left_profile")]
        front, side = (
            np.linalg.norm(np.diff(one.face.points[[lm.BETWEEN_BROWS, lm.CHIN], :2], axis=0))
            for one in find_sightings(photos, load_library())
        )
        errors.append(np.log(side / front))
    assert np.sqrt(np.mean(np.square(errors))) < 0.075
