"""Real heads, measured from the five views of each person in the Face Research Lab London Set."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from face_from_photo.core.arrays import Floats
from face_from_photo.core.library.format import Library
from face_from_photo.core.pipeline.sightings import find_sightings
from face_from_photo.core.shape.estimate import Estimate
from face_from_photo.core.shape.evidence.landmarks import bias_terms, landmark_gaps, landmark_places
from face_from_photo.core.shape.fit import BASELINE_TRUST, Trust, converge
from face_from_photo.core.shape.solver import best_step
from face_from_photo.core.shape.statistics import ShapeStatistics
from face_from_photo.core.vision import landmarks as lm
from face_from_photo.core.vision.photo import read_photo
from face_from_photo.core.vision.sighting import Sighting

READABLE_VIEWS = ("front", "left_3quarter", "right_3quarter")  # by the mesh network
VIEWS = (*READABLE_VIEWS, "left_profile", "right_profile")
MEASURING = Trust()  # without the regressor, whose predictions must not come back as truth


@dataclass(frozen=True, eq=False)
class Measured:
    name: str
    identity: Floats  # (modes,)
    bias_terms: Floats  # (photos, 4) of the neutral photos whose landmarks can be read
    gaps: Floats  # (photos, 468, 3) mm from the head to those landmarks


def people_in(london: Path) -> list[Path]:
    return sorted(path.parent for path in london.glob("*/neutral_front.jpg"))


def sightings_of(
    person: Path, library: Library, views: tuple[str, ...], mood: str = "neutral"
) -> list[Sighting]:
    return find_sightings([read_photo(person / f"{mood}_{view}.jpg") for view in views], library)


def fitted(
    library: Library,
    sightings: list[Sighting],
    statistics: ShapeStatistics,
    trust: Trust = BASELINE_TRUST,
) -> Estimate:
    """The likeliest head under the library's Gaussian prior, with no mixing of samples."""
    estimate, system = converge(library, sightings, statistics, trust)
    return estimate.moved(best_step(estimate, system))


def measure(person: Path, library: Library, statistics: ShapeStatistics) -> Measured:
    sightings = sightings_of(person, library, VIEWS)
    estimate = fitted(library, sightings, statistics, MEASURING)
    read = [(n, one.face.points) for n, one in enumerate(sightings) if not one.face.is_turned]
    gaps = [
        landmark_gaps(estimate, n, points, landmark_places(estimate, n)[0]) for n, points in read
    ]
    terms = [bias_terms(estimate, n) for n, _ in read]
    return Measured(person.name, estimate.identity, np.array(terms), np.array(gaps))


def smiling_identity(person: Path, library: Library, statistics: ShapeStatistics) -> Floats:
    """It differs from the neutral one by what a real smile does and the library's keys do not."""
    sightings = sightings_of(person, library, VIEWS, "smiling")
    return fitted(library, sightings, statistics, MEASURING).identity


def with_bias(statistics: ShapeStatistics, people: list[Measured]) -> ShapeStatistics:
    """The detector's mean error, and how that changes with the turn, from both mirror images."""
    terms = np.vstack([one.bias_terms for one in people])
    gaps = np.vstack([one.gaps for one in people])
    # The photos are neutral, so the last term, the smile's, is left at zero.
    terms = np.vstack([terms, terms * [1, -1, 1, 1]])[:, :3]
    gaps = np.vstack([gaps, gaps[:, lm.MIRROR[: lm.MESH_COUNT]] * [-1, 1, 1]])
    bias = np.linalg.lstsq(terms, gaps.reshape(len(gaps), -1), rcond=None)[0].reshape(3, -1, 3)
    # From the front, the edges of lids and lips are what ties the mesh to the photo.
    bias[0, lm.EDGES, :2] = 0
    return replace(statistics, bias=np.concatenate([bias, np.zeros_like(bias[:1])]))
