"""What the detector's landmarks say, and how far they can be believed.

Their errors are not independent: a whole patch of the face slips together. So the noise is a
Gaussian process over the face, and what the detector gets wrong on everybody is taken off first.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.spatial.distance import cdist

from ...arrays import Floats, Ints
from ...geometry.mesh import SurfacePoints, unit
from ...library.format import Library
from ...ramp import Ramp
from ...units import MM
from ...vision import landmarks as lm
from ..estimate import Estimate, Rows, whitened

# Standard errors in mm, on a face of average size seen from the front.
EDGE_NOISE, SKIN_NOISE = 0.7, 1.5  # on the edge of a lid, lip or nostril, and on plain skin
OUTLINE_NOISE = 1.2  # across the jaw's outline
HIDDEN_NOISE = 4.0  # more, where the skin faces away
COVERED_NOISE = 6.0  # more, behind a hand, hair or dark lenses
SHARED_NOISE = ((0.4, 10.0), (0.5, 35.0))  # (this much, shared within this many mm)
DEPTH_ORIGIN_NOISE = 10.0  # shared by all depths, which have no origin
# What those errors are multiplied by.
DEPTH_DOUBT = 6.0  # in depth, which the network can only guess
TEMPLE_DOUBT = 2.0  # on the outline above the jaw, where hair often lies
TURNED_DOUBT, SMILING_DOUBT = 1.0, 0.6  # times as much more at 45 degrees, and in a full smile
NO_EDGE_DOUBT = 2.0  # times as much more where the outline faces the camera, and so shows no edge

# Ranges over the cosine between the skin's normal and the way to the camera.
FACING_CAMERA = Ramp(0.3, 0.8)  # from a silhouette to plain skin
FACING_AWAY = Ramp(0.2, -0.2)  # from seen to hidden
TURNED_AWAY = Ramp(0.1, 0.4)  # how much of that cosine the turn must have taken, to hide a landmark

SPACING = 4.0  # mm: landmarks closer together than this say nothing new
WIDEST_TURN = 0.75  # its sine; the bias was measured on three-quarter views, and no further
SLIDES = 2  # the way out of the outline depends on where it has slid to, so both are found twice


@dataclass(frozen=True, eq=False)
class _NoiseModel:
    inner: Ints  # (n,) the landmarks in use, but for the outline's
    own: Floats  # (n,) mm, the error that each has by itself
    shared: Floats  # (n + 36, n + 36) square mm, over those and then the outline's


def bias_terms(estimate: Estimate, photo: int) -> Floats:
    """(4,) what the detector's bias depends on: 1, the turn's sine, its square, and the smile."""
    turn = _turn(estimate, photo)
    return np.array([1, turn, turn**2, estimate.smile(photo)])


def landmark_places(estimate: Estimate, photo: int) -> tuple[SurfacePoints, Floats]:
    """Where on the head a photo's 468 landmarks lie, and the (36, 2) ways out of its outline.

    The detector puts the outline where the face ends in the photo, so each of those landmarks
    slides along its track on the head to the place that is furthest out.
    """
    library, camera = estimate.model.library, estimate.poses[photo].camera
    tracks = camera.project(library.tracks.on(estimate.vertices[photo]))[:, :2]
    tracks = tracks.reshape(len(lm.OUTLINE), -1, 2)
    ends = tracks[:, 0]
    for _ in range(SLIDES):
        out = unit(np.roll(ends, -1, axis=0) - np.roll(ends, 1, axis=0))[:, ::-1] * [-1, 1]
        step = np.einsum("tsd,td->ts", tracks, out).argmax(1)
        ends = tracks[np.arange(len(step)), step]
    slid = library.tracks[np.arange(len(step)) * tracks.shape[1] + step]
    vertices, weights = library.landmarks.vertices.copy(), library.landmarks.weights.copy()
    vertices[lm.OUTLINE], weights[lm.OUTLINE] = slid.vertices, slid.weights
    return SurfacePoints(vertices, weights), out


def landmark_gaps(estimate: Estimate, photo: int, points: Floats, places: SurfacePoints) -> Floats:
    """(468, 3) from the head to the detected points, in mm, upright; depth counts from its mean."""
    pose = estimate.poses[photo]
    gaps = points[: lm.MESH_COUNT] - pose.linearise(places.on(estimate.vertices[photo]))[0]
    gaps[:, 2] -= gaps[:, 2].mean()
    return gaps @ pose.upright.T / (pose.scale * MM)


def unbiased_gaps(
    estimate: Estimate, photo: int, points: Floats, places: SurfacePoints, bias: Floats
) -> Floats:
    """As `landmark_gaps`, less the detector's bias: (4, 468, 3) mm for each of the `bias_terms`."""
    usual = np.tensordot(bias_terms(estimate, photo), bias, 1)
    return landmark_gaps(estimate, photo, points, places) - usual


def landmark_rows(
    estimate: Estimate, photo: int, points: Floats, bias: Floats
) -> tuple[list[Rows], Rows]:
    """The rows of x, y and depth inside the face, and those of its outline."""
    pose, noise = estimate.poses[photo], _noise_model(estimate.model.library)
    places, out = landmark_places(estimate, photo)
    gaps = unbiased_gaps(estimate, photo, points, places, bias)
    used, count = places[np.r_[noise.inner, lm.OUTLINE]], len(noise.inner)
    to_upright_mm = (pose.upright / (pose.scale * MM)).astype(np.float32)
    jacobian = to_upright_mm @ estimate.linearise(photo, used)[1]
    normals = used.on(estimate.normals[photo])
    facing = unit(normals) @ pose.towards
    # At 45 degrees the square of the sine is a half.
    doubt = 1 + TURNED_DOUBT * 2 * _turn(estimate, photo) ** 2
    doubt += SMILING_DOUBT * estimate.smile(photo)

    # The front view places every landmark; a turn hides those that it takes round the back.
    hidden = FACING_AWAY(facing) * TURNED_AWAY(normals[:, 2] - facing)
    covered = COVERED_NOISE * (1 - estimate.parsed_face(photo).shown)
    own = noise.own**2 + (HIDDEN_NOISE * hidden[:count]) ** 2 + covered[noise.inner] ** 2
    flat = np.linalg.cholesky(noise.shared[:count, :count] + np.diag(own))
    deep = np.linalg.cholesky(flat @ flat.T + DEPTH_ORIGIN_NOISE**2) * DEPTH_DOUBT
    inner = [
        whitened(root * doubt, jacobian[:count, axis], gaps[noise.inner, axis])
        for axis, root in enumerate((flat, flat, deep))
    ]

    # A landmark on the outline could be anywhere along it, so only the way across it counts.
    out = out @ pose.upright[:2, :2].T
    own = OUTLINE_NOISE * (1 + NO_EDGE_DOUBT * FACING_CAMERA(facing[count:]))
    own *= np.where(np.isin(lm.OUTLINE, lm.JAW), 1, TEMPLE_DOUBT)
    own = np.hypot(own, covered[lm.OUTLINE])
    root = np.linalg.cholesky(noise.shared[count:, count:] + np.diag(own**2)) * doubt
    across = np.einsum("nd,ndu->nu", out, jacobian[count:, :2])
    return inner, whitened(root, across, (out * gaps[lm.OUTLINE, :2]).sum(1))


def _turn(estimate: Estimate, photo: int) -> float:
    return float(np.clip(estimate.poses[photo].towards[0], -WIDEST_TURN, WIDEST_TURN))


@lru_cache(maxsize=2)
def _noise_model(library: Library) -> _NoiseModel:
    """It uses all landmarks on edges, and of the others a symmetric set that is SPACING apart."""
    places = library.landmarks.on(library.mean) / MM
    apart = cdist(places, places)
    chosen = set(lm.EDGES.tolist())
    for index in np.setdiff1d(np.r_[lm.MIDLINE, lm.RIGHT], lm.OUTLINE):
        if apart[index, list(chosen)].min() > SPACING:
            chosen |= {index, lm.MIRROR[index]}
    inner = np.array(sorted(chosen))
    used = np.r_[inner, lm.OUTLINE]
    apart = apart[np.ix_(used, used)]
    shared = np.sum(
        [size**2 * np.exp(-((apart / reach) ** 2) / 2) for size, reach in SHARED_NOISE], 0
    )
    return _NoiseModel(inner, np.where(np.isin(inner, lm.EDGES), EDGE_NOISE, SKIN_NOISE), shared)
