"""What headwear covers, for the hair to stay under it."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import distance_transform_edt, grey_erosion

from ...arrays import Floats
from ...geometry.mesh import Topology
from .chart import COLUMNS, LENGTH, ROWS, blurred, from_chart, gathered, read, to_chart

FAR = 1.0  # metres: the radius where there is no cloth
SLACK = 0.001  # metres that hair stays inside the lining
OPENING = 0.9  # past the cloth's edge, hair may stand off this many metres more with each metre
SAMPLES = (
    np.array([(2, 2, 2), (4, 1, 1), (1, 4, 1), (1, 1, 4), (6, 0, 0), (0, 3, 3), (3, 0, 3)]) / 6
)


@dataclass(frozen=True, eq=False)
class Cover:
    """Maps over the chart."""

    covered: Floats
    radii: Floats  # the farthest that hair may stand

    def over(self, points: Floats) -> Floats:
        """(n,) from 0 to 1: whether cloth lies outward of these (n, 3) points."""
        return read(self.covered, *to_chart(points)[:2])

    def tucked(self, points: Floats) -> Floats:
        """The points, pressed in under the cloth."""
        around, down, radius = to_chart(points)
        most = read(self.radii, around, down)
        return np.where((radius > most)[..., None], from_chart(around, down, most), points)


def cover_by(topology: Topology, vertices: Floats) -> Cover:
    radii = gathered((SAMPLES @ vertices[topology.triangles]).reshape(-1, 3), np.minimum, FAR)
    radii[0] = radii[:2].min()  # the cells round the crown are too narrow for the samples
    radii[1:4] = grey_erosion(radii[1:4], (1, 5), mode="wrap")
    bare = np.tile(radii == FAR, 3)
    steps, nearest = distance_transform_edt(bare, return_indices=True)
    beyond = np.tile(radii, 3)[tuple(nearest)] + OPENING * steps**1.5 * LENGTH / ROWS
    return Cover(blurred(1.0 - bare[:, :COLUMNS], 0.5), beyond[:, COLUMNS : 2 * COLUMNS] - SLACK)
