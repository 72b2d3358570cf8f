"""The fit: cameras and expressions from the landmarks, and the identity by mixing sample heads."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats
from ..geometry.alignment import align
from ..library.format import Library
from ..manifold.neighbourhoods import Adaptive
from ..manifold.reconstruction import alle_weights, paper_weights, pca_weights
from ..vision import landmarks as lm
from ..vision.sighting import Sighting
from .estimate import Estimate, Rows, model_of
from .landmark_evidence import NOISE, Noise, detector_bias, landmark_rows
from .pose import PIVOT, Pose
from .solver import System, best_step, system_of

# Without EXIF, the distance to the face is taken to be log-normal: selfies to studio portraits.
USUAL_DISTANCE, DISTANCE_SPREAD = 1.3, 0.7
FOCAL_SPREAD = (
    0.05  # with EXIF; focusing closely and rounding to whole millimetres change it a little
)
ROUNDS = 4
PCA_VECTORS = 20  # the most that Zhang and Zhuang try


def first_pose(library: Library, sighting: Sighting) -> Pose:
    points, (height, width) = sighting.face.points[: lm.MESH_COUNT], sighting.photo.pixels.shape[:2]
    placed = align(library.landmarks.on(library.mean) - PIVOT, points)
    # A photo without EXIF may well be a crop, whose middle says nothing about the lens.
    focal = sighting.photo.focal
    centre = np.array([width, height]) / 2 if focal else placed.shift[:2]
    nearness = placed.scale / focal if focal else 1 / USUAL_DISTANCE
    pose = Pose(
        placed.rotation, placed.shift[:2] - centre, placed.scale, nearness, centre, (width, height)
    )
    return pose.moved(np.zeros(7))


def lens_rows(estimate: Estimate, photo: int, focal: float | None) -> Rows:
    pose, jacobian = estimate.poses[photo], np.zeros((1, estimate.unknowns))
    lens = jacobian[0, estimate.pose_columns(photo)][5:]
    if focal:
        lens[:] = 1, -1
        return Rows(jacobian / FOCAL_SPREAD, np.log([focal / pose.camera.focal]) / FOCAL_SPREAD)
    lens[1] = 1
    return Rows(
        jacobian / DISTANCE_SPREAD, -np.log([pose.nearness * USUAL_DISTANCE]) / DISTANCE_SPREAD
    )


def landmark_system(
    estimate: Estimate, sightings: Sequence[Sighting], bias: Floats, noise: Noise
) -> System:
    rows = []
    for number, sighting in enumerate(sightings):
        rows += landmark_rows(estimate, number, sighting.face.points, bias, noise)
        rows.append(lens_rows(estimate, number, sighting.photo.focal))
    return system_of(estimate, rows)


def fit_landmarks(
    library: Library, sightings: Sequence[Sighting], bias: Floats, noise: Noise = NOISE
) -> tuple[Estimate, System]:
    model = model_of(library)
    poses = tuple(first_pose(library, sighting) for sighting in sightings)
    estimate = Estimate(
        model, np.zeros(len(library.basis)), np.zeros((len(poses), len(model.names))), poses
    )
    for _ in range(ROUNDS - 1):
        estimate = estimate.moved(
            best_step(estimate, landmark_system(estimate, sightings, bias, noise))
        )
    return estimate, landmark_system(estimate, sightings, bias, noise)


def mix_samples(estimate: Estimate, system: System) -> Floats:
    """The identity by ALLE, from evidence with the poses and the expressions in use factored out."""
    samples, everything = estimate.model.library.samples, np.arange(estimate.unknowns)
    free = [everything[estimate.pose_columns(n)] for n in range(len(estimate.poses))]
    free += [
        everything[estimate.expression_columns(n)][values > 0]
        for n, values in enumerate(estimate.expressions)
    ]
    left = system.reduced(everything[: samples.shape[1]], np.concatenate(free))
    precision, axes = np.linalg.eigh(left.matrix)
    informative = precision > 0.01
    root, axes = np.sqrt(precision[informative]), axes[:, informative]
    point = estimate.identity @ axes * root + left.vector @ axes / root
    return alle_weights(point, samples @ axes * root) @ samples


def fit_shape(library: Library, sightings: Sequence[Sighting], method: str = "alle") -> Estimate:
    estimate, system = fit_landmarks(library, sightings, detector_bias())
    return estimate.moved(best_step(estimate, system, mix_samples(estimate, system)))
