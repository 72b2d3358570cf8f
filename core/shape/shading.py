"""What the shading says: skin is nearly one colour, so its brightness follows its slope."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
from scipy import sparse
from scipy.linalg import cho_factor, cho_solve
from scipy.spatial.distance import cdist

from ..arrays import Floats, Ints
from ..colour import to_linear
from ..geometry.mesh import unit
from ..library.zones import zones_of
from ..vision.sighting import Sighting
from .estimate import Estimate, Model, Rows, whitened
from .pose import FREEDOMS

SPACING = 0.004  # metres between the spots that are read
CUT = 512
# Spreads, in log brightness: of one spot, and (shared within so many metres) of the skin.
OWN_NOISE, PATCH, REGION = 0.1, (0.1, 0.008), (0.1, 0.03)
OUTLIER = 0.2  # further off than this is a highlight, a frame or a strand of hair
# The light, in `soft_light_terms`: its usual value, from the front and above, and its spread.
USUAL_LIGHT = np.array([0, 0, 0.3, 0.7, 0, 0, 0, 0, 0, 0.6])
LIGHT_SPREAD = np.array([10, 0.5, 0.5, 0.5, 0.25, 0.25, 0.25, 0.25, 0.25, 0.5])


def soft_light_terms(normals: Floats, openness: Floats) -> Floats:
    """(n, 10). Soft light is quadratic in the normal (Ramamoorthi and Hanrahan, 2001)."""
    x, y, z = normals.T
    return np.column_stack(
        [1 + 0 * x, x, y, z, x * y, x * z, y * z, x * x - y * y, z * z, openness]
    )


@dataclass(frozen=True, eq=False)
class _Spots:
    vertices: Ints
    by_mode: Floats  # (spots, 3, modes) how the normal changes
    shared: Floats  # (spots, spots) the covariance of the skin's own colour


@lru_cache(maxsize=2)
def _spots(model: Model) -> _Spots:
    library = model.library
    mean, zones = library.mean, zones_of(library)
    candidates = np.flatnonzero(
        (zones.from_face == 0) & (zones.from_features > 0.004) & (library.openness > 0.55)
    )
    candidates = candidates[np.argsort(abs(mean[candidates, 0]), kind="stable")]
    apart, free, chosen = (
        cdist(mean[candidates], mean[candidates]),
        np.ones(len(candidates), bool),
        [],
    )
    for n in range(len(candidates)):
        if free[n]:
            chosen.append(n)
            free &= apart[n] > SPACING
    spots = candidates[chosen]
    # A normal is the sum of its triangles' cross products, whose change is linear in the corners'.
    corners = mean[library.skin].astype(float)
    opposite = np.roll(corners, 1, axis=1) - np.roll(corners, -1, axis=1)
    count = len(library.skin)
    touching = sparse.csr_matrix(
        (np.ones(3 * count), (library.skin.ravel(), np.repeat(np.arange(count), 3))),
        (len(mean), count),
    )[spots]
    x, y, z = (
        touching
        @ sparse.csr_matrix(
            (opposite[..., k].ravel(), library.skin.ravel(), np.arange(count + 1) * 3),
            (count, len(mean)),
        )
        for k in range(3)
    )
    dx, dy, dz = model.modes.transpose(1, 0, 2)
    change = np.stack([y @ dz - z @ dy, z @ dx - x @ dz, x @ dy - y @ dx], axis=1)
    total = touching @ np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normals = unit(total)
    change -= normals[..., None] * np.einsum("sd,sdm->sm", normals, change)[:, None]
    apart = apart[np.ix_(chosen, chosen)]
    shared = PATCH[0] ** 2 * np.exp(-apart / PATCH[1]) + REGION[0] ** 2 * np.exp(
        -((apart / REGION[1]) ** 2) / 2
    )
    return _Spots(spots, change / np.linalg.norm(total, axis=1)[:, None, None], shared)


def shading_rows(estimate: Estimate, photo: int, sighting: Sighting) -> list[Rows]:
    """The light is unknown, so it counts as noise that all the spots share."""
    spots, regions, camera = _spots(estimate.model), sighting.regions, estimate.poses[photo].camera
    points, normals = (
        estimate.vertices[photo][spots.vertices],
        estimate.normals[photo][spots.vertices],
    )
    pixels = camera.project(points)[:, :2]
    # Red is the channel that blemishes and stubble change least.
    red = cv2.GaussianBlur(to_linear(sighting.pyramid.cut(regions.window, CUT)[..., 0]), (0, 0), 1)
    seen = np.log(regions.at(red, pixels) + 0.004)
    trust = regions.at(regions.skin * regions.clean, pixels) * (
        (normals * unit(camera.position - points)).sum(1) > 0.25
    )

    terms = soft_light_terms(normals, estimate.model.library.openness[spots.vertices])
    covariance = (
        spots.shared + np.diag(OWN_NOISE**2 / (trust**4 + 1e-4)) + terms * LIGHT_SPREAD**2 @ terms.T
    )
    gap = seen - terms @ USUAL_LIGHT
    light = USUAL_LIGHT + LIGHT_SPREAD**2 * (terms.T @ cho_solve(cho_factor(covariance), gap))
    # The terms are quadratic, so a central difference gives their slope exactly.
    slope = np.column_stack(
        [
            (
                soft_light_terms(normals + axis, 0 * seen)
                - soft_light_terms(normals - axis, 0 * seen)
            )
            @ light
            / 2
            for axis in np.eye(3)
        ]
    )
    by_mode = np.einsum("sd,sdm->sm", slope, spots.by_mode)
    covariance += np.diag((2 * (abs(seen - terms @ light) - OUTLIER).clip(0)) ** 2)
    return [
        whitened(
            np.linalg.cholesky(covariance),
            estimate.spread(photo, by_mode, np.zeros((len(seen), FREEDOMS))),
            gap,
        )
    ]
