"""A camera in the terms that a face constrains one by one: turn, place, size and perspective."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import Floats
from ..geometry.camera import Camera

# The point of the head frame that a pose turns about. It is just behind the nose, so that a turn or
# a change of distance hardly moves the face in the photo. Stored fits depend on it.
PIVOT = np.array([0.0, 0.0, 0.08])
# A step of the pose is a rotation vector, a shift in metres, and the logarithms of the factors by
# which the scale and the nearness grow.
TURNS, SHIFTS, SCALE, NEARNESS = slice(0, 3), slice(3, 5), 5, 6
FREEDOMS = 7
FARTHEST, NEAREST = 8.0, 0.13  # metres: further away, perspective no longer shows on a face


@dataclass(frozen=True, eq=False)
class Pose:
    rotation: Floats  # head frame -> camera frame
    shift: Floats  # (2,) the pivot's pixel, from `centre`
    scale: float  # pixels per metre at the pivot
    nearness: float  # 1 / metres to the pivot
    centre: Floats  # (2,) the principal point
    size: tuple[int, int]  # the photo's width and height

    @property
    def camera(self) -> Camera:
        at_pivot = np.r_[self.shift / self.scale, 1 / self.nearness]
        translation = at_pivot - self.rotation @ PIVOT
        return Camera(
            self.rotation, translation, self.scale / self.nearness, self.centre, self.size
        )

    @property
    def towards(self) -> Floats:
        """The unit vector from the face to the camera, in the head frame."""
        ray = self.camera.position - PIVOT
        return np.asarray(ray / np.linalg.norm(ray))

    @property
    def vertical_scale(self) -> float:
        """Pixels per metre up the face, which a nod foreshortens."""
        return self.scale * float(np.linalg.norm(self.rotation[:2, 1]))

    @property
    def upright(self) -> Floats:
        """(3, 3) turns pixel x, y and depth about the line of sight until the head is upright."""
        x, y = -self.rotation[:2, 1] / np.linalg.norm(self.rotation[:2, 1])
        return np.array([[y, -x, 0], [x, y, 0], [0, 0, 1]])

    def linearise(self, points: Floats) -> tuple[Floats, Floats, Floats]:
        """Where (n, 3) points appear, as pixel x, y and depth behind the pivot in pixels.

        Also how that changes with the points, (n, 3, 3), and with the pose, (n, 3, FREEDOMS).
        """
        turned = (points - PIVOT) @ self.rotation.T
        shrink = 1 / (1 + self.nearness * turned[:, 2:])
        flat = (self.shift + self.scale * turned[:, :2]) * shrink
        by_turned = np.zeros((len(points), 3, 3))
        by_turned[:, 0, 0] = by_turned[:, 1, 1] = self.scale * shrink[:, 0]
        by_turned[:, :2, 2] = -flat * shrink * self.nearness
        by_turned[:, 2, 2] = self.scale
        by_pose = np.zeros((len(points), 3, FREEDOMS))
        by_pose[..., TURNS] = np.cross(turned[:, None], by_turned)
        by_pose[:, :2, SHIFTS] = by_turned[:, :2, :2]
        by_pose[..., SCALE] = (
            self.scale * turned * np.column_stack([shrink, shrink, np.ones(len(points))])
        )
        by_pose[:, :2, NEARNESS] = by_turned[:, :2, 2] * turned[:, 2:]
        seen = np.column_stack([flat + self.centre, self.scale * turned[:, 2]])
        return seen, by_turned @ self.rotation, by_pose

    def moved(self, step: Floats) -> "Pose":
        """After a (FREEDOMS,) step, at a distance from NEAREST to FARTHEST."""
        nearness = self.nearness * np.exp(step[NEARNESS])
        return replace(
            self,
            rotation=Rotation.from_rotvec(step[TURNS]).as_matrix() @ self.rotation,
            shift=self.shift + self.scale * step[SHIFTS],
            scale=self.scale * float(np.exp(step[SCALE])),
            nearness=float(np.clip(nearness, 1 / FARTHEST, 1 / NEAREST)),
        )
