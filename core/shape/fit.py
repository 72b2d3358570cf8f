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
from . import landmark_evidence as LE
from .features import lip_gap
from .shading import shading_rows
from .silhouette import silhouette_rows
from .stereo import pairs_to_match, stereo_rows
from .pose import PIVOT, Pose
from .solver import System, best_step, system_of

# Without EXIF, the distance to the face is taken to be log-normal: selfies to studio portraits.
USUAL_DISTANCE, DISTANCE_SPREAD = 1.3, 0.7
FOCAL_SPREAD = (
    0.05  # with EXIF; focusing closely and rounding to whole millimetres change it a little
)
SIL = STEREO = True
SHADE = False
# Round by round, the mm within which the outline is sought; 0 leaves the pixels out.
ONE_PHOTO, SEVERAL_PHOTOS = (0, 0, 12, 8), (0, 0, 12, 10, 8, 6, 6)
LIPS_ALONE, JAW_OPENS = 0.012, 0.03  # metres between the lips without the jaw, and from it alone
SIZE_SPREAD = 0.005
GUESSED = np.array([lm.FOREHEAD, lm.NOSE_TIP, lm.CHIN, 33, 263, 61, 291, 234, 454])
GUESS_NOISE = 0.012  # metres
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


def size_rows(estimate: Estimate) -> Rows:
    """No photo tells a head's size. Left free, it shrinks, as that makes every deviation go further."""
    library = estimate.model.library
    arms = library.landmarks.on(library.mean)
    arms = arms - arms.mean(0)
    growth = np.tensordot(library.landmarks.on(library.basis), arms, 2) / (arms**2).sum() / SIZE_SPREAD
    return Rows(np.pad(growth, (0, estimate.unknowns - len(growth)))[None], -growth[None] @ estimate.identity)


def mouth_rows(estimate: Estimate, photo: int, sighting: Sighting) -> Rows:
    """The gap between the lips limits the keys that part them, which could pass for a long chin.

    The lips part on their own at first, as in a smile, and only a wider gap needs the jaw.
    """
    gap = max(lip_gap(sighting.face.points) / estimate.poses[photo].scale, 0)
    names = estimate.model.names
    is_jaw = np.array([name == "jawOpen" for name in names], bool)
    is_lip = np.array([name.startswith(("mouthLowerDown", "mouthUpperUp")) for name in names], bool)
    firmness = is_jaw / (0.005 + 1.5 * gap) + is_lip / (0.005 + 100 * gap)
    jaw = (0.1 * gap + 0.9 * max(gap - LIPS_ALONE, 0)) / JAW_OPENS
    jacobian = np.zeros((len(names), estimate.unknowns))
    jacobian[:, estimate.expression_columns(photo)] = np.diag(firmness)
    return Rows(jacobian, firmness * (is_jaw * jaw - estimate.expressions[photo]))


def guess_rows(estimate: Estimate, photo: int, sighting: Sighting) -> Rows:
    """A side view's guessed landmarks keep its pose from straying, and say nothing of the shape."""
    places = estimate.model.library.landmarks[GUESSED]
    seen, jacobian = estimate.linearise(photo, places)
    jacobian[..., : estimate.pose_columns(photo).start] = 0
    gaps, noise = sighting.face.points[GUESSED] - seen, GUESS_NOISE * estimate.poses[photo].scale
    gaps[:, 2] -= gaps[:, 2].mean()
    jacobian[:, 2] -= jacobian[:, 2].mean(0)
    return Rows(jacobian.reshape(-1, estimate.unknowns) / noise, gaps.ravel() / noise)


def evidence(estimate: Estimate, sightings: Sequence[Sighting], bias: Floats, reach: float) -> System:
    """With a `reach` in mm, the pixels are asked too."""
    rows = [size_rows(estimate)]
    for photo, sighting in enumerate(sightings):
        rows += [lens_rows(estimate, photo, sighting.photo.focal), mouth_rows(estimate, photo, sighting)]
        if sighting.face.guessed:
            rows.append(guess_rows(estimate, photo, sighting))
        else:
            rows += landmark_rows(estimate, photo, sighting.face.points, bias, LE.NOISE)
        if reach and SIL:
            rows += silhouette_rows(estimate, photo, sighting, reach)
        if reach and SHADE and len(sightings) == 1:
            rows += shading_rows(estimate, photo, sighting)
    if reach and STEREO:
        for one, other in pairs_to_match(estimate):
            rows += stereo_rows(estimate, (one, other), (sightings[one], sightings[other]))
    return system_of(estimate, rows)


def converge(library: Library, sightings: Sequence[Sighting], bias: Floats) -> tuple[Estimate, System]:
    """The estimate one step short of the best, and the evidence there."""
    model = model_of(library)
    poses = tuple(first_pose(library, sighting) for sighting in sightings)
    estimate = Estimate(model, np.zeros(len(library.basis)), np.zeros((len(poses), len(model.names))), poses)
    *reaches, last = ONE_PHOTO if len(sightings) == 1 else SEVERAL_PHOTOS
    for reach in reaches:
        estimate = estimate.moved(best_step(estimate, evidence(estimate, sightings, bias, reach)))
    return estimate, evidence(estimate, sightings, bias, last)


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
    estimate, system = converge(library, sightings, detector_bias())
    return estimate.moved(best_step(estimate, system, mix_samples(estimate, system)))
