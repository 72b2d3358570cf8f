"""The ways to find the identity as a mix of sample heads, with weights that sum to one."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..library.format import Library
from ..manifold.neighbourhoods import Adaptive
from ..manifold.reconstruction import alle_weights, paper_weights, pca_weights
from ..units import MM
from ..vision import landmarks as lm
from ..vision.face_mesh import Face
from ..vision.sighting import Sighting
from .estimate import Estimate
from .evidence.landmarks import landmark_places, unbiased_gaps
from .evidence.priors import size_rows
from .evidence.weighing import BASELINE_TRUST, Trust, weigh_evidence
from .pose import NEARNESS
from .solver import System, best_step
from .statistics import ShapeStatistics
from .whole_expression import with_whole_expression

# Directions of identity in which the evidence is less precise than this are left out of ALLE's
# features. The population's own precision is 1, so they say next to nothing.
LEAST_PRECISION = 0.01
FOLLOWING_ROUNDS = 2  # in which the cameras and expressions follow a baseline's head


class Method(ABC):
    """What the fit asks of a method, before and after its rounds of Gauss-Newton."""

    @abstractmethod
    def trust(self, asked: Trust) -> Trust:
        """The evidence that the rounds are to use."""

    @abstractmethod
    def solve(
        self,
        estimate: Estimate,
        system: System,
        sightings: Sequence[Sighting],
        statistics: ShapeStatistics,
    ) -> Estimate:
        """The final estimate, from the last round's and the evidence there."""


class Alle(Method):
    """Adaptive locally linear embedding over all the evidence."""

    def trust(self, asked: Trust) -> Trust:
        return asked

    def solve(
        self,
        estimate: Estimate,
        system: System,
        sightings: Sequence[Sighting],
        statistics: ShapeStatistics,
    ) -> Estimate:
        estimate = estimate.moved(best_step(estimate, system, alle_identity(estimate, system)))
        return with_whole_expression(estimate, sightings, statistics)


class Baseline(Method):
    """A method of Zhang and Zhuang's study, which sees only 52 landmarks of the main photo."""

    @abstractmethod
    def weights(self, point: Floats, features: Floats, library: Library) -> Floats:
        """(samples,) for the photo's (features,) point among the (samples, features)."""

    def trust(self, asked: Trust) -> Trust:
        return BASELINE_TRUST

    def solve(
        self,
        estimate: Estimate,
        system: System,
        sightings: Sequence[Sighting],
        statistics: ShapeStatistics,
    ) -> Estimate:
        library, face = estimate.model.library, sightings[0].face
        if face.guessed or face.is_turned:  # there are no frontal landmarks to go by
            return Alle().solve(estimate, system, sightings, statistics)
        point, features = _landmark_features(estimate, face, statistics)
        identity = self.weights(point, features, library) @ library.samples
        for _ in range(FOLLOWING_ROUNDS):
            estimate = estimate.moved(best_step(estimate, system, identity))
            system = weigh_evidence(estimate, sightings, statistics, BASELINE_TRUST)
        return estimate


class Paper(Baseline):
    """Their three steps, through the library's offline embedding."""

    def weights(self, point: Floats, features: Floats, library: Library) -> Floats:
        rule = Adaptive(dimensions=library.embedding.shape[1])
        return paper_weights(point, features, library.embedding, rule)


@dataclass(frozen=True)
class Pca(Baseline):
    """The principal components that they compare their method with."""

    vectors: int = 20  # the most that they try

    def weights(self, point: Floats, features: Floats, library: Library) -> Floats:
        spread = np.linalg.norm(library.basis.reshape(len(library.basis), -1), axis=1)
        return pca_weights(point, features, library.samples * spread, self.vectors)


# options.METHODS has the same names, for those who may not import all this.
METHODS: Mapping[str, Method] = {"alle": Alle(), "paper": Paper(), "pca": Pca()}


def alle_identity(estimate: Estimate, system: System) -> Floats:
    """(modes,) by ALLE, from the evidence with the poses and expressions in use factored out."""
    samples, everything = estimate.model.library.samples, np.arange(estimate.unknowns)
    free = [everything[estimate.pose_columns(n)] for n in range(len(estimate.poses))]
    free += [
        everything[estimate.expression_columns(n)][values > 0]
        for n, values in enumerate(estimate.expressions)
    ]
    on_identity = system.reduced(everything[: samples.shape[1]], np.concatenate(free))
    # Along these axes, scaled by the root of their precision, the evidence is a point whose noise
    # is 1 in every direction.
    precision, axes = np.linalg.eigh(on_identity.matrix)
    informative = precision > LEAST_PRECISION
    root, axes = np.sqrt(precision[informative]), axes[:, informative]
    point = estimate.identity @ axes * root + on_identity.vector @ axes / root
    return alle_weights(point, samples @ axes * root) @ samples


def _landmark_features(
    estimate: Estimate, face: Face, statistics: ShapeStatistics
) -> tuple[Floats, Floats]:
    """The photo's (105,) and the samples' (samples, 105): x and y of 52 points, and the size."""
    samples, pose, modes = estimate.model.library.samples, estimate.poses[0], len(estimate.identity)
    places = landmark_places(estimate, 0)[0]
    gaps = unbiased_gaps(estimate, 0, face.points, places, statistics.bias)[lm.PAPER, :2].ravel()
    jacobian = pose.upright @ estimate.linearise(0, places[lm.PAPER])[1] / (pose.scale * MM)
    jacobian = jacobian[:, :2].reshape(-1, estimate.unknowns)
    # Leaving out what the pose can explain brings the photo and all samples into one frame.
    moves = np.linalg.qr(jacobian[:, estimate.pose_columns(0)][:, :NEARNESS])[0]
    aligned = np.eye(len(gaps)) - moves @ moves.T
    features = samples @ (aligned @ jacobian[:, :modes]).T
    point = aligned @ (jacobian[:, :modes] @ estimate.identity + gaps)
    # That leaves the size open, which the photo cannot tell either: the head keeps the usual one.
    sizes = samples @ size_rows(estimate).jacobian[0, :modes]
    return np.r_[point, 0], np.column_stack([features, sizes])
