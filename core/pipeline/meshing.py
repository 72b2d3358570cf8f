"""From the fit's coefficients to a mesh with this person's own features and shape keys."""

from collections.abc import Sequence

from ..parts.eyes.seating import seat_eyes
from ..parts.teeth import seat_teeth
from ..shape.bulk import with_bulk
from ..shape.contours import match_contours
from ..shape.estimate import Estimate
from ..shape.lids import lids_in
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
    faces, parsed = [one.face for one in sightings], estimate.parsed_face(0)
    lids = [lids_in(estimate, photo, face) for photo, face in enumerate(faces)]
    matched = mixed if faces[0].guessed else match_contours(mixed, faces[0], parsed, lids[0])
    matched = with_bulk(matched, faces[0].points, parsed)
    return seat_teeth(seat_eyes(matched, mixed.vertices, faces, lids), parsed.teeth)
