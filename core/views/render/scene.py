"""What an engine draws: posed meshes with their parts, a camera and lights."""

from collections.abc import Mapping
from dataclasses import dataclass

from ...arrays import Floats
from ...geometry.camera import Camera
from ...head import Head, Mesh, Part
from ..plan.lighting import Lighting
from ..plan.view import View

# Engines prepare their shadows once, with the lips parted so that the teeth get their light.
PARTED_LIPS = {"jawOpen": 0.2, "mouthUpperUpLeft": 0.3, "mouthUpperUpRight": 0.3}


@dataclass(frozen=True, eq=False)
class SceneObject:
    mesh: Mesh
    parts: tuple[Part, ...]
    vertices: Floats  # (vertices, 3) as it is posed


Objects = tuple[SceneObject, ...]


@dataclass(frozen=True, eq=False)
class Scene:
    objects: Objects
    camera: Camera
    lighting: Lighting
    seed: int  # of a path tracer's noise


def objects_of(head: Head, key_values: Mapping[str, float]) -> Objects:
    return tuple(
        SceneObject(mesh, tuple(head.parts_of(mesh)), mesh.posed(key_values))
        for mesh in head.meshes
    )


def resting_objects(head: Head) -> Objects:
    """The head in a pose that stands for all its expressions, to open an engine with."""
    moving = ("eye", "jaw", "mouth")
    steady = {name: value for name, value in head.key_values.items() if not name.startswith(moving)}
    return objects_of(head, steady | PARTED_LIPS)


def scene_of(head: Head, view: View) -> Scene:
    # The plan has posed the meshes already, to frame them.
    posed = zip(head.meshes, (view.vertices, *view.pieces), strict=True)
    objects = tuple(SceneObject(mesh, tuple(head.parts_of(mesh)), own) for mesh, own in posed)
    # With one seed, every picture would share its noise, and a network could learn that.
    seed = int(view.camera.focal * 1e3 + view.index) % 2**31
    return Scene(objects, view.camera, view.lighting, seed)
