"""The outer edge of the rims: one outline for both, and the seat that puts it onto the photo's."""

from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Floats
from ...vision.labels import Label
from .seat import Seat, usual_seat
from .styles import CENTRE, DIRECTIONS, RAYS, normals_of, outline_of, radii_prior
from .view import SIDES, View

REACH = np.arange(8.0, 46.0)  # along each ray, where the parser's edge is sought
PARSER_NOISE, PARSER_PASSES = 2.0, 2
# Standard deviations of the seat from the usual one, in the order of its fields.
SEAT_SPREAD = np.array([3.0, 0.001, 1.0, 0.02])
REWEIGHTINGS = 4
# The bridge and the temple join the rim along these rays, so the parser's edge says little there.
JOINED = (DIRECTIONS[:, 1] > -0.1) & (abs(DIRECTIONS[:, 0]) > 0.75)
JOINED_WEIGHT = 0.25
STEEPEST = 3.0  # the tangent of the turn, beyond which the front is taken to be seen no flatter


@dataclass(frozen=True, eq=False)
class Rims:
    seat: Seat
    radii: Floats  # (RAYS,)

    @property
    def outline(self) -> Floats:
        return outline_of(self.radii)

    def across(self, offsets: Floats) -> Floats:
        """(RAYS, offsets, 3) points that far outside the outline."""
        steps = normals_of(self.outline)[:, None] * offsets[..., None]
        return self.seat.surface(self.outline[:, None] + steps)

    def within(self, shares: Floats) -> Floats:
        """(RAYS, shares, 3) points that far from the middle of the lens to the outline."""
        middle = self.outline.mean(0)
        return self.seat.surface(middle + (self.outline - middle)[:, None] * shares[:, None])


def usual_rims(view: View) -> Rims:
    return Rims(usual_seat(view.wearer), radii_prior()[0])


def parsed_rims(view: View) -> Rims:
    """From the parser's regions alone."""
    rims, regions = usual_rims(view), view.sighting.regions
    # An eye that shows through a lens does not end it.
    gain = view.glasses + 0.5 * regions.of(Label.EYES) - 0.5
    for _ in range(PARSER_PASSES):
        rays = rims.seat.surface(CENTRE + DIRECTIONS[:, None] * REACH[:, None])
        steps = np.cumsum(view.share(gain, rims.seat, rays), -1).argmax(-1)
        found = (steps > 0) & (steps < len(REACH) - 1)
        edge = view.in_sight(rims.seat, rims.across(np.array([0.0, 3.0]))).min(-1)
        weights = found * edge * np.where(JOINED, JOINED_WEIGHT, 1)
        rims = moved(
            rims, view, (REACH[steps] + 0.5 - rims.radii) * _slant(rims), weights, PARSER_NOISE
        )
    return rims


def moved(rims: Rims, view: View, misses: Floats, weights: Floats, noise: float) -> Rims:
    """The likeliest rims, given that the photo's edge is (2, RAYS) `misses` outside of theirs."""
    mean, modes = radii_prior()
    usual, slant = _fields(usual_seat(view.wearer)), _slant(rims)
    of_seat = _seat_derivatives(rims, view)
    of_shape = np.broadcast_to(modes * slant[:, None], (2, RAYS, RAYS))
    rows = np.concatenate([of_shape, of_seat * SEAT_SPREAD], -1).reshape(2 * RAYS, -1)
    targets = (
        misses + (rims.radii - mean) * slant + of_seat @ (_fields(rims.seat) - usual)
    ).ravel()
    # A turned front is foreshortened, so that a pixel spans more of it from side to side.
    spreads = noise * np.tile(np.hypot(1, normals_of(rims.outline) @ _parallax(view)), 2)
    trust = weights.ravel() / spreads**2
    robust = np.ones(2 * RAYS)
    for _ in range(REWEIGHTINGS):
        weighted = rows.T * trust * robust
        solved = np.linalg.solve(weighted @ rows + np.eye(rows.shape[1]), weighted @ targets)
        robust = 1 / (1 + ((rows @ solved - targets) / spreads) ** 2)
    seat = Seat(*(usual + solved[RAYS:] * SEAT_SPREAD).tolist())
    return Rims(replace(seat, wrap=max(seat.wrap, 0.0)), (mean + modes @ solved[:RAYS]).clip(8))


def _fields(seat: Seat) -> Floats:
    return np.array([seat.ahead, seat.wrap, seat.aside, seat.roll])


def _slant(rims: Rims) -> Floats:
    """(RAYS,) how far the outline moves outwards when a radius grows by one."""
    return np.asarray((normals_of(rims.outline) * DIRECTIONS).sum(1))


def _parallax(view: View) -> Floats:
    """(2,) how far a point seems to move over the front when it comes forward by one."""
    return (-view.towards[:2] / max(view.towards[2], 1e-3)).clip(-STEEPEST, STEEPEST)


def _seat_derivatives(rims: Rims, view: View) -> Floats:
    """(2, RAYS, 4) how far the outline seems to move outwards with each field of the seat."""
    mirror = np.column_stack([SIDES, [1, 1]])[:, None]
    normals, places = normals_of(rims.outline) * mirror, rims.outline * mirror
    forward, (x, y) = normals @ _parallax(view), np.moveaxis(places, -1, 0)
    turned = normals[..., 1] * x - normals[..., 0] * y
    return np.stack([forward, -forward * x**2, normals[..., 0], turned], -1)
