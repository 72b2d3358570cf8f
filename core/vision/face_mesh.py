"""Reading the 478 landmarks of a face whose place in the picture is known."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from . import landmarks as lm
from .detection import MARGIN
from .inference import NETWORKS
from .outlines import trace_outlines
from .turned_face import turned_window
from .windows import Pyramid, Window

MESH, IRIS = NETWORKS["face_mesh"], NETWORKS["iris"]
EYE_MARGIN = 2.3  # the iris network's window over the eye's width
# Each of a face's final readings: (window size, turn in radians, mirrored). Their mean is steadier
# than one reading, and treats both halves of the face alike.
READINGS = ((1.0, 0.0, False), (1.0, 0.0, True), (0.92, 0.05, False), (0.92, -0.05, True))

# A face that the picture's border cuts is read again in a picture that is completed by mirroring.
CUT_OFF = 0.02  # of its window: a face that reaches this far past the border is cut by it
COMPLETED_MARGIN, COMPLETED_SIZE = 1.5, 640  # that picture over the face's window, and its pixels
COMPLETIONS = 2  # the first mirrors about a midline that was read from the cut face

# Degrees of yaw. The mesh network misreads a face that is turned further, however sure it is.
# London's three-quarter photos, which it reads well, reach about 50.
TURNED_YAW = 53.0
WINDOW_PER_TURNED = 1.2  # the mesh network's window over the other network's


@dataclass(frozen=True, eq=False)
class Face:
    points: Floats  # (478, 3) pixel x, pixel y, and depth in pixels away from the viewer
    # True where no network read the points: they are an average face's, placed on five clicks, or
    # on a side view in a fit that 0.1.0 stored.
    guessed: bool = False
    # The mesh network's inner layers, the same for a face and its mirror image. Never stored.
    activations: Floats | None = None
    traced: bool = False  # whether the lips and lids are those of `trace_outlines`
    among: int = 1  # how many faces its photo shows

    @cached_property
    def is_turned(self) -> bool:
        """Whether the points are `turned_face`'s. Those on the outline then do not slide."""
        return abs(lm.yaw(self.points)) > TURNED_YAW

    @property
    def window(self) -> Window:
        """The square that holds the face with a margin, upright on it."""
        if not self.is_turned:
            return window_around(self.points)
        # The eyes of a side view overlap, so the line through them does not say which way is up.
        window = turned_window(self.points)
        return replace(window, side=window.side * WINDOW_PER_TURNED)


class MeshReading(NamedTuple):
    points: Floats  # (468, 3) as a Face has them
    presence: float  # the log-odds that the window holds a face
    activations: Floats  # three inner layers, flat, each of length one


def window_around(points: Floats) -> Window:
    """The mesh network's window for a face with these (468 or more, 2 or 3) landmarks."""
    across = np.diff(points[lm.EYE_CORNERS, :2], axis=0)[0]
    turned = Window(0, 0, 1, float(np.arctan2(across[1], across[0])))
    upright = turned.to_window(points[: lm.MESH_COUNT, :2])
    x, y = turned.to_picture((upright.min(0) + upright.max(0)) / 2)
    return Window(x, y, MARGIN * float(np.ptp(upright, axis=0).max()), turned.angle)


def read_mesh(pyramid: Pyramid, window: Window) -> MeshReading:
    """One pass of the mesh network."""
    outputs = MESH.run(pyramid.cut(window, MESH.size))
    raw = outputs["points"].reshape(-1, 3) / MESH.size
    points = np.column_stack([window.to_picture(raw[:, :2]), raw[:, 2] * window.side])
    if window.mirrored:
        points = points[lm.MIRROR[: lm.MESH_COUNT]]
    # The finest layer's 12 x 12 cells are pooled to 6 x 6, which keeps the regressor small.
    pooled = outputs["fine_layer"].reshape(-1, 6, 2, 6, 2).mean((2, 4)).ravel()
    layers = pooled, outputs["middle_layer"], outputs["coarse_layer"]
    activations = np.concatenate([layer / np.linalg.norm(layer) for layer in layers])
    return MeshReading(points, float(outputs["presence"][0]), activations)


def read_face(pyramid: Pyramid, window: Window) -> Face:
    """The landmarks of the face that a window holds, with its eyes and lips refined."""
    readings = [
        read_mesh(
            pyramid, Window(window.x, window.y, window.side * zoom, window.angle + turn, flip)
        )
        for zoom, turn, flip in READINGS
    ]
    points = np.zeros((lm.COUNT, 3))
    points[: lm.MESH_COUNT] = np.mean([one.points for one in readings], axis=0)
    for left in (False, True):
        _read_iris(pyramid, points, left)
    activations = np.mean([one.activations for one in readings], axis=0)
    return Face(trace_outlines(pyramid, points), activations=activations, traced=True)


def read_whole_face(pyramid: Pyramid, window: Window) -> Face:
    """As `read_face`. Where the border cuts the face, its other half stands in for what is lost."""
    face, size = read_face(pyramid, window), pyramid.levels[0].shape[1::-1]
    for _ in range(COMPLETIONS):
        points = face.points[:, :2]
        if max(-points.min(), (points - size).max()) < CUT_OFF * window.side:
            break
        x, y = points[lm.MIDLINE].mean(0)
        whole = replace(face.window, x=x, y=y, side=face.window.side * COMPLETED_MARGIN)
        plain, mirrored = (
            pyramid.cut(one, COMPLETED_SIZE) for one in (whole, replace(whole, mirrored=True))
        )
        inside = whole.pictured(size, COMPLETED_SIZE)
        picture = np.where((~inside & inside[:, ::-1])[..., None], mirrored, plain)
        face = read_face(Pyramid(picture), window_around(whole.to_window(points) * COMPLETED_SIZE))
        local = face.points / COMPLETED_SIZE
        points = np.column_stack([whole.to_picture(local[:, :2]), local[:, 2] * whole.side])
        face = replace(face, points=points)
    return face


def _read_iris(pyramid: Pyramid, points: Floats, left: bool) -> None:
    """Put the iris network's five points among the (478, 3) `points`.

    That network knows right eyes only, so it is shown a left one mirrored.
    """
    side = lm.SIDES[left]
    outer, inner = points[side[lm.RIGHT_LOWER_LID[[0, -1]]]]
    across = (inner - outer) * (-1 if left else 1)
    x, y, depth = (outer + inner) / 2
    width = float(np.linalg.norm(across))
    window = Window(x, y, EYE_MARGIN * width, float(np.arctan2(across[1], across[0])), left)
    iris = IRIS.run(pyramid.cut(window, IRIS.size))["iris"].reshape(-1, 3)[:, :2]
    points[side[lm.RIGHT_IRIS], :2] = window.to_picture(iris / IRIS.size)
    points[side[lm.RIGHT_IRIS], 2] = depth
