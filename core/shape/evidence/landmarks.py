"""What the detector's landmarks say, and how far they can be believed.

Their errors are not independent: a whole patch of the face slips together. So the noise is a
Gaussian process over the face, and what the detector gets wrong on everybody is taken off first.
"""

from functools import lru_cache

import numpy as np
from scipy.spatial.distance import cdist

from ...arrays import Floats, Ints
from ...geometry.alignment import smoothstep
from ...geometry.mesh import SurfacePoints, unit
from ...library.format import Library
from ...vision import landmarks as lm
from ..estimate import Estimate, Rows, whitened

MM = 1e-3
ON_EDGES = np.r_[lm.EYES, lm.INNER_LIPS, lm.OUTER_LIPS, 98, 327, 64, 294, 48, 278, lm.UNDER_NOSE]


# Standard errors in mm, on a face of average size seen from the front.
EDGE_NOISE, SKIN_NOISE = 0.7, 1.5  # on the edge of a lid, lip or nostril, and on plain skin
OUTLINE_NOISE = 1.2  # across the jaw's outline
HIDDEN_NOISE = 4.0  # more, where the skin faces away
SHARED_NOISE = ((0.4, 10.0), (0.5, 35.0))  # (this much, shared within this many mm)
DEPTH_DOUBT = 6.0  # times as much in depth
TURNED_DOUBT, SMILING_DOUBT = 1.0, 0.6  # times as much more at 45 degrees, and in a full smile
SPACING = 4.0  # mm: landmarks closer together than this say nothing new


def bias_terms(estimate: Estimate, photo: int) -> Floats:
    """What the detector's bias depends on: 1, the turn, its square, and the smile."""
    turn = float(np.clip(estimate.poses[photo].towards[0], -0.75, 0.75))
    values = zip(estimate.model.names, estimate.expressions[photo], strict=True)
    return np.array(
        [1, turn, turn**2, sum(v for name, v in values if name.startswith("mouthSmile")) / 2]
    )


def surface_points(estimate: Estimate, photo: int) -> tuple[SurfacePoints, Floats]:
    """The landmarks' places, the outline's slid to the silhouette, and the (36, 2) ways out."""
    library, camera = estimate.model.library, estimate.poses[photo].camera
    tracks = camera.project(library.tracks.on(estimate.vertices[photo]))[:, :2].reshape(
        len(lm.OUTLINE), -1, 2
    )
    vertices, weights = library.landmarks.vertices.copy(), library.landmarks.weights.copy()
    ends = tracks[:, 0]
    for _ in range(2):
        out = unit(np.roll(ends, -1, axis=0) - np.roll(ends, 1, axis=0))[:, ::-1] * [-1, 1]
        step = np.einsum("tsd,td->ts", tracks, out).argmax(1)
        ends = tracks[np.arange(len(step)), step]
    slid = library.tracks[np.arange(len(step)) * tracks.shape[1] + step]
    vertices[lm.OUTLINE], weights[lm.OUTLINE] = slid.vertices, slid.weights
    return SurfacePoints(vertices, weights), out


def landmark_gaps(estimate: Estimate, photo: int, points: Floats, places: SurfacePoints) -> Floats:
    """(468, 3) from the head to the detected points, in mm, upright; depth counts from its mean."""
    pose = estimate.poses[photo]
    gaps = points[: lm.MESH_COUNT] - pose.linearise(places.on(estimate.vertices[photo]))[0]
    gaps[:, 2] -= gaps[:, 2].mean()
    return gaps @ pose.upright.T / (pose.scale * MM)


def landmark_rows(
    estimate: Estimate, photo: int, points: Floats, bias: Floats
) -> tuple[list[Rows], Rows]:
    """Those inside the face, and on its outline. `bias` is (4, 468, 3) mm, by `bias_terms`."""
    pose, library = estimate.poses[photo], estimate.model.library
    places, out = surface_points(estimate, photo)
    state = bias_terms(estimate, photo)
    gaps = landmark_gaps(estimate, photo, points, places) - np.tensordot(state, bias, 1)
    inner, shared, own = _noise_model(library)
    used = np.r_[inner, lm.OUTLINE]
    jacobian = (pose.upright / (pose.scale * MM)).astype(np.float32) @ estimate.linearise(
        photo, places[used]
    )[1]
    facing = unit(places[used].on(estimate.normals[photo])) @ pose.towards
    # The front view places every landmark; a turn hides those that it takes round the back.
    was_facing = places[used].on(estimate.normals[photo])[:, 2]
    hidden = smoothstep(0.2, -0.2, facing) * smoothstep(0.1, 0.4, was_facing - facing)
    doubt = 1 + TURNED_DOUBT * 2 * state[2] + SMILING_DOUBT * state[3]

    count = len(inner)
    root = np.linalg.cholesky(
        shared[:count, :count] + np.diag(own**2 + (HIDDEN_NOISE * hidden[:count]) ** 2)
    )
    # Depth has no origin, which one more large, fully shared error expresses.
    deep = np.linalg.cholesky(root @ root.T + 100.0) * DEPTH_DOUBT
    rows = [
        whitened(axis_root * doubt, jacobian[:count, axis], gaps[inner, axis])
        for axis, axis_root in enumerate((root, root, deep))
    ]
    # On the outline only the way across it is seen, and only well where it is a silhouette.
    out = out @ pose.upright[:2, :2].T
    unsure = (
        OUTLINE_NOISE
        * (1 + 2 * smoothstep(0.3, 0.8, facing[count:]))
        * np.where(np.isin(lm.OUTLINE, lm.JAW), 1, 2)
    )
    root = np.linalg.cholesky(shared[count:, count:] + np.diag(unsure**2)) * doubt
    across = np.einsum("nd,ndu->nu", out, jacobian[count:, :2])
    return rows, whitened(root, across, (out * gaps[lm.OUTLINE, :2]).sum(1))


@lru_cache(maxsize=2)
def _noise_model(library: Library) -> tuple[Ints, Floats, Floats]:
    """The inner landmarks in use; their and the outline's shared covariance; their own errors."""
    places = library.landmarks.on(library.mean) / MM
    apart = cdist(places, places)
    chosen = set(ON_EDGES.tolist())
    for index in np.setdiff1d(np.r_[lm.MIDLINE, lm.RIGHT], lm.OUTLINE):
        if apart[index, list(chosen)].min() > SPACING:
            chosen |= {index, lm.MIRROR[index]}
    inner = np.array(sorted(chosen))
    apart = apart[np.ix_(*[np.r_[inner, lm.OUTLINE]] * 2)]
    shared = np.sum(
        [size**2 * np.exp(-((apart / reach) ** 2) / 2) for size, reach in SHARED_NOISE], 0
    )
    return inner, shared, np.where(np.isin(inner, ON_EDGES), EDGE_NOISE, SKIN_NOISE)
