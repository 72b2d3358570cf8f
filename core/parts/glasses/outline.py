"""The outer edge of the rims: one outline for both, and the seat that puts it onto the photo's."""

from dataclasses import astuple, dataclass

import numpy as np

from ...arrays import Floats
from ...geometry.mesh import unit
from ...vision.labels import Label
from .seat import Seat, usual_seat
from .styles import DIRECTIONS, MODES, POINTS, convex, normals_of, outline_prior
from .view import SIDES, View

REACH = np.arange(6.0, 46.0)  # from the middle of a lens, where the parser's edge is sought
PARSER_NOISE, PARSER_PASSES, REWEIGHTINGS = 3.0, 2, 3
PARSER_FRINGE = 0.75  # by which the parser's edge lies outside a bar's
# Standard deviations of the seat from the usual one, in the order of its fields.
SEAT_SPREADS = np.array([3.0, 0.0009, 1.0, 0.02])
# The bridge and the temple join the rim at these points, so the parser's edge says little there.
JOINED, JOINED_WEIGHT = (DIRECTIONS[:, 1] > -0.3) & (abs(DIRECTIONS[:, 0]) > 0.72), 0.15
SLIVER = np.array([-8.0, -4, 0, 4, 8])
STEEPEST = 6.0  # the tangent of the turn, beyond which the front is taken to be seen no flatter


@dataclass(frozen=True, eq=False)
class Rims:
    seat: Seat
    outline: Floats  # (POINTS, 2) places on the seat, round the left lens

    def across(self, offsets: Floats) -> Floats:
        """(POINTS, offsets, 3) points that far outside the outline."""
        steps = normals_of(self.outline)[:, None] * offsets[..., None]
        return self.seat.surface(self.outline[:, None] + steps)

    def within(self, shares: Floats) -> Floats:
        """(POINTS, shares, 3) points that far from the middle of the lens to the outline."""
        middle = self.outline.mean(0)
        return self.seat.surface(middle + (self.outline - middle)[:, None] * shares[:, None])


@dataclass(frozen=True, eq=False)
class Belief:
    """A Gaussian over the weights of the outline's modes and of the seat's fields."""

    weights: Floats
    precision: Floats


def rims_of(weights: Floats, view: View) -> Rims:
    mean, modes = outline_prior()
    ahead, wrap, aside, roll = astuple(usual_seat(view.wearer)) + weights[MODES:] * SEAT_SPREADS
    return Rims(Seat(ahead, max(wrap, 0), aside, roll), convex(mean + modes @ weights[:MODES]))


def parsed_rims(view: View) -> Belief:
    """From the parser's regions alone, by least squares with Cauchy's loss."""
    # An eye that shows through a lens does not end it.
    gain = view.glasses + 0.6 * view.sighting.regions.of(Label.EYES) - 0.5
    # From the side the front is a sliver, which the seat would miss by its error in depth.
    deeper = np.outer(SLIVER * (1 - view.towards[2]) ** 2, [0, 0, 1])
    weights = np.zeros(MODES + len(SEAT_SPREADS))
    for _ in range(PARSER_PASSES):
        rims = rims_of(weights, view)
        middle, normals = rims.outline.mean(0), normals_of(rims.outline)
        rays = middle + unit(rims.outline - middle)[:, None] * REACH[:, None]
        gains = view.share(gain, rims.seat, rims.seat.surface(rays) + deeper[:, None, None]).max(1)
        steps = np.cumsum(gains, -1).argmax(-1)
        misses = ((rays[np.arange(POINTS), steps] - rims.outline) * normals).sum(-1)
        seen = view.in_sight(rims.seat, rims.across(np.array([0.0, 3.0]))).min(-1)
        trust = seen * (steps > 0) * (steps < len(REACH) - 1) * np.where(JOINED, JOINED_WEIGHT, 1)
        # A turned front is foreshortened, so that a pixel spans more of it from side to side.
        noise = PARSER_NOISE * np.hypot(1, normals @ _parallax(view))
        rows = derivatives(rims, view)
        targets = ((misses - PARSER_FRINGE + rows @ weights) / noise).ravel()
        rows, robust = (rows / noise[:, None]).reshape(2 * POINTS, -1), np.ones(2 * POINTS)
        for _ in range(REWEIGHTINGS):
            weighted = rows.T * trust.ravel() * robust
            precision = weighted @ rows + np.eye(len(weights))
            weights = np.linalg.solve(precision, weighted @ targets)
            robust = 1 / (1 + (rows @ weights - targets) ** 2)
    return Belief(weights, precision)


def derivatives(rims: Rims, view: View) -> Floats:
    """(2, POINTS, weights) how far each side's outline seems to move outwards with each weight."""
    mirror = np.column_stack([SIDES, [1, 1]])[:, None]
    normals, places = normals_of(rims.outline) * mirror, rims.outline * mirror
    of_shape = np.einsum("pk,pkm->pm", normals[0], outline_prior()[1])
    forward, (x, y) = normals @ _parallax(view), np.moveaxis(places, -1, 0)
    turned = normals[..., 1] * x - normals[..., 0] * y
    of_seat = np.stack([forward, -forward * x**2, normals[..., 0], turned], -1) * SEAT_SPREADS
    return np.concatenate([[of_shape, of_shape], of_seat], -1)


def _parallax(view: View) -> Floats:
    """(2,) how far a point seems to move over the front when it comes forward by one."""
    return (-view.towards[:2] / max(view.towards[2], 1e-3)).clip(-STEEPEST, STEEPEST)
