"""The pinhole camera."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats

# The rotation of a camera that looks straight at the face.
FRONT = np.diag([1.0, -1.0, -1.0])


@dataclass(frozen=True, eq=False)
class Camera:
    """Takes a point p of the head frame to `rotation @ p + translation` in the camera frame."""

    rotation: Floats  # (3, 3)
    translation: Floats  # (3,) metres
    focal: float  # pixels
    centre: Floats  # (2,) the principal point, pixels
    size: tuple[int, int]  # width, height

    @property
    def position(self) -> Floats:
        """Where the camera stands in the head frame."""
        return -self.rotation.T @ self.translation

    def metres_per_pixel(self, point: Floats | float = 0.0) -> float:
        """How much of the scene one pixel spans at a point of the head frame, or at its origin."""
        return float(np.linalg.norm(self.position - point)) / self.focal

    def project(self, points: Floats) -> Floats:
        """(n, 3) points of the head frame -> (n, 3) of pixel x, pixel y and depth in metres."""
        seen = self.rotation @ points.T + self.translation[:, None]  # numpy is quicker along rows
        seen[:2] = seen[:2] * (self.focal / seen[2]) + self.centre[:, None]
        return np.column_stack(tuple(seen))

    def framing(self, detail: float, side: int) -> "Camera":
        """A square around the head's origin, at `detail` pixels per metre there."""
        origin = self.project(np.zeros((1, 3)))[0]
        zoom = detail * origin[2] / self.focal
        return self.cropped(origin[:2] - side / 2 / zoom, zoom, (side, side))

    def cropped(self, corner: Floats, zoom: float, size: tuple[int, int]) -> "Camera":
        """The camera of the picture's part that starts at pixel `corner`, enlarged by `zoom`."""
        return replace(
            self, focal=self.focal * zoom, centre=(self.centre - corner) * zoom, size=size
        )
