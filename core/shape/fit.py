"""The fit: cameras and expressions by Gauss-Newton, and the identity by mixing sample heads."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats
from ..geometry.alignment import align, smoothstep
from ..library.format import Library
from ..vision import landmarks as lm
from ..vision.sighting import Sighting
from .estimate import Estimate, Rows, model_of
from .evidence.depth_regressor import predict_traits, trait_rows
from .evidence.landmarks import bias_terms, landmark_rows
from .evidence.priors import USUAL_DISTANCE, guess_rows, lens_rows, mouth_rows, size_rows
from .evidence.silhouette import silhouette_rows
from .evidence.stereo import pairs_to_match, stereo_rows
from .mixing import mix_by_alle, mix_by_baseline
from .pose import FREEDOMS, PIVOT, Pose
from .solver import System, best_step, system_of
from .statistics import ShapeStatistics

# Round by round, the mm within which the outline is sought; 0 leaves the pixels out.
ONE_PHOTO, SEVERAL_PHOTOS, LANDMARKS_ONLY = (0, 0, 8), (0, 0, 12, 10, 8, 6, 6), (0, 0, 0)
SMILING = (0.08, 0.18)  # the smile keys' values between which a smile becomes certain


@dataclass(frozen=True)
class Trust:
    """How much each kind of evidence counts; 0 leaves it out."""

    landmarks: float = 1.0
    outline: float = 1.0  # the landmarks on the jaw and the temples
    appearance: float = 0.0
    silhouette: float = 1.0
    stereo: float = 1.0
    # Times as much stereo before the last round: lining photos up takes more than it is worth.
    lining_up: float = 1.0


# The looks already hold most of what the landmarks say, which should not count twice.
FULL_TRUST = Trust(
    landmarks=0.17, appearance=1.0, outline=0.6, silhouette=0.5, stereo=0.5, lining_up=1.8
)
BASELINE_TRUST = Trust(silhouette=0, stereo=0)


def fit_shape(
    library: Library,
    sightings: Sequence[Sighting],
    statistics: ShapeStatistics,
    method: str = "alle",
    trust: Trust = FULL_TRUST,
) -> Estimate:
    """The first sighting is the main one."""
    estimate, system = converge(
        library, sightings, statistics, trust if method == "alle" else BASELINE_TRUST
    )
    if method == "alle" or sightings[0].face.guessed:  # the baselines need landmarks
        estimate = estimate.moved(best_step(estimate, system, mix_by_alle(estimate, system)))
        return _with_whole_smile(estimate, sightings, statistics)
    identity = mix_by_baseline(estimate, sightings[0].face, statistics, method)
    for _ in range(2):  # the cameras and expressions follow the new head
        estimate = estimate.moved(best_step(estimate, system, identity))
        system = _evidence(estimate, sightings, statistics, BASELINE_TRUST, 0, None)
    return estimate


def _with_whole_smile(
    estimate: Estimate, sightings: Sequence[Sighting], statistics: ShapeStatistics
) -> Estimate:
    """Landmarks that count for little find half of a smile. Once there is one, they count fully."""
    if len(sightings) > 1 or sightings[0].face.guessed:
        return estimate
    share = smoothstep(*SMILING, bias_terms(estimate, 0)[3])
    if not share:
        return estimate
    system = _evidence(estimate, sightings, statistics, BASELINE_TRUST, 0, None)
    nearness = estimate.pose_columns(0).stop - 1
    system.matrix[nearness, nearness] += 1e6  # the perspective stays
    return estimate.moved(share * best_step(estimate, system, estimate.identity))


def converge(
    library: Library, sightings: Sequence[Sighting], statistics: ShapeStatistics, trust: Trust
) -> tuple[Estimate, System]:
    """The estimate one step short of the best, and the evidence there."""
    model = model_of(library)
    poses = tuple(first_pose(library, sighting) for sighting in sightings)
    expressions = np.zeros((len(poses), len(model.names)))
    estimate = Estimate(model, np.zeros(len(library.basis)), expressions, poses)
    traits = None
    read = [pair for pair in zip(sightings, poses, strict=True) if not pair[0].face.guessed]
    if trust.appearance and read:
        # Looks tell most from the front.
        weights = [max(pose.towards[2], 0.1) ** 8 for _, pose in read]
        traits = np.average([predict_traits(one, statistics) for one, _ in read], 0, weights)
    rounds = ONE_PHOTO if len(sightings) == len(read) == 1 else SEVERAL_PHOTOS
    *reaches, last = rounds if trust.silhouette or trust.stereo else LANDMARKS_ONLY
    early = replace(trust, stereo=trust.stereo * trust.lining_up)
    for reach in reaches:
        system = _evidence(estimate, sightings, statistics, early, reach, traits)
        estimate = estimate.moved(best_step(estimate, system))
    return estimate, _evidence(estimate, sightings, statistics, trust, last, traits)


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
    return pose.moved(np.zeros(FREEDOMS))


def _evidence(
    estimate: Estimate,
    sightings: Sequence[Sighting],
    statistics: ShapeStatistics,
    trust: Trust,
    reach: float,
    traits: Floats | None,
) -> System:
    rows = [size_rows(estimate)]

    def add(weight: float, more: list[Rows]) -> None:
        rows.extend(Rows(one.jacobian * weight, one.gap * weight) for one in more)

    if traits is not None:
        add(trust.appearance, [trait_rows(estimate, traits, statistics)])
    for photo, sighting in enumerate(sightings):
        face = sighting.face
        rows += [
            lens_rows(estimate, photo, sighting.photo.focal),
            mouth_rows(estimate, photo, face),
        ]
        if face.guessed:
            rows.append(guess_rows(estimate, photo, face))
        else:
            inner, outline = landmark_rows(estimate, photo, face.points, statistics.bias)
            add(trust.landmarks, inner)
            add(trust.outline, [outline])
        if reach and trust.silhouette:
            add(trust.silhouette, silhouette_rows(estimate, photo, sighting, reach))
    if reach and trust.stereo:
        for one, other in pairs_to_match(estimate):
            add(
                trust.stereo,
                stereo_rows(estimate, (one, other), (sightings[one], sightings[other])),
            )
    return system_of(estimate, rows)
