"""What the shading says: skin is nearly one colour, so its brightness follows its slope."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from ..arrays import Floats, Ints
from ..colour import LUMINANCE, to_linear
from ..geometry.mesh import unit
from ..library.zones import zones_of
from ..vision import landmarks as lm
from ..vision.sighting import Sighting
from .estimate import Estimate, Model, Rows, whitened
from .pose import FREEDOMS

SPACING = 0.004
BLUR = 2.0
OWN, PATCH, PATCH_SIZE, REGION, REGION_SIZE = 0.1, 0.1, 0.008, 0.1, 0.03
LIGHT = (0.5, 0.25, 0.5)
CLEAR = 0.004
BIAS = None
CH = np.array([1.0, 0, 0], np.float32)


@dataclass(frozen=True, eq=False)
class _Spots:
    vertices: Ints
    by_mode: Floats  # (spots, 3, modes) how the normal changes
    apart: Floats


@lru_cache(maxsize=2)
def _spots(model: Model) -> _Spots:
    library = model.library
    mean, zones = library.mean, zones_of(library)
    features = np.r_[lm.OUTER_LIPS, lm.INNER_LIPS, lm.EYES, lm.RIGHT_BROW, lm.MIRROR[lm.RIGHT_BROW]]
    plain = cdist(mean, library.landmarks[features].on(mean)).min(1) > CLEAR
    candidates = np.flatnonzero((zones.from_face == 0) & plain & (library.openness > 0.55))
    candidates = candidates[np.argsort(abs(mean[candidates, 0]), kind="stable")]
    apart, free, chosen = cdist(mean[candidates], mean[candidates]), np.ones(len(candidates), bool), []
    for n in range(len(candidates)):
        if free[n]:
            chosen.append(n)
            free &= apart[n] > SPACING
    spots = candidates[chosen]
    # A normal is the sum of its triangles' cross products, whose change is linear in the corners'.
    corners = mean[library.skin].astype(float)
    opposite = np.roll(corners, 1, axis=1) - np.roll(corners, -1, axis=1)
    count = len(library.skin)
    touching = sparse.csr_matrix((np.ones(3 * count), (library.skin.ravel(), np.repeat(np.arange(count), 3))), (len(mean), count))[spots]
    x, y, z = (touching @ sparse.csr_matrix((opposite[..., k].ravel(), library.skin.ravel(), np.arange(count + 1) * 3), (count, len(mean))) for k in range(3))
    dx, dy, dz = model.modes.transpose(1, 0, 2)
    change = np.stack([y @ dz - z @ dy, z @ dx - x @ dz, x @ dy - y @ dx], axis=1)
    total = touching @ np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normals = unit(total)
    change -= normals[..., None] * np.einsum("sd,sdm->sm", normals, change)[:, None]
    return _Spots(spots, change / np.linalg.norm(total, axis=1)[:, None, None], apart[np.ix_(chosen, chosen)])


def observe(estimate, photo, sighting):
    spots, regions, camera = _spots(estimate.model), sighting.regions, estimate.poses[photo].camera
    points, normals = estimate.vertices[photo][spots.vertices], estimate.normals[photo][spots.vertices]
    pixels = camera.project(points)[:, :2]
    light = to_linear(sighting.pyramid.cut(regions.window, 512)) @ CH
    seen = np.log(regions_at(cv2.GaussianBlur(light, (0, 0), BLUR * 0.5), regions, pixels) + 0.004)
    trust = regions.at(regions.skin * regions.clean, pixels) * ((normals * unit(camera.position - points)).sum(1) > 0.25)
    return seen, trust, normals


def regions_at(image, regions, pixels):
    return cv2.remap(image, (regions.window.to_window(pixels[None]) * len(image) - 0.5).astype(np.float32), None, cv2.INTER_LINEAR)[0]


def shading_rows(estimate: Estimate, photo: int, sighting: Sighting, out=None) -> list[Rows]:
    spots = _spots(estimate.model)
    seen, trust, normals = observe(estimate, photo, sighting)
    if BIAS is not None: seen = seen - BIAS
    x, y, z = normals.T
    one, zero = np.ones(len(x)), np.zeros(len(x))
    terms = np.column_stack([one, x, y, z, x * y, x * z, y * z, x * x - y * y, z * z, estimate.model.library.openness[spots.vertices]])
    sizes = np.array([10, *[LIGHT[0]] * 3, *[LIGHT[1]] * 5, LIGHT[2]])
    shared = PATCH**2 * np.exp(-spots.apart / PATCH_SIZE) + REGION**2 * np.exp(-((spots.apart / REGION_SIZE) ** 2) / 2)
    own = OWN**2 / (trust**4 + 1e-4)
    usual = np.array([0, 0, 0.3, 0.7, 0, 0, 0, 0, 0, 0.6])
    covariance = shared + np.diag(own) + terms * sizes**2 @ terms.T
    gap = seen - terms @ usual
    light = usual + sizes**2 * (terms.T @ np.linalg.solve(covariance, gap))
    rest = seen - terms @ light
    if out is not None: out.append((rest, trust, light))
    _, a, b, c, xy, xz, yz, xx, zz, _ = light
    slope = np.column_stack([a + xy * y + xz * z + 2 * xx * x, b + xy * x + yz * z - 2 * xx * y, c + xz * x + yz * y + 2 * zz * z])
    jacobian = estimate.spread(photo, np.einsum("sd,sdm->sm", slope, spots.by_mode), np.zeros((len(x), FREEDOMS)))
    root = np.linalg.cholesky(covariance + np.diag(np.maximum(abs(rest) - 0.2, 0) ** 2 * 4))
    return [whitened(root, jacobian, gap)]
