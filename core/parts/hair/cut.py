"""The haircut in a few numbers, by which the hair goes on where no photo shows it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...arrays import Floats
from ...geometry.mesh import unit
from ...ramp import Ramp
from . import chart
from .body import Body
from .views import View

# Lengths are metres, and heights are above the ear canals.
HEIGHTS = np.arange(0.0, -0.3, -0.005)  # at which hanging hair is looked for, beside the head
PROBE_RADII = np.arange(0.05, 0.14, 0.006)
PROBE_ANGLES = np.radians([70, 90, 110])  # round from the nose
PRESENT = Ramp(0.003, 0.012)  # the width of hair that the probes at one height find
EARLOBE = -0.035  # hair that ends above this is short
SHOULDERS = -0.17, -0.115  # hair that seems to end between these may go on behind them
UNSEEN_LENGTH = 0.04  # by which hair goes on where its end is hidden
# The sine of the camera's angle towards one side. Hair on the far one soon goes behind the face.
FAR_SIDE = Ramp(-0.5, -0.25)
SIDE_VIEW_WEIGHT = 0.05  # beside a front view's 1. From the side, a ponytail looks like loose hair

# The share of the ear's place in the photo that is hair: with none beyond it, and amid a mane.
EAR_HIDDEN, EAR_HIDDEN_IN_MANE = Ramp(0.45, 0.9), Ramp(0.3, 0.5)
BEYOND_EAR = 0.016  # to the side, where a mane is looked for
# Beside one of hair: the vote of a pixel that is ear, and of other skin, which may be the cheek.
EAR_VOTE, SKIN_VOTE = 1.5, 0.3
GUESS = 0.05  # the weight of a guess at an ear, where all of its vertices have 1
OTHER_SIDE = 0.1  # the weight that one side's evidence has for the other
CROWN_HEIGHTS, CROWN_WIDTHS = np.arange(0.08, 0.18, 0.002), np.linspace(-0.025, 0.025, 7)
RIM, HIGH_BROW = 0.01, 0.028  # of those heights: the most hair, and the least skin, of a bald crown
LONGEST_GAP = 0.04  # in hanging hair; what comes after a longer one is somebody else's
# Hair is tied back if it leaves the ears bare, and at least one side bare just under the ear.
UNDER_EAR, BARE_UNDER_EAR = (-0.06, -0.02), 0.4
# A ponytail hangs lower than a wisp or a short cut's nape does. Most of the space beside the neck
# must be in a photo too, as a dark corner between the jaw and the border passes for hair.
TAIL_END = -0.08
NECK_HEIGHTS, NECK_WIDTHS = np.arange(-0.14, -0.04, 0.01), np.arange(0.06, 0.13, 0.01)
NECK_PICTURED = 0.8


@dataclass(frozen=True)
class Cut:
    """Pairs are for the right side and the left."""

    over_ears: tuple[float, float]  # the share of each ear that is hidden, from its top down
    ends: tuple[float, float]  # the height at which the hair ends; 0 where it does not hang
    bald_crown: bool
    tied: bool  # what hangs is a ponytail

    @property
    def hangs(self) -> bool:
        return min(self.ends) < EARLOBE and not self.tied


def cut_of(body: Body, views: Sequence[View]) -> Cut:
    beside = np.array([_beside(side, views) for side in (-1, 1)])
    present = _both_sides(beside[:, :2])
    hidden = beside[:, 2] + OTHER_SIDE * beside[::-1, 2] > 0.5
    ends = [_end(*side) for side in zip(present, hidden, strict=True)]
    votes = np.array([_ear_votes(ear, views) for ear in body.ear_points])
    # Ears that no photo shows are taken to be hidden if hair hangs past either.
    votes += GUESS * np.array([[present[:, UNDER_EAR[0] < HEIGHTS].mean(1).max()], [1]])
    on_ear, mane = _both_sides(votes).T
    over_ears = np.maximum(EAR_HIDDEN(on_ear), EAR_HIDDEN_IN_MANE(on_ear) * (mane > 0.6))

    under_ear = present[:, abs(HEIGHTS - np.mean(UNDER_EAR)) < np.ptp(UNDER_EAR) / 2].mean(1)
    tied = over_ears.max() < 0.5 and min(ends) < EARLOBE and under_ear.min() < BARE_UNDER_EAR
    if tied and not (min(ends) < TAIL_END and _shows_neck(-1 if ends[0] < ends[1] else 1, views)):
        ends, tied = [0.0, 0.0], False
    right, left = over_ears.tolist()
    return Cut((right, left), (ends[0], ends[1]), _bald_crown(views[0]), bool(tied))


def _shows_neck(side: int, views: Sequence[View]) -> bool:
    y, x = np.meshgrid(NECK_HEIGHTS, side * NECK_WIDTHS, indexing="ij")
    points = np.dstack([x, y, 0 * x])
    return any(one.shares(one.project(points)[0])[1].mean() > NECK_PICTURED for one in views)


def _both_sides(votes: Sequence[Floats] | Floats) -> Floats:
    """(2 sides, 2, n) the votes for, and all votes -> (2, n) shares. A hidden side copies."""
    own = np.array(votes)
    both = own + OTHER_SIDE * own[::-1]
    return np.asarray(both[:, 0] / (both[:, 1] + 1e-3))


def _ear_votes(ear: Floats, views: Sequence[View]) -> Floats:
    """(2, 2) the votes for hair and all votes, on the ear and beyond it."""
    votes, points = np.zeros((2, 2)), np.stack([ear, ear + np.sign(ear) * [BEYOND_EAR, 0, 0]])
    for view in views:
        places, shows = view.project(points)
        hair, known = view.shares(places)
        ears, flesh = (chart.read(one, places) for one in (view.ears, view.flesh))
        known += (EAR_VOTE - 1) * ears + (SKIN_VOTE - 1) * (flesh - ears)
        in_view = FAR_SIDE(np.sign(ear[:, 0]) * unit(view.camera.position)[0])
        votes += (np.array([hair, known]) * shows * in_view).sum(2) / max(len(ear), 1)
    return votes


def _beside(side: int, views: Sequence[View]) -> Floats:
    """(3, heights) the votes for hair, all votes, and whether hair there would be out of sight."""
    height, angle, radius = np.meshgrid(HEIGHTS, PROBE_ANGLES, PROBE_RADII, indexing="ij")
    probes = np.stack([side * radius * np.sin(angle), height, radius * np.cos(angle)], -1)
    votes, step = np.zeros((2, len(HEIGHTS))), PROBE_RADII[1] - PROBE_RADII[0]
    in_sight = np.zeros(len(HEIGHTS))
    for view in views:
        places, shows = view.project(probes + chart.AXIS_TOP * [0, 0, 1])
        hair, known = ((share * shows).sum(2).mean(1) * step for share in view.shares(places))
        weight = (max(view.frontal, 0) ** 4 + SIDE_VIEW_WEIGHT) * PRESENT(known / 2)
        in_view = FAR_SIDE(side * unit(view.camera.position)[0])
        votes += [weight * PRESENT(hair), weight * np.maximum(PRESENT(hair), in_view)]
        in_sight += weight
    return np.vstack([votes, in_sight < in_sight.max() / 2])


def _end(present: Floats, hidden: Floats) -> float:
    """The height down to which there is more hair than not. Beside the ear there need be none."""
    gains = np.where(UNDER_EAR[0] < HEIGHTS, present / 4, present - 0.5) * (1 - hidden)
    summed = np.r_[0, np.cumsum(gains - 0.05)]
    lost = np.maximum.accumulate(np.maximum.accumulate(summed) - summed)
    steps = int(np.argmax(summed[lost < LONGEST_GAP / (HEIGHTS[0] - HEIGHTS[1]) / 2]))
    end = float(np.r_[0, HEIGHTS][steps])
    cut_off = hidden[steps : steps + 3].any() and end < UNDER_EAR[0]
    if cut_off:
        return min(end - UNSEEN_LENGTH, SHOULDERS[0])
    return end - UNSEEN_LENGTH * (SHOULDERS[0] < end < SHOULDERS[1])


def _bald_crown(view: View) -> bool:
    """Whether skin rises to the top of the head's outline, with at most a rim of hair above it.

    It is judged in the photo alone, as the fitted skull may be higher or lower than the real one.
    """
    y, x = np.meshgrid(CROWN_HEIGHTS, CROWN_WIDTHS, indexing="ij")
    places, step = view.project(np.dstack([x, y, 0 * x]))[0], CROWN_HEIGHTS[1] - CROWN_HEIGHTS[0]
    hair, flesh, backdrop = (
        chart.read(one, places).mean(1).sum() * step
        for one in (view.hair, view.flesh, view.backdrop)
    )
    return bool(hair < RIM and flesh > HIGH_BROW and backdrop > RIM / 2)
