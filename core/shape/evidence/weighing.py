"""Weighing every kind of evidence, and joining it into one system."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...arrays import Floats
from ...vision.sighting import Sighting
from ..estimate import Estimate, Rows
from ..solver import System, system_of
from ..statistics import ShapeStatistics
from .depth_regressor import trait_rows
from .landmarks import landmark_rows
from .openings import lid_rows, mouth_rows
from .priors import guess_rows, lens_rows, size_rows
from .silhouette import silhouette_rows
from .stereo import pairs_to_match, stereo_rows
from .turned import turned_rows


@dataclass(frozen=True)
class Trust:
    """What each kind of evidence's rows are multiplied by; 0 leaves it out."""

    landmarks: float = 1.0
    outline: float = 1.0  # the landmarks on the jaw and the temples
    appearance: float = 0.0  # the depth regressor
    silhouette: float = 1.0
    stereo: float = 1.0
    # Stereo counts this many times as much before the last round. Bringing the photos into line
    # takes a stronger pull than the matches deserve in the final shape.
    early_stereo: float = 1.0


# Chosen by cross-validation on real people. The landmarks count for little because the depth
# regressor reads them too, and they should not count twice.
FULL_TRUST = Trust(
    landmarks=0.17, appearance=1.0, outline=0.6, silhouette=0.5, stereo=0.5, early_stereo=1.8
)
BASELINE_TRUST = Trust(silhouette=0, stereo=0)  # the landmarks alone
# With a second photo to place the features, a side view's outline should outweigh its landmarks.
# Chosen on 13 of London's people.
TURNED_AMONG_OTHERS = 0.35
GAPING_DOUBT = 3.0  # times as much more error in the outline, when the jaw is wide open


def weigh_evidence(
    estimate: Estimate,
    sightings: Sequence[Sighting],
    statistics: ShapeStatistics,
    trust: Trust,
    reach: float = 0.0,
    traits: Floats | None = None,
) -> System:
    """The cost of a step from `estimate`.

    `reach` is the mm within which the silhouette is sought; at 0, it and stereo are left out.
    `traits` are what the depth regressor predicts, if it is used.
    """
    rows = [size_rows(estimate)]

    def add(weight: float, more: list[Rows]) -> None:
        rows.extend(Rows(one.jacobian * weight, one.gap * weight) for one in more)

    if traits is not None:
        add(trust.appearance, [trait_rows(estimate, traits, statistics)])
    for photo, sighting in enumerate(sightings):
        face = sighting.face
        rows.append(lens_rows(estimate, photo, sighting.photo.focal))
        rows += [mouth_rows(estimate, photo, face), lid_rows(estimate, photo, face)]
        # No key drops a jaw just as this person does, so an open one says less of its own form.
        still = 1 / (1 + GAPING_DOUBT * estimate.gape(photo))
        if face.guessed:
            rows.append(guess_rows(estimate, photo, face))
        elif face.is_turned:
            weight = TURNED_AMONG_OTHERS if len(sightings) > 1 else 1
            add(weight, turned_rows(estimate, photo, face.points))
        else:
            inner, outline = landmark_rows(estimate, photo, face.points, statistics.bias)
            add(trust.landmarks, inner)
            add(trust.outline * still, [outline])
        if reach and trust.silhouette:
            add(trust.silhouette * still, silhouette_rows(estimate, photo, sighting, reach))
    if reach and trust.stereo:
        for one, other in pairs_to_match(estimate):
            pair = sightings[one], sightings[other]
            add(trust.stereo, stereo_rows(estimate, (one, other), pair))
    return system_of(estimate, rows)
