"""Which way a studio's heads face, and in what units, found by looking at them from six sides."""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from ...errors import InputError
from ...geometry.mesh import Topology, unit
from ...geometry.surface import openness
from ...vision import landmarks as lm
from .assembly import SampleHeads
from .calibration import CAMERA, PIXEL, SKIN, detect_on

UNITS = np.array([1.0, 0.1, 0.01, 0.001, 0.0254])  # metres, down to millimetres, and inches
EYE_CORNERS_APART = 0.092  # metres, the outer ones, on an average adult
TRUE_TO_SIZE = 1.25  # heads this close to life size in one of the units keep their own size
FITS = 0.28  # metres that the whole mesh is scaled to, to be looked at
SIDES = ([0, 0, 0], [-90, 0, 0], [90, 0, 0], [0, 180, 0], [0, 90, 0], [0, -90, 0])


def upright(source: SampleHeads) -> SampleHeads:
    """The same heads in metres, with +Y up and facing +Z."""
    mesh = source.mesh
    triangles = Topology(mesh.corners, mesh.sizes, np.zeros(0), np.zeros(0, np.intp)).triangles
    vertices = mesh.vertices + np.tensordot(source.samples.mean(0), source.basis, 1)
    zoom = FITS / np.ptp(vertices, axis=0).max()
    vertices = (vertices - (vertices.min(0) + vertices.max(0)) / 2) * zoom
    colours = SKIN * openness(vertices, triangles, directions=32)[:, None] ** 1.5
    for side in Rotation.from_euler("xyz", SIDES, degrees=True).as_matrix().round():
        face = detect_on(vertices @ side.T, triangles, colours, CAMERA, np.array([0.0, 0.0, 1.0]))
        if face is None:
            continue
        across = np.diff(face.points[lm.EYE_CORNERS], axis=0)[0]
        down = face.points[lm.CHIN] - face.points[lm.FOREHEAD]
        if unit(np.cross(across, down))[2] < 0.8:
            continue
        quarters = round(face.window.angle / (np.pi / 2))
        turn = Rotation.from_euler("z", quarters * 90, degrees=True).as_matrix().round() @ side
        scale = EYE_CORNERS_APART / (np.linalg.norm(across) * PIXEL / zoom)
        off = abs(np.log(UNITS / scale))
        change = turn.T * (UNITS[off.argmin()] if off.min() < np.log(TRUE_TO_SIZE) else scale)
        return replace(
            source,
            mesh=replace(mesh, vertices=mesh.vertices @ change),
            basis=source.basis @ change,
            expressions={name: key @ change for name, key in source.expressions.items()},
        )
    raise InputError("no face was found on the mean of these meshes, from any side")
