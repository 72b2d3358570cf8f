"""The mesh of a pair of glasses: the left half is built, and mirrored."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ...arrays import Floats
from ...ramp import Ramp
from ..lofting import Patch, loft, sweep
from .bars import ACETATE, WIRE, Bars
from .fittings import SKIN_GAP, Fittings, rim_at
from .outline import Rims
from .seat import Wearer
from .styles import ANGLES, DIRECTIONS, POINTS, convex, normals_of
from .view import FINEST

FORWARD, SIDEWAYS = np.array([0.0, 0.0, 1.0]), np.array([1.0, 0.0, 0.0])
LOOP = np.arange(POINTS + 1) % POINTS
CLEARANCE = 0.6  # between the back of the front and the face
NOSE_ROOM = 2.0  # the front moves this far forward for the nose. Beyond that, the rims give way
NARROWEST_BRIDGE = 3.5  # from the midline to a rim
RIM_DEPTHS = (WIRE, 4.0), (1.8, 4.2)  # at these widths, these depths
UPPER_BAR = Ramp(-0.15, 0.45)  # by the sine of a point's angle: the upper width takes over
LENS_EDGE = (0.6, 1.8)  # the width and depth of a lens's bare edge
LENS_BULGE, LENS_RINGS = 1.6, np.array([0.0, 0.45, 0.8, 1.0])
BRIDGE_ARCH, BRIDGE_WIDTHS = (
    1.8,
    ((WIRE, 2.0, 3.0, 7.0), (1.5, 2.2, 4.6, 8.0)),
)  # by the rim's width
# A plastic rim swells towards the hinge, by this share of its width, over this many radians.
SHOULDER, SHOULDER_ANGLE, SHOULDER_REACH = 0.7, 0.5, 0.35
PAD_ARM = 0.8  # its thickness. A plastic frame has none
PAD, PAD_DROP = (11.0, 5.5, 1.8), 10.0  # its length, width and depth; how far below the bridge
CORNER = np.array([[-2.2, 0, 3], [-0.6, 0, 2.2], [0, 0, 0]])  # from the front, round to the hinge
KNUCKLE = np.array([[-0.5, -0.4, -1], [-0.5, 0.4, -1]])  # the ends of the hinge, inside the temple
TEMPLE_STEPS = np.array([0.04, 0.12, 0.25, 0.42, 0.6, 0.8, 1.0])  # of the way to the ear
BEHIND_EAR = np.array([[-1.5, -9], [-6, -17], [-14, -23], [-23, -27]])  # y and z from its top
TIP = (3.6, 2.4)  # the height and thickness of the temple's end


def seated(rims: Rims, bars: Bars, wearer: Wearer) -> Rims:
    """The rims clear of the nose, the brows and the cheeks."""
    behind = float(np.interp(max(bars.upper, bars.lower), *RIM_DEPTHS)) / 2 + CLEARANCE

    def sunk(points: Floats) -> Floats:
        return wearer.front(points) + behind - points[..., 2]

    inward = np.arange(0.0, 12.0, FINEST)
    points = rims.across(-inward)
    blocked = (sunk(points) > NOSE_ROOM) | (points[..., 0] < NARROWEST_BRIDGE)
    cut = FINEST * np.cumprod(blocked, 1).sum(1) * (DIRECTIONS[:, 0] < -0.3)
    cut = 1.3 * gaussian_filter1d(cut, 2, mode="wrap")
    rims = replace(rims, outline=convex(rims.outline - cut[:, None] * normals_of(rims.outline)))
    deepest = sunk(rims.within(np.linspace(0.2, 1, 9))).max()
    return replace(rims, seat=replace(rims.seat, ahead=rims.seat.ahead + max(0.0, float(deepest))))


def front_of(rims: Rims, bars: Bars, fittings: Fittings, wearer: Wearer) -> list[Patch]:
    """The left rim, as much of it as there is, and the arm of its pad."""
    widths, patches = _widths(bars), []
    shoulder = np.exp((np.cos(ANGLES - SHOULDER_ANGLE) - 1) / SHOULDER_REACH**2)
    swell = SHOULDER * bars.upper * shoulder * (bars.upper >= ACETATE)
    path = rims.across((swell - widths)[:, None] / 2)[:, 0]
    if bars.upper:
        part = LOOP if bars.lower else LOOP[: POINTS // 2 + 1]
        depths = np.interp(widths[part], *RIM_DEPTHS)
        patches.append(sweep(path[part], FORWARD, (widths + swell)[part], depths))
    if bars.upper < ACETATE:
        start, pad = _pad_place(rims, fittings, wearer)
        arm = np.array([start, (start + pad) / 2 + [1, 1, 0], pad])
        patches.append(sweep(arm, SIDEWAYS, PAD_ARM, PAD_ARM))
    return patches


def lens_of(rims: Rims, bars: Bars) -> Patch:
    """One curved sheet, whose V runs from its bottom to its top."""
    edge = rims.across(-_widths(bars)[:, None] / 2)[:, 0, :2]
    places = edge.mean(0) + (edge - edge.mean(0)) * LENS_RINGS[:, None, None]
    rings = rims.seat.surface(places) + (LENS_BULGE * (1 - LENS_RINGS**2))[:, None, None] * FORWARD
    lens = loft(rings)
    flat = (lens.vertices[:, :2] - edge.min(0)) / np.ptp(edge, axis=0)
    return replace(lens, uv=flat[lens.polygons])


def clear_parts_of(rims: Rims, bars: Bars, fittings: Fittings, wearer: Wearer) -> list[Patch]:
    """The pad, and the lens's edge where no rim hides it."""
    pad = _pad_place(rims, fittings, wearer)[1]
    along = np.array([-0.5, -0.35, 0.0, 0.35, 0.5])
    path = pad + np.outer(along * PAD[0], [-0.3, 0.95, 0])
    swell = np.sqrt(1 - 3.4 * along**2)
    patches = [sweep(path, np.array([0.75, 0.2, 0.65]), PAD[1] * swell, PAD[2] * swell)]
    if not bars.lower:
        edge = rims.across(-_widths(bars)[:, None] / 2)[:, 0]
        patches.append(sweep(edge[LOOP], FORWARD, *LENS_EDGE))
    return patches


def bridge_of(rims: Rims, bars: Bars, fittings: Fittings, wearer: Wearer) -> list[Patch]:
    """The whole bridge, arched over the nose, and the brow bar if there is one."""
    width = float(np.interp(bars.upper, *BRIDGE_WIDTHS))
    depth = float(np.interp(max(bars.upper, WIRE), *RIM_DEPTHS))
    end = (
        rim_at(rims.outline, fittings.bridge - BRIDGE_ARCH / 2, False) + max(bars.upper, WIRE) * 0.7
    )
    across = np.linspace(-1, 1, 9)
    arch = 1 - across**2
    path = rims.seat.surface(
        np.column_stack([end * across, fittings.bridge + BRIDGE_ARCH * (arch - 0.7)])
    )
    nose = wearer.front(path - [0, width / 2, 0]) + depth / 2 + CLEARANCE
    path[:, 2] += arch * max(1.0, ((nose - path[:, 2])[1:-1] / arch[1:-1]).max())
    patches = [sweep(path, FORWARD, width * (1.25 - 0.25 * arch), depth * 0.9)]
    if fittings.brow_bar is not None:
        end = rim_at(rims.outline, fittings.brow_bar, False) + 1
        path = rims.seat.surface(np.column_stack([end * across, 0 * across + fittings.brow_bar]))
        path[:, 2] = np.maximum(path[:, 2], wearer.front(path) + depth / 2 + CLEARANCE)
        patches.append(sweep(path, FORWARD, max(WIRE, 0.7 * bars.upper), depth * 0.8))
    return patches


def temple_of(rims: Rims, bars: Bars, fittings: Fittings, wearer: Wearer) -> list[Patch]:
    """From the rim round the hinge, along the side of the head and down behind the ear."""
    hinge, height = fittings.hinge, fittings.temple
    thickness = float(np.interp(height, (WIRE, 6.0), (WIRE, 3.2)))
    arm = hinge + (wearer.ear - hinge) * TEMPLE_STEPS[:, None]
    arm = np.vstack([arm, wearer.ear + np.pad(BEHIND_EAR, ((0, 0), (1, 0)))])
    least = wearer.flank(arm) + max(thickness, TIP[1]) / 2 + SKIN_GAP / 2
    before_ear = np.arange(len(arm)) < len(TEMPLE_STEPS)
    # The arm bows out as one curve, by as much as its tightest place needs.
    bow = np.sin(np.pi * TEMPLE_STEPS[1:-1]) ** 0.7
    arm[before_ear, 0] = hinge[0] + (least[before_ear][-1] - hinge[0]) * TEMPLE_STEPS
    inner = slice(1, len(TEMPLE_STEPS) - 1)
    arm[inner, 0] += bow * max(1.0, ((least - arm[:, 0])[inner][1:] / bow[1:]).max())
    arm[~before_ear, 0] = least[~before_ear]

    inset = max(bars.upper / 2, 0.5) if bars.upper else 4.0  # a rimless one is screwed to the lens
    start = rims.seat.surface(np.array([rim_at(rims.outline, hinge[1], True) - inset, hinge[1]]))
    corner = np.vstack([start, hinge + CORNER])
    path = np.vstack([corner, arm])
    along = np.r_[np.zeros(len(corner)), TEMPLE_STEPS, np.full(len(BEHIND_EAR), 1.2)]
    heights = np.interp(along, [0.15, 0.8, 1.2], [height, min(height, TIP[0]), TIP[0]])
    thicknesses = np.interp(along, [0.8, 1.0], [thickness, max(thickness, TIP[1])])
    facing = np.where((np.arange(len(path)) < 2)[:, None], FORWARD, SIDEWAYS)
    knuckle = hinge + KNUCKLE * [thickness, max(height, TIP[0]), 1]
    return [sweep(path, facing, heights, thicknesses), sweep(knuckle, FORWARD, 2.2, 2.6)]


def _widths(bars: Bars) -> Floats:
    """(POINTS,) of the rim. Where there is none, the lens's edge continues its middle."""
    lower = bars.lower or bars.upper
    return lower + (bars.upper - lower) * UPPER_BAR(DIRECTIONS[:, 1])


def _pad_place(rims: Rims, fittings: Fittings, wearer: Wearer) -> tuple[Floats, Floats]:
    """Where the pad's arm leaves the rim, and where the pad lies on the side of the nose."""
    level = fittings.bridge - PAD_DROP
    x = rim_at(rims.outline, level, False)
    start = rims.seat.surface(np.array([x + 0.5, level + 2]))
    across = np.column_stack([np.arange(4.0, 16.0, 0.5), np.full(24, level)])
    nose = np.column_stack([across, wearer.front(across) + PAD[2]])
    return start, nose[np.linalg.norm(nose - start + [0, 0, 4], axis=1).argmin()]
