"""Where one eye is on a library's mesh."""

from dataclasses import dataclass

import numpy as np

from ...arkit import SIDES
from ...arrays import Floats, Ints
from ...geometry.mesh import SurfacePoints
from ...library.format import Library
from ...vision import landmarks as lm


@dataclass(frozen=True, eq=False)
class Eye:
    name: str  # as in ARKit's keys
    outward: int  # the sign of x
    ball: Ints  # its vertices
    landmarks: SurfacePoints  # the library's, with this eye's under the right eye's numbers

    @property
    def lids(self) -> SurfacePoints:
        return self.landmarks[lm.RIGHT_EYE]

    @property
    def gaze_directions(self) -> dict[str, tuple[int, int]]:
        """ARKit's four keys that turn it, as steps across and up."""
        ways = {"Up": (0, 1), "Down": (0, -1), "Out": (self.outward, 0), "In": (-self.outward, 0)}
        return {f"eyeLook{way}{self.name}": step for way, step in ways.items()}


def eyes_of(library: Library) -> list[Eye]:
    """The right and the left; none where the eyes are only sculpted."""
    landmarks = library.landmarks, library.landmarks[lm.MIRROR[: lm.MESH_COUNT]]
    return list(map(Eye, SIDES, (-1, 1), library.eyeballs, landmarks))


def ball_of(vertices: Floats) -> tuple[Floats, float]:
    """The centre and the radius of an eyeball's vertices."""
    centre = vertices.mean(0)
    return centre, float(np.linalg.norm(vertices - centre, axis=1).mean())
