"""What two photos say together: where the shape is right, the same skin falls on the same place."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from ...arrays import Floats, Ints
from ...geometry.camera import Camera
from ...geometry.mesh import SurfacePoints, unit
from ...geometry.raster import Fragments, rasterise
from ...geometry.surface import depth_map, in_sight
from ...library.zones import zones_of
from ...vision.sighting import Sighting
from ..estimate import Estimate, Rows
from ..pose import PIVOT

PIXEL = 0.6e-3  # metres, in the view between the two
SIZE = 336
PATCH = 6  # pixels between the patches that are matched
FINE, BLUR = 0.6, 2.0  # pixels: finer changes are noise, and coarser ones are light, not skin
SEARCH = (7, 4)  # pixels across and down
WINDOW = 1.4  # patches that are compared as one
LEAST_LIKENESS, LIKENESS_NOISE = 0.3, 0.04  # in correlation
NOISE = 2.0  # pixels, for a clear match; large, as neighbouring patches overlap
WIDEST_TURN, LEAST_TURN = np.radians(62), np.radians(8)


@dataclass(frozen=True, eq=False)
class _Warped:
    """One photo, carried by the head into the view between the two."""

    detail: Floats  # (n, n) the fine contrast, of spread one
    valid: Floats
    pixels: Floats  # (n, n, 2) where each place is in the photo


def pairs_to_match(estimate: Estimate) -> list[tuple[int, int]]:
    """Each photo with the nearest that is more frontal, where they are apart but overlap."""
    towards = np.array([pose.towards for pose in estimate.poses])
    order, pairs = np.argsort(-towards[:, 2]), []
    for rank, photo in enumerate(order):
        turns = np.arccos((towards[order[:rank]] @ towards[photo]).clip(-1, 1))
        turns[turns < LEAST_TURN] = np.inf
        if turns.min(initial=np.inf) < WIDEST_TURN:
            pairs.append((int(order[turns.argmin()]), int(photo)))
    return pairs


def stereo_rows(
    estimate: Estimate, photos: tuple[int, int], sightings: tuple[Sighting, Sighting]
) -> list[Rows]:
    library = estimate.model.library
    turn = (
        Rotation.from_matrix([estimate.poses[photo].rotation for photo in photos])
        .mean()
        .as_matrix()
    )
    between = Camera(
        turn, [0, 0, 2] - turn @ (PIVOT * 0.85), 2 / PIXEL, np.full(2, SIZE / 2), (SIZE, SIZE)
    )
    fragments = rasterise(between.project(estimate.vertices[photos[0]]), library.skin, between.size)
    on_face = (
        fragments.image(
            fragments.interpolate(zones_of(library).from_face[:, None], library.skin)[:, 0], 1
        )
        < 0.004
    )
    one, other = (
        _warp(estimate, photo, sighting, fragments)
        for photo, sighting in zip(photos, sightings, strict=True)
    )
    valid = one.valid * other.valid * on_face

    row, column, gaps, weights = _matches(one.detail * valid, other.detail * valid, valid)
    if len(row) < 10:
        return []

    index = fragments.image(np.arange(len(fragments.pixels)))[row, column]
    places = SurfacePoints(library.skin[fragments.triangles[index]], fragments.weights[index])
    jacobian = np.zeros((len(row), 2, estimate.unknowns))
    for photo, warped, sign in zip(photos, (one, other), (-1, 1), strict=True):
        stretch = np.stack(
            [
                (warped.pixels[row, column + 1] - warped.pixels[row, column - 1]) / 2,
                (warped.pixels[row + 1, column] - warped.pixels[row - 1, column]) / 2,
            ],
            axis=2,
        )
        jacobian += (
            sign * np.linalg.pinv(stretch, 0.05) @ estimate.linearise(photo, places)[1][:, :2]
        )
    return [
        Rows(
            (weights @ jacobian).reshape(-1, estimate.unknowns),
            np.einsum("nij,nj->ni", weights, gaps).ravel(),
        )
    ]


def _warp(estimate: Estimate, photo: int, sighting: Sighting, fragments: Fragments) -> _Warped:
    skin, vertices, camera = (
        estimate.model.library.skin,
        estimate.vertices[photo],
        estimate.poses[photo].camera,
    )
    small = camera.framing(1000, 400)
    facing = (estimate.normals[photo] * unit(camera.position - vertices)).sum(1)
    visible = in_sight(small.project(vertices), depth_map(vertices, skin, small), 0.004) * facing
    values = fragments.image(
        fragments.interpolate(np.column_stack([camera.project(vertices)[:, :2], visible]), skin)
    )
    window = sighting.regions.window
    places = window.to_window(values[..., :2]).astype(np.float32)
    person = cv2.remap(
        sighting.regions.person, places * len(sighting.regions.person) - 0.5, None, cv2.INTER_LINEAR
    )
    valid = cv2.erode(
        ((values[..., 2] > 0.2) & (person > 0.8)).astype(np.float32), np.ones((3, 3), np.uint8)
    )
    grey = np.log(sighting.pyramid.at(values[..., :2], window.side / 896)[..., 1] + np.float32(15))

    def around(image: Floats, blur: float) -> Floats:
        return cv2.GaussianBlur(image * valid, (0, 0), blur) / (
            cv2.GaussianBlur(valid, (0, 0), blur) + 1e-4
        )

    detail = around(grey, FINE) - around(grey, BLUR)
    return _Warped(detail / np.sqrt(around(detail**2, 4) + 1e-4), valid, values[..., :2])


def _matches(one: Floats, other: Floats, valid: Floats) -> tuple[Ints, Ints, Floats, Floats]:
    """Patches of `one` that are clearly found in `other`.

    Gives their rows and columns, the (n, 2) shifts, and the (n, 2, 2) that whiten those.
    """
    cells = SIZE // PATCH

    def local(values: Floats) -> Floats:
        return cv2.GaussianBlur(
            cv2.resize(values, (cells, cells), interpolation=cv2.INTER_AREA), (0, 0), WINDOW
        )

    across, down = SEARCH
    padded, energy = np.pad(other, ((down, down), (across, across))), local(one * one)
    shifts = np.mgrid[-down : down + 1, -across : across + 1][::-1].reshape(2, -1).T
    likeness = np.array(
        [local(one * padded[down + y :, across + x :][:SIZE, :SIZE]) for x, y in shifts]
    )
    likeness /= np.sqrt(energy * local(other * other)) + 1e-3
    middle = np.arange(cells) * PATCH + PATCH // 2
    row, column = np.nonzero(
        (local(valid) > 0.5)
        & (valid[np.ix_(middle, middle)] > 0)
        & (likeness.max(0) > LEAST_LIKENESS)
    )
    likeness = likeness[:, row, column]
    # Taken as a likelihood, one clear peak gives a narrow spread; an edge gives one along itself.
    chance = np.exp((likeness - likeness.max(0)) / LIKENESS_NOISE)
    chance /= chance.sum(0)
    gaps = chance.T @ shifts
    spread = np.einsum("sn,si,sj->nij", chance, shifts, shifts) - gaps[:, :, None] * gaps[:, None]
    doubt = (NOISE**2 + 0.3 * (gaps**2).sum(1))[:, None, None] * np.eye(2)
    return (
        middle[row],
        middle[column],
        gaps,
        np.linalg.inv(np.linalg.cholesky(8 * spread + doubt)),
    )
