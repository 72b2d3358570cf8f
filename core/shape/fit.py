"""The fit: cameras and expressions by Gauss-Newton, and the identity by mixing sample heads."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..geometry.alignment import align
from ..library.format import Library
from ..vision import landmarks as lm
from ..vision.sighting import Sighting
from .estimate import Estimate, model_of
from .evidence.depth_regressor import predict_traits
from .evidence.priors import USUAL_DISTANCE
from .evidence.weighing import BASELINE_TRUST, FULL_TRUST, Trust, weigh_evidence
from .methods import METHODS
from .pose import FREEDOMS, PIVOT, Pose
from .solver import System, best_step
from .statistics import ShapeStatistics

__all__ = ["BASELINE_TRUST", "FULL_TRUST", "Trust", "converge", "first_pose", "fit_shape"]

# Round by round, the mm within which the silhouette is sought. The first rounds have 0, which
# leaves the pixels out until the landmarks have put the head near its place.
ONE_PHOTO, SEVERAL_PHOTOS, LANDMARKS_ONLY = (0, 0, 8), (0, 0, 12, 10, 8, 6, 6), (0, 0, 0)
# The depth regressor is best from the front, so its predictions from several photos are weighted by
# this power of the cosine of the turn. The floor keeps the weights from all being zero.
FRONTAL_POWER, LEAST_COSINE = 8, 0.1


def fit_shape(
    library: Library,
    sightings: Sequence[Sighting],
    statistics: ShapeStatistics,
    method: str = "alle",
    trust: Trust = FULL_TRUST,
) -> Estimate:
    """The head by the method of that name in METHODS. The first sighting is the main one."""
    chosen = METHODS[method]
    estimate, system = converge(library, sightings, statistics, chosen.trust(trust))
    return chosen.solve(estimate, system, sightings, statistics)


def converge(
    library: Library, sightings: Sequence[Sighting], statistics: ShapeStatistics, trust: Trust
) -> tuple[Estimate, System]:
    """The estimate one step short of the best, and the evidence there."""
    model = model_of(library)
    poses = tuple(first_pose(library, sighting) for sighting in sightings)
    expressions = np.zeros((len(poses), len(model.names)))
    estimate = Estimate(model, np.zeros(len(library.basis)), expressions, poses)
    traits = _mean_traits(sightings, poses, statistics) if trust.appearance else None
    rounds = ONE_PHOTO if len(sightings) == 1 and not sightings[0].face.guessed else SEVERAL_PHOTOS
    *reaches, last = rounds if trust.silhouette or trust.stereo else LANDMARKS_ONLY
    early = replace(trust, stereo=trust.stereo * trust.early_stereo)
    for reach in reaches:
        system = weigh_evidence(estimate, sightings, statistics, early, reach, traits)
        estimate = estimate.moved(best_step(estimate, system))
    return estimate, weigh_evidence(estimate, sightings, statistics, trust, last, traits)


def first_pose(library: Library, sighting: Sighting) -> Pose:
    """The pose that lays the mean head's landmarks on the face's."""
    points, (height, width) = sighting.face.points[: lm.MESH_COUNT], sighting.photo.pixels.shape[:2]
    placed = align(library.landmarks.on(library.mean) - PIVOT, points)
    # A photo without EXIF may well be a crop, whose middle says nothing about the lens.
    focal = sighting.photo.focal
    centre = np.array([width, height]) / 2 if focal else placed.shift[:2]
    nearness = placed.scale / focal if focal else 1 / USUAL_DISTANCE
    pose = Pose(
        placed.rotation, placed.shift[:2] - centre, placed.scale, nearness, centre, (width, height)
    )
    return pose.moved(np.zeros(FREEDOMS))  # which brings the distance within its limits


def _mean_traits(
    sightings: Sequence[Sighting], poses: Sequence[Pose], statistics: ShapeStatistics
) -> Floats | None:
    """(traits,) over the photos whose landmarks were read; None where all were guessed."""
    read = [pair for pair in zip(sightings, poses, strict=True) if not pair[0].face.guessed]
    if not read:
        return None
    weights = [max(pose.towards[2], LEAST_COSINE) ** FRONTAL_POWER for _, pose in read]
    return np.average([predict_traits(one, statistics) for one, _ in read], 0, weights)
