"""One model for every hat: a band that sits on the skull, a crown above it and a brim around it."""

import numpy as np

from ...arrays import Floats
from ...geometry.mesh import unit
from ...library.zones import SKULL_CENTRE, SKULL_RADIUS
from .chart import Block
from .styles import Brim, Measures, Style

GAP = 0.004  # metres from the skin to the lining, which leaves room for flattened hair
CLOTH = 0.0025  # metres thick
PEAK_SPAN = 1.3  # radians from a peak's middle to each of its corners
PEAK_SPLAY = 0.3  # how far a peak spreads sideways from the band, against 1 forwards
PEAK_OUTLINE = (2.6, 0.75)  # the exponents that round its corners
# Limits that keep the model a hat, however the fit strays: radians, metres and a logarithm.
BAND_WIDTHS, HIGHEST_BAND, STEEPEST_BRIM = (0.08, 1.0), 1.2, 1.15
SHORTEST_BRIM, LOWEST_CROWN, SQUARENESS = 0.015, 0.01, (-0.5, 1.3)
SWELLING = np.array([1, 1, 0.65])  # a skull is long, so a crown that swells grows rounder
HEM = 0.004  # metres over which a brimless edge rolls in


def hat_rings(
    values: Floats, style: Style, block: Block, around: int, crown: int, brim: int
) -> Floats:
    """(hats, rings, around, 3) from (hats, measures): the top, down to the band, out to the brim.

    The band is the last of the `crown` rings. Each ring starts at the back.
    """
    hat = Measures(*values.T[..., None])
    angles = np.linspace(-np.pi, np.pi, around, endpoint=False)
    axes = _axes(hat)
    levels = hat.level + hat.saddle * np.cos(2 * angles)
    band = _on_skull(hat, levels, angles, axes, block)
    if style.crown:
        above = _crown(hat, band, axes, block, crown)
    else:
        rises = np.linspace(hat.width.clip(*BAND_WIDTHS), 0, crown)[:-1]
        above = np.stack([_on_skull(hat, levels + one, angles, axes, block) for one in rises], 1)
    parts = [above, band[:, None]]
    if style.brim is not Brim.NONE:
        parts.append(_brim(hat, style, band, angles, axes, np.arange(1, brim + 1) / brim))
    return np.concatenate(parts, 1)


def closed(rings: Floats, style: Style, band: int, block: Block) -> tuple[Floats, Floats]:
    """The rings that continue one hat's outside: under its brim or hem, and up its lining."""
    up = unit(np.cross(rings[band], np.roll(rings[band], -1, axis=0)).sum(0))
    inner = block.under(rings[band] - CLOTH * up, GAP)
    if style.brim is Brim.NONE:
        rolled = rings[band] + (inner - rings[band]) * 0.15 - 0.6 * HEM * up
        under = [rolled, (rolled + inner) / 2 - 0.4 * HEM * up]
    else:
        lip = 0.06 * (rings[-1] - rings[-2]) - CLOTH / 2 * up
        under = [rings[-1] + lip, *(rings[: band - 1 : -1] - CLOTH * up)]
    lining = block.under(rings[np.linspace(band, 0, 5).round().astype(int)[1:]], GAP)
    if not style.crown:
        lining = np.concatenate([lining[1::2], rings[:1]])
    return np.array([*under, inner]), lining


def _axes(hat: Measures) -> Floats:
    """(hats, 3, 3) whose rows are the hat's own left, up and forward."""
    pitch, roll, zero = hat.pitch[:, 0], hat.roll[:, 0], 0 * hat.roll[:, 0]
    left = np.stack([np.cos(roll), np.sin(roll), zero], -1)
    up = np.stack([-np.sin(roll) * np.cos(pitch), np.cos(roll) * np.cos(pitch), -np.sin(pitch)], -1)
    return np.stack([left, up, np.cross(left, up)], 1)


def _on_skull(hat: Measures, levels: Floats, angles: Floats, axes: Floats, block: Block) -> Floats:
    levels = levels.clip(None, HIGHEST_BAND)
    ways = np.stack(
        [np.cos(levels) * np.sin(angles), np.sin(levels), np.cos(levels) * np.cos(angles)], -1
    )
    return block.under(SKULL_CENTRE + SKULL_RADIUS * ways @ axes, hat.ease.clip(GAP + CLOTH))


def _crown(hat: Measures, band: Floats, axes: Floats, block: Block, rings: int) -> Floats:
    middle, up = band.mean(1, keepdims=True), axes[:, 1:2]
    top = block.under(SKULL_CENTRE + SKULL_RADIUS * up, hat.ease)
    height = ((top - middle) * up).sum(-1) + hat.rise
    to_top = np.stack([hat.slant, height.clip(LOWEST_CROWN), hat.lean], -1) @ axes
    turn = np.linspace(0, np.pi / 2, rings)[:-1]
    power = 2 * np.exp(hat.squareness.clip(*SQUARENESS))
    norm = (np.sin(turn) ** power + np.cos(turn) ** power) ** (1 / power)
    out, high = np.sin(turn) / norm, np.cos(turn) / norm
    swell = hat.flare * high + hat.bulge * np.sin(np.pi * high**0.7)
    spokes = (band - middle)[:, None] * out[..., None, None]
    points = middle[:, None] + spokes * (1 + swell[..., None, None] * SWELLING)
    return block.outside(points + to_top[:, None] * high[..., None, None], GAP + CLOTH)


def _brim(
    hat: Measures, style: Style, band: Floats, angles: Floats, axes: Floats, shares: Floats
) -> Floats:
    length = hat.brim.clip(SHORTEST_BRIM)
    if style.brim is Brim.PEAK:
        off = angles - hat.swing
        length = length * (1 - abs(off / PEAK_SPAN) ** PEAK_OUTLINE[0]).clip(0) ** PEAK_OUTLINE[1]
        heading = hat.swing + PEAK_SPLAY * off
        droop = hat.droop - 2 * hat.curl * np.sin(off) ** 2
    else:
        length = length * (1 + hat.oval * np.cos(2 * angles))
        heading = angles + 0 * length
        droop = hat.droop + hat.dip * np.cos(angles) - hat.curl * (0.5 - np.cos(2 * angles))
    # A brim leaves the band nearly at its mean slope, and bends ever more towards its edge.
    usual = hat.droop[:, None]
    slope = usual + (droop[:, None] - usual) * (0.5 + 0.5 * shares[:, None])
    slope = slope.clip(-STEEPEST_BRIM, STEEPEST_BRIM)
    reach = length[:, None] * shares[:, None]
    flat, heading = reach * np.cos(slope), heading[:, None]
    steps = np.stack([flat * np.sin(heading), -reach * np.sin(slope), flat * np.cos(heading)], -1)
    return band[:, None] + steps @ axes[:, None]
