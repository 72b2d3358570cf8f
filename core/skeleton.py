"""A head's joints, and linear blend skinning over them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from .arrays import Floats
from .errors import InputError
from .geometry.mesh import Tissue, Topology

# Each joint with its parent, which comes before it. Right and left are the person's own.
PARENTS = {"neck": None, "head": "neck", "eye.R": "head", "eye.L": "head"}
CHIN, PUPILS = 8, slice(68, 70)  # among a head's landmarks
# In distances between the pupils, from the origin between the ears. The head nods on the atlas
# vertebra, about 2 cm below the ear canals, and the neck bends at its base.
HEAD_JOINT, NECK_JOINT = np.array([0, -0.3, -0.1]), np.array([0, -1.7, -0.4])
# The skin follows the head fully down to the plane through the chin and the head's joint, and not
# at all from this many such distances below it.
NECK_BLEND = 0.8


@dataclass(frozen=True, eq=False)
class Skeleton:
    joints: Floats  # (joints, 3) at rest, in the order of PARENTS

    def posed(self, vertices: Floats, weights: Floats, rotations: Mapping[str, Floats]) -> Floats:
        """(n, 3) vertices with (n, joints) weights, after a (3, 3) rotation at some joints."""
        if unknown := rotations.keys() - PARENTS.keys():
            raise InputError(f"'{min(unknown)}' is not one of the joints {', '.join(PARENTS)}")
        transforms: dict[str | None, Floats] = {None: np.eye(4)}
        for (name, parent), pivot in zip(PARENTS.items(), self.joints, strict=True):
            local, rotation = np.eye(4), rotations.get(name, np.eye(3))
            local[:3] = np.column_stack([rotation, pivot - rotation @ pivot])
            transforms[name] = transforms[parent] @ local
        blended = np.tensordot(weights, np.array([transforms[name][:3] for name in PARENTS]), 1)
        return np.einsum("nij,nj->ni", blended[..., :3], vertices) + blended[..., 3]


def on_head_joint(count: int) -> Floats:
    """(count, joints) skin weights of what turns with the head as one body."""
    return np.tile(np.array([name == "head" for name in PARENTS], np.float32), (count, 1))


def fit_skeleton(
    topology: Topology, vertices: Floats, landmarks: Floats
) -> tuple[Skeleton, Floats]:
    """The skeleton inside a neutral head with these (70, 3) landmarks, and its skin weights."""
    pupils = landmarks[PUPILS]
    size = float(np.linalg.norm(pupils[1] - pupils[0])) or 1.0
    joints = np.array([NECK_JOINT * size, HEAD_JOINT * size, *pupils])
    _, down, forwards = landmarks[CHIN] - joints[1]
    normal = np.array([0, forwards, -down]) / np.hypot(forwards, down)
    with_head = np.clip(1 + (vertices - joints[1]) @ normal / (NECK_BLEND * size), 0, 1)
    weights = np.zeros((len(vertices), len(PARENTS)), np.float32)
    weights[:, 0], weights[:, 1] = 1 - with_head, with_head
    eyeballs, is_left = topology.vertices_of(Tissue.EYES), vertices[:, 0] > pupils[:, 0].mean()
    for joint, ball in ((2, eyeballs & ~is_left), (3, eyeballs & is_left)):
        if ball.any():
            joints[joint], weights[ball] = vertices[ball].mean(0), np.eye(len(PARENTS))[joint]
    return Skeleton(joints), weights
