"""The fit: cameras and expressions by Gauss-Newton, and the identity by mixing sample heads."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..geometry.alignment import align
from ..library.format import Library
from ..ramp import Ramp
from ..vision import landmarks as lm
from ..vision.face_mesh import Face
from ..vision.sighting import Sighting
from .estimate import Estimate, model_of
from .evidence.depth_regressor import predict_traits
from .evidence.openings import lip_gap_in
from .evidence.priors import USUAL_DISTANCE
from .evidence.weighing import BASELINE_TRUST, FULL_TRUST, Trust, weigh_evidence
from .methods import METHODS
from .parsed_face import parse_face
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
# It learned from bare faces that were calm or smiling. So it loses up to this share of its trust
# as a larger share of the landmarks is covered, and again as the lips part by more metres.
UNFAMILIAR, COVERED, GAPING = 0.55, Ramp(0.1, 0.4), Ramp(0.016, 0.032)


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
    parsed = tuple(map(parse_face, sightings))
    estimate = Estimate(model, np.zeros(len(library.basis)), expressions, poses, parsed)
    familiar = [_familiarity(estimate, photo, one.face) for photo, one in enumerate(sightings)]
    traits = _mean_traits(estimate, sightings, familiar, statistics) if trust.appearance else None
    trust = replace(trust, appearance=trust.appearance * max(familiar))
    rounds = (
        ONE_PHOTO if len(sightings) == 1 and not sightings[0].face.is_turned else SEVERAL_PHOTOS
    )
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


def _familiarity(estimate: Estimate, photo: int, face: Face) -> float:
    """From 0 to 1, how like the face is to those that the depth regressor learned from."""
    if face.activations is None:
        return 0.0
    covered = COVERED(1 - estimate.parsed_face(photo).shown.mean())
    gaping = GAPING(lip_gap_in(estimate, photo, face))
    return float((1 - UNFAMILIAR * covered) * (1 - UNFAMILIAR * gaping))


def _mean_traits(
    estimate: Estimate,
    sightings: Sequence[Sighting],
    familiar: Sequence[float],
    statistics: ShapeStatistics,
) -> Floats | None:
    """(traits,) over the photos that the depth regressor can read; None if there are none."""
    read = [photo for photo, share in enumerate(familiar) if share]
    if not read:
        return None
    frontal = [max(estimate.poses[n].towards[2], LEAST_COSINE) ** FRONTAL_POWER for n in read]
    weights = np.take(familiar, read) ** 2 * frontal
    traits = [predict_traits(sightings[n], statistics, estimate.parsed[n].teeth) for n in read]
    return np.average(traits, 0, weights)
