"""Which way a studio's heads face, and in what units, found by rendering them from six sides."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from ...arrays import Floats, Ints
from ...errors import InputError
from ...geometry.alignment import align
from ...geometry.mesh import unit
from ...geometry.surface import openness
from ...vision import landmarks as lm
from ...vision.face_mesh import Face
from ..format import load_library
from .assembly import SampleHeads
from .clay import PIXEL, clay_colours, detect_on, on_surface

UNITS = np.array([1.0, 0.1, 0.01, 0.001, 0.0254])  # metres, down to millimetres, and inches
EYE_CORNERS_APART = 0.092  # metres, the outer ones, on an average adult
TRUE_TO_SIZE = 1.25  # heads this close to life size in one of the units keep their own size
FRAMED_SIZE = 0.28  # metres that the whole mesh is scaled to, to fill the render
SKY_DIRECTIONS = 32  # a rough occlusion is enough to find the face
HEADLIGHT = np.array([0.0, 0.0, 1.0])
SIDES = ([0, 0, 0], [-90, 0, 0], [90, 0, 0], [0, 180, 0], [0, 90, 0], [0, -90, 0])  # degrees
FRONTAL = 0.8  # the cosine between a face's normal and the way to the camera

# Heads that lean less than this about x, y and z, against the built-in ones, keep their own axes.
# Studios differ on what pitch is level, but a library has to be symmetric about x = 0.
LEVEL = np.radians([10, 3, 3])
LEVELLING_ROUNDS = 3  # landmarks are found better the straighter the head stands
# A ray through the other landmarks may pass the head, or enter an eye or the mouth.
ON_SOLID_SKIN = np.setdiff1d(np.arange(lm.MESH_COUNT), np.r_[lm.OUTLINE, lm.EDGES])
BEST_FITTING = 0.8  # the share of those that count in the end


@dataclass(frozen=True, eq=False)
class _Clay:
    """The mean head, centred and scaled to FRAMED_SIZE."""

    vertices: Floats
    triangles: Ints
    colours: Floats

    def face(self, turn: Floats) -> Face | None:
        return detect_on(self.vertices @ turn.T, self.triangles, self.colours, HEADLIGHT)


def upright(source: SampleHeads, tell: Callable[[str], object]) -> SampleHeads:
    """The same heads in metres, with +Y up and facing +Z."""
    mesh = source.mesh
    mean = mesh.vertices + np.tensordot(source.samples.mean(0), source.basis, 1)
    zoom = FRAMED_SIZE / np.ptp(mean, axis=0).max()
    mean = (mean - (mean.min(0) + mean.max(0)) / 2) * zoom
    colours = clay_colours(openness(mean, mesh.triangles, SKY_DIRECTIONS))
    clay = _Clay(mean, mesh.triangles, colours)

    axes, face = _find_front(clay)
    turn = _levelled(clay, axes)
    if turn is not axes:
        degrees = np.degrees(Rotation.from_matrix(turn @ axes.T).magnitude())
        tell(f"the heads lean, and are turned upright by {degrees:.0f} degrees")
    eyes_apart = np.linalg.norm(np.diff(face.points[lm.EYE_CORNERS], axis=0)) * PIXEL / zoom
    change = turn.T * _metres_per_unit(float(eyes_apart))
    return replace(
        source,
        mesh=replace(mesh, vertices=mesh.vertices @ change),
        basis=source.basis @ change,
        expressions={name: key @ change for name, key in source.expressions.items()},
    )


def _find_front(clay: _Clay) -> tuple[Floats, Face]:
    """The change of axes that brings the face to the front and upright, and the face as found."""
    for side in Rotation.from_euler("xyz", SIDES, degrees=True).as_matrix().round():
        if (face := clay.face(side)) is None:
            continue
        across = np.diff(face.points[lm.EYE_CORNERS], axis=0)[0]
        down = face.points[lm.CHIN] - face.points[lm.FOREHEAD]
        if unit(np.cross(across, down))[2] >= FRONTAL:
            roll = round(face.window.angle / (np.pi / 2)) * np.pi / 2
            return Rotation.from_euler("z", roll).as_matrix().round() @ side, face
    raise InputError("no face was found on the mean of these meshes, from any side")


def _levelled(clay: _Clay, turn: Floats) -> Floats:
    """The same turn if it leaves the head level, and else one that does."""
    lean = _lean(clay, turn)
    if (abs(lean.as_rotvec()) < LEVEL).all():
        return turn
    for _ in range(LEVELLING_ROUNDS):
        turn = lean.as_matrix() @ turn
        lean = _lean(clay, turn)
    return lean.as_matrix() @ turn


def _lean(clay: _Clay, turn: Floats) -> Rotation:
    """What takes the turned head's face onto that of the built-in mean head."""
    if (face := clay.face(turn)) is None:
        raise InputError("no face was found on the mean of these meshes")
    library = load_library()
    level = library.landmarks[ON_SOLID_SKIN].on(library.mean)
    found = on_surface(face.points[ON_SOLID_SKIN], clay.vertices @ turn.T, clay.triangles)
    hit = np.isfinite(found).all(1)
    found, level = found[hit], level[hit]
    misses = np.linalg.norm(align(found, level)(found) - level, axis=1)
    best = misses <= np.quantile(misses, BEST_FITTING)
    return Rotation.from_matrix(align(found[best], level[best]).rotation)


def _metres_per_unit(eyes_apart: float) -> float:
    """A common unit if one gives about life size, and else whatever gives exactly that."""
    scale = EYE_CORNERS_APART / eyes_apart
    off = abs(np.log(UNITS / scale))
    return float(UNITS[off.argmin()]) if off.min() < np.log(TRUE_TO_SIZE) else scale
