"""What the fit varies, and how the picture changes with it."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
from scipy.linalg import solve_triangular

from ..arrays import Floats
from ..geometry.mesh import SurfacePoints, vertex_normals
from ..library.format import Library
from .expressions import FITTED, JAW_KEY, SMILE_KEYS
from .parsed_face import ParsedFace
from .pose import FREEDOMS, Pose


@dataclass(frozen=True, eq=False)
class MorphableModel:
    """A library's identity modes, then the expressions that a photo can reveal."""

    library: Library
    names: tuple[str, ...]  # of those expressions
    modes: Floats  # (vertices, 3, modes + expressions)


@lru_cache(maxsize=2)
def model_of(library: Library) -> MorphableModel:
    names = tuple(name for name in FITTED if name in library.expressions)
    modes = np.concatenate([library.basis, *(library.expressions[name][None] for name in names)])
    return MorphableModel(
        library, names, np.ascontiguousarray(modes.transpose(1, 2, 0), np.float32)
    )


@dataclass(frozen=True, eq=False)
class Rows:
    """Evidence, in units of its noise: the fit seeks the step with `jacobian @ step = gap`."""

    jacobian: Floats  # (n, unknowns)
    gap: Floats  # (n,)


def whitened(root: Floats, jacobian: Floats, gap: Floats) -> Rows:
    """Evidence whose noise has the covariance `root @ root.T`, with `root` lower triangular."""
    both = np.column_stack([jacobian, gap]).astype(np.float32)
    both = solve_triangular(root.astype(np.float32), both, lower=True, check_finite=False)
    return Rows(both[:, :-1], both[:, -1])


@dataclass(frozen=True, eq=False)
class Estimate:
    """The unknowns are the identity, then each photo's expression and pose."""

    model: MorphableModel
    identity: Floats  # (modes,) in standard deviations
    expressions: Floats  # (photos, expressions)
    poses: tuple[Pose, ...]
    parsed: tuple[ParsedFace, ...] = ()  # of each photo, if they were parsed

    def parsed_face(self, photo: int) -> ParsedFace:
        return self.parsed[photo] if self.parsed else ParsedFace()

    @property
    def unknowns(self) -> int:
        return len(self.identity) + self.expressions.size + FREEDOMS * len(self.poses)

    def expression_columns(self, photo: int) -> slice:
        start = len(self.identity) + photo * (len(self.model.names) + FREEDOMS)
        return slice(start, start + len(self.model.names))

    def pose_columns(self, photo: int) -> slice:
        start = self.expression_columns(photo).stop
        return slice(start, start + FREEDOMS)

    def gape(self, photo: int) -> float:
        """The value of the jaw's key."""
        values = dict(zip(self.model.names, self.expressions[photo], strict=True))
        return float(values.get(JAW_KEY, 0))

    def smile(self, photo: int) -> float:
        """The mean value of the smile's two keys."""
        values = zip(self.model.names, self.expressions[photo], strict=True)
        return float(sum(value for name, value in values if name in SMILE_KEYS)) / len(SMILE_KEYS)

    @cached_property
    def vertices(self) -> Floats:
        """(photos, vertices, 3) the head with each photo's expression."""
        modes = self.model.modes.reshape(-1, self.model.modes.shape[2])
        values = (np.r_[self.identity, one].astype(np.float32) for one in self.expressions)
        return np.array(
            [(modes @ one).reshape(-1, 3) + self.model.library.mean for one in values], float
        )

    @cached_property
    def normals(self) -> Floats:
        """(photos, vertices, 3) of the skin."""
        return np.array([vertex_normals(one, self.model.library.skin) for one in self.vertices])

    def linearise(self, photo: int, points: SurfacePoints) -> tuple[Floats, Floats]:
        """Where a photo shows the points, (n, 3) as in `Pose.linearise`, and (n, 3, unknowns)."""
        seen, by_point, by_pose = self.poses[photo].linearise(points.on(self.vertices[photo]))
        # Blending a triangle's three corners and projecting them is one product for each point.
        blend = (by_point[:, :, None] * points.weights[:, None, :, None]).reshape(-1, 3, 9)
        at_corners = self.model.modes[points.vertices].reshape(len(seen), 9, -1)
        by_mode = blend.astype(np.float32) @ at_corners
        jacobian = np.zeros((len(seen), 3, self.unknowns), np.float32)
        jacobian[..., : len(self.identity)] = by_mode[..., : len(self.identity)]
        jacobian[..., self.expression_columns(photo)] = by_mode[..., len(self.identity) :]
        jacobian[..., self.pose_columns(photo)] = by_pose
        return seen, jacobian

    def moved(self, step: Floats) -> "Estimate":
        """After an (unknowns,) step."""
        photos = range(len(self.poses))
        return replace(
            self,
            identity=self.identity + step[: len(self.identity)],
            expressions=self.expressions + [step[self.expression_columns(n)] for n in photos],
            poses=tuple(self.poses[n].moved(step[self.pose_columns(n)]) for n in photos),
        )
