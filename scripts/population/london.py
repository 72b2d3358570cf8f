"""Real heads, measured from the five views of each person in the Face Research Lab London Set."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from face_from_photo.core.arrays import Floats
from face_from_photo.core.library.format import Library
from face_from_photo.core.reconstruct import sight
from face_from_photo.core.shape.estimate import Estimate
from face_from_photo.core.shape.features import EDGES
from face_from_photo.core.shape.fit import BASELINE_TRUST, Trust, converge
from face_from_photo.core.shape.landmark_evidence import (
    circumstances,
    landmark_gaps,
    surface_points,
)
from face_from_photo.core.shape.learned import Learned
from face_from_photo.core.shape.solver import best_step
from face_from_photo.core.vision import landmarks as lm
from face_from_photo.core.vision.photo import read_photo
from face_from_photo.core.vision.sighting import Sighting

VIEWS = ("front", "left_3quarter", "right_3quarter", "left_profile", "right_profile")
MEASURING = Trust()  # only geometry, so that nothing learned comes back as truth


@dataclass(frozen=True, eq=False)
class Measured:
    name: str
    identity: Floats
    circumstances: Floats  # (photos, 4) of the neutral photos whose landmarks can be read
    gaps: Floats  # (photos, 468, 3) mm from the head to those landmarks


def people_in(london: Path) -> list[Path]:
    return sorted(path.parent for path in london.glob("*/neutral_front.jpg"))


def sightings_of(
    person: Path, library: Library, views: tuple[str, ...], mood: str = "neutral"
) -> list[Sighting]:
    return sight([read_photo(person / f"{mood}_{view}.jpg") for view in views], library)


def fitted(
    library: Library, sightings: list[Sighting], learned: Learned, trust: Trust = BASELINE_TRUST
) -> Estimate:
    estimate, system = converge(library, sightings, learned, trust)
    return estimate.moved(best_step(estimate, system))


def measure(person: Path, library: Library, learned: Learned) -> Measured:
    sightings = sightings_of(person, library, VIEWS)
    estimate = fitted(library, sightings, learned, MEASURING)
    read = [(n, one.face.points) for n, one in enumerate(sightings) if not one.face.guessed]
    gaps = [
        landmark_gaps(estimate, n, points, surface_points(estimate, n)[0]) for n, points in read
    ]
    states = [circumstances(estimate, n) for n, _ in read]
    return Measured(person.name, estimate.identity, np.array(states), np.array(gaps))


def smiling_identity(person: Path, library: Library, learned: Learned) -> Floats:
    """It differs from the neutral one by what a real smile does and the library's keys do not."""
    sightings = sightings_of(person, library, VIEWS, "smiling")
    return fitted(library, sightings, learned, MEASURING).identity


def with_bias(learned: Learned, people: list[Measured]) -> Learned:
    """The detector's mean error, and how that changes with the turn, from both mirror images."""
    states, gaps = (
        np.vstack([one.circumstances for one in people]),
        np.vstack([one.gaps for one in people]),
    )
    states = np.vstack([states, states * [1, -1, 1, 1]])[:, :3]
    gaps = np.vstack([gaps, gaps[:, lm.MIRROR[: lm.MESH_COUNT]] * [-1, 1, 1]])
    bias = np.linalg.lstsq(states, gaps.reshape(len(gaps), -1), rcond=None)[0].reshape(3, -1, 3)
    # From the front, the edges of lids and lips are what ties the mesh to the photo.
    bias[0, EDGES, :2] = 0
    return replace(learned, bias=np.concatenate([bias, np.zeros_like(bias[:1])]))
