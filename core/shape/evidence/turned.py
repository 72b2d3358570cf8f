"""What the landmarks of a turned face say. Its far half is taken to be like its near one."""

from functools import lru_cache

import numpy as np
from scipy.spatial.distance import cdist

from ...arrays import Floats, Ints
from ...geometry.mesh import unit
from ...library.format import Library
from ...ramp import Ramp
from ...units import MM
from ...vision import landmarks as lm
from ..estimate import Estimate, Rows, whitened

# Standard errors in mm: on an edge or the profile, on plain skin, and more where it is hidden.
EDGE_NOISE, SKIN_NOISE, HIDDEN_NOISE = 1.0, 2.5, 6.0
SHARED_NOISE = ((0.8, 10.0), (1.0, 35.0))  # (this much, shared within this many mm)
DEPTH_DOUBT, DEPTH_ORIGIN_NOISE = 3.0, 10.0  # times those errors; mm, as depths have no origin
SPACING = 6.0  # mm: landmarks on plain skin that are closer together than this say nothing new
# Over the cosine between the skin's normal and the way to the camera. The profile, at 0, shows.
FACING_AWAY = Ramp(-0.1, -0.5)
LOPSIDED = 0.02  # the standard deviation of the difference between a key's left and its right


def turned_rows(estimate: Estimate, photo: int, points: Floats) -> list[Rows]:
    """The rows of x, y and depth, and those that give both halves one expression."""
    library, pose = estimate.model.library, estimate.poses[photo]
    used, own, shared = _noise_model(library)
    places = library.landmarks[used]
    seen, jacobian = estimate.linearise(photo, places)
    gaps, jacobian = (points[used] - seen) / (pose.scale * MM), jacobian / (pose.scale * MM)
    gaps[:, 2] -= gaps[:, 2].mean()
    is_far = places.on(library.mean)[:, 0] * np.sign(pose.towards[0]) < -MM
    # Skin of the far half is hidden sooner, behind the nose and the lips.
    facing = unit(places.on(estimate.normals[photo])) @ pose.towards
    hidden = is_far * FACING_AWAY(facing - abs(pose.towards[0]) / 2)
    hidden = np.maximum(hidden, 1 - estimate.parsed_face(photo).shown[used])
    flat = shared + np.diag(own**2 + (HIDDEN_NOISE * hidden) ** 2)
    root, deep = np.linalg.cholesky([flat, DEPTH_DOUBT**2 * flat + DEPTH_ORIGIN_NOISE**2])
    rows = [
        whitened(one, jacobian[:, axis], gaps[:, axis])
        for axis, one in enumerate((root, root, deep))
    ]
    return [*rows, _symmetry_rows(estimate, photo)]


def _symmetry_rows(estimate: Estimate, photo: int) -> Rows:
    names = estimate.model.names
    twins = [name.replace("Left", "Right") for name in names]
    differences = np.eye(len(names)) - np.equal.outer(twins, names)
    jacobian = np.zeros((len(names), estimate.unknowns))
    jacobian[:, estimate.expression_columns(photo)] = differences / LOPSIDED
    return Rows(jacobian, -differences @ estimate.expressions[photo] / LOPSIDED)


@lru_cache(maxsize=2)
def _noise_model(library: Library) -> tuple[Ints, Floats, Floats]:
    """The (n,) landmarks in use, their own errors in mm, and the (n, n) square mm they share."""
    places = library.landmarks.on(library.mean) / MM
    apart, sharp = cdist(places, places), np.r_[lm.EDGES, lm.MIDLINE]
    chosen = set(sharp.tolist())
    for index in lm.RIGHT:
        if apart[index, list(chosen)].min() > SPACING:
            chosen |= {index, lm.MIRROR[index]}
    used = np.array(sorted(chosen))
    apart = apart[np.ix_(used, used)]
    shared = sum(size**2 * np.exp(-((apart / reach) ** 2) / 2) for size, reach in SHARED_NOISE)
    return used, np.where(np.isin(used, sharp), EDGE_NOISE, SKIN_NOISE), np.asarray(shared)
