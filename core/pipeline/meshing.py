"""From the fit's coefficients to a mesh with this person's own features and shape keys."""

from collections.abc import Sequence

from ..parts.eyes.seating import seat_eyes
from ..shape.contours import match_contours
from ..shape.estimate import Estimate
from ..shape.shape import Shape
from ..vision.sighting import Sighting


def mesh_estimate(estimate: Estimate, sightings: Sequence[Sighting]) -> Shape:
    library = estimate.model.library
    mixed = Shape(
        library,
        library.head(estimate.identity).astype(float),
        library.expressions,
        tuple(
            dict(zip(estimate.model.names, one.clip(0, 1).tolist(), strict=True))
            for one in estimate.expressions
        ),
        tuple(pose.camera for pose in estimate.poses),
    )
    points = [None if sighting.face.guessed else sighting.face.points for sighting in sightings]
    matched = mixed if points[0] is None else match_contours(mixed, points[0])
    return seat_eyes(matched, mixed.vertices, points)
