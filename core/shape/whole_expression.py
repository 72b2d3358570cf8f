"""Completing an expression that the fit has found only in part.

Beside the depth regressor the landmarks count for little, and so they pull the expression only
about half of the way. Once it is clear that the mouth smiles or is open, they are asked again at
full weight.
"""

from collections.abc import Sequence

from ..ramp import Ramp
from ..vision.sighting import Sighting
from .estimate import Estimate
from .evidence.openings import lip_gap_in
from .evidence.weighing import BASELINE_TRUST, weigh_evidence
from .pose import NEARNESS
from .solver import best_step
from .statistics import ShapeStatistics

SMILING = Ramp(0.08, 0.18)  # the smile keys' values between which a smile becomes certain
PARTED = Ramp(0.004, 0.01)  # and the metres between the lips, for any other expression
HELD = 1e6  # the precision that keeps the camera's distance as it is


def with_whole_expression(
    estimate: Estimate, sightings: Sequence[Sighting], statistics: ShapeStatistics
) -> Estimate:
    """The same identity, with the expression and pose of a single photo fitted again."""
    if len(sightings) > 1 or sightings[0].face.guessed or sightings[0].face.is_turned:
        return estimate
    share = max(SMILING(estimate.smile(0)), PARTED(lip_gap_in(estimate, 0, sightings[0].face)))
    if not share:
        return estimate
    system = weigh_evidence(estimate, sightings, statistics, BASELINE_TRUST)
    nearness = estimate.pose_columns(0).start + NEARNESS
    system.matrix[nearness, nearness] += HELD
    return estimate.moved(share * best_step(estimate, system, estimate.identity))
