"""What the two engines have in common."""

import math
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import ClassVar, Protocol

from ...arrays import Floats
from ...material import ALBEDO, Material
from ...notices import Tell
from .gbuffer import GBuffer
from .scene import Objects, Scene

USUAL_ALBEDO = 0.35  # the luminance of middling skin, in linear light
HAIR_TRANSLUCENCY = 0.5  # with none, the wisps on a fair head's outline are dark


@dataclass(frozen=True, eq=False)
class Drawing:
    colour: Floats  # (height, width, 4) linear light, premultiplied by the coverage in the last
    surfaces: GBuffer  # gives the class and the depth of each pixel


Draw = Callable[[Scene], Drawing]


class Engine(Protocol):
    """An engine's settings, which can be sent to a worker."""

    needs_blender: ClassVar[bool]

    def open(self, objects: Objects, threads: int, tell: Tell) -> AbstractContextManager[Draw]:
        """Prepare to draw scenes of these objects, in any pose. 0 threads is all cores."""


def specular_share(material: Material) -> float:
    """How much of a surface's shading is its GGX highlight; the rest is diffuse.

    Both engines scale the highlight by the texture's luminance, so that a black beard, which is
    painted on the skin, stays as black as in the photo. At USUAL_ALBEDO, the surface then mirrors
    what its material says.
    """
    return min(material.reflectance / USUAL_ALBEDO, 1.0)


def has_own_highlight(material: Material) -> bool:
    """Hair and plain plastic shine even when they are black, as they would at USUAL_ALBEDO."""
    return material.anisotropy > 0 or ALBEDO not in material.maps


def translucency(material: Material) -> float:
    """How much of the light on one side of a sheet also shows on its other."""
    return HAIR_TRANSLUCENCY if material.anisotropy and material.two_sided else 0.0


def highlight_widths(material: Material) -> tuple[float, float]:
    """GGX's width across the fibres and along them, as Blender's Principled BSDF has them."""
    aspect = math.sqrt(1 - 0.9 * material.anisotropy)
    return material.roughness**2 / aspect, material.roughness**2 * aspect
