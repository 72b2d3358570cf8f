"""Reading a face that the mesh network cannot: one that is turned far, or half hidden.

The network is our own, from scripts/train_turned_faces.py. It knows faces from the front round to
the picture's right, so it is shown the others mirrored. Its landmarks are fixed places on the head,
those on the outline too, and it estimates the ones that it cannot see.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..units import MM
from . import landmarks as lm
from .crops.placement import SPAN, from_detection
from .detection import Detection
from .inference import NETWORKS
from .windows import Pyramid, Window

NETWORK = NETWORKS["turned_face"]
# The network's window, over the landmarks' root mean square distance from their middle. That is
# about this many metres, whichever way the head is turned.
WINDOW_PER_RADIUS, USUAL_WINDOW = 3.9, 0.206
HOPELESS = -3.0  # log-odds of a face, below which a rough window is not followed up
SETTLED, MOST_READINGS = 0.05, 5  # of its size: a window that moves less is on its face
# Each of a face's final readings: (shift across, shift down, window size, turn in radians). The
# network's cells are 1/14 of the window, so half a cell's shift gives errors that partly cancel.
READINGS = ((0.018, 0.018, 0.96, 0.05), (-0.018, -0.018, 0.96, -0.05), (0.018, -0.018, 1.03, 0.0))
# Log-odds of a face and the expected miss, over the window, within which a reading is believed.
# Of FairFace's faces that the detector doubts, 97 in 100 are within both.
SURE_PRESENCE, WORST_MISS = 6.5, 0.022
LIPS_AJAR = 2.5 * MM  # the network leaves closed lips up to this far apart


class TurnedReading(NamedTuple):
    points: Floats  # (468, 3) as a Face has them
    presence: float  # the log-odds that the window holds a face
    miss: float  # how far off the network expects to be, over the window's side

    @property
    def is_sure(self) -> bool:
        return self.presence > SURE_PRESENCE and self.miss < WORST_MISS

    @property
    def window(self) -> Window:
        return turned_window(self.points, mirrored=lm.yaw(self.points) < 0)


def turned_window(points: Floats, mirrored: bool = False) -> Window:
    """The network's window for a face with these (468 or more, 3) landmarks."""
    points = points[: lm.MESH_COUNT]
    up = points[lm.FOREHEAD] - points[lm.CHIN]
    leaning = Window(0, 0, 1, float(np.arctan2(up[0], -up[1])))
    upright = leaning.to_window(points[:, :2])
    x, y = leaning.to_picture((upright.min(0) + upright.max(0)) / 2)
    side = WINDOW_PER_RADIUS * float(np.sqrt(points.var(0).sum()))
    return Window(x, y, side, leaning.angle, mirrored)


def starts_from(detection: Detection) -> list[Window]:
    """Windows on a detected face: for the way that it seems to face, and then for the other."""
    at = from_detection(detection.points)
    side, angle = abs(at.across) * USUAL_WINDOW / SPAN, float(np.angle(at.across))
    window = Window(at.centre.real, at.centre.imag, side, angle, at.yaw < 0)
    return [window, replace(window, mirrored=not window.mirrored)]


def read_turned(pyramid: Pyramid, window: Window) -> TurnedReading:
    """One pass of the network."""
    outputs = NETWORK.run(pyramid.cut(window, NETWORK.size))
    raw = outputs["points"].reshape(3, -1).T / NETWORK.size
    points = np.column_stack([window.to_picture(raw[:, :2]), raw[:, 2] * window.side])
    if window.mirrored:
        points = points[lm.MIRROR[: lm.MESH_COUNT]]
    presence, log_miss = outputs["verdict"].tolist()
    return TurnedReading(points, presence, float(np.exp(log_miss)))


def settle_turned(pyramid: Pyramid, starts: Iterable[Window]) -> TurnedReading | None:
    """The reading once its window has settled on a face, from the first start that gets there."""
    for start in starts:
        window = start
        for _ in range(MOST_READINGS):
            reading = read_turned(pyramid, window)
            if reading.presence < HOPELESS:
                break
            last, window = window, reading.window
            change = np.array([window.x - last.x, window.y - last.y, window.side - last.side])
            if abs(change).max() < SETTLED * window.side and reading.presence > 0:
                return reading if reading.is_sure else None
    return None


def read_turned_face(pyramid: Pyramid, settled: TurnedReading) -> Floats:
    """(478, 3) landmarks: the mean of a settled reading and of several more around it."""
    window, readings = settled.window, [settled.points]
    for across, down, zoom, turn in READINGS:
        x, y = window.to_picture(np.array([across, down]) + 0.5)
        moved = replace(window, x=x, y=y, side=window.side * zoom, angle=window.angle + turn)
        readings.append(read_turned(pyramid, moved).points)
    points = np.mean(readings, axis=0)
    if lm.lip_gap(points) < LIPS_AJAR * window.side / USUAL_WINDOW:
        lips = np.array([lm.UPPER_INNER_LIP, lm.LOWER_INNER_LIP])
        points[lips] = points[lips].mean(0)
    return lm.with_irises(points)
