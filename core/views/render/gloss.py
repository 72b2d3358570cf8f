"""How a surface reflects one lamp: Lambert's law, and a GGX highlight that fibres stretch."""

import math
from dataclasses import dataclass

import numpy as np

from ...arrays import Floats
from ...geometry.mesh import unit
from ...geometry.raster import Fragments
from ..plan.lighting import Lamp
from .engine import highlight_widths, specular_share, translucency
from .gbuffer import GBuffer


@dataclass(frozen=True, eq=False)
class Gloss:
    """What a highlight depends on at each fragment, whatever the lamp."""

    normals: Floats  # (3, n): numpy is quicker along rows
    to_eye: Floats  # (3, n)
    facing: Floats  # (n,) the cosine between those two
    across: Floats  # (n,) the square of GGX's width, across the fibres
    along: Floats  # (n,)
    share: Floats  # (n,) by `specular_share`
    through: Floats  # (n,) by `translucency`
    fibres: Floats | None  # (3, n) their direction; None in a scene without any


def gloss_of(surfaces: GBuffer, fragments: Fragments) -> Gloss:
    batch = surfaces.batch
    to_eye = batch.with_twins(unit(surfaces.camera.position - surfaces.vertices))
    at_vertices = np.hstack([surfaces.normals, to_eye], dtype=np.float32)
    normals, to_eye = np.vsplit(fragments.interpolate(at_vertices, surfaces.sides).T.copy(), 2)
    normals /= np.sqrt(_dot(normals, normals) + 1e-12)
    materials = [part.material for part in batch.parts]
    by_part = [
        (*np.square(highlight_widths(one)), specular_share(one), translucency(one))
        for one in materials
    ]
    parts = batch.triangle_parts.take(fragments.triangles)
    across, along, share, through = np.array(by_part, np.float32).T.take(parts, axis=1)
    fibres = None
    if any(one.anisotropy for one in materials):
        fibres = batch.fibres.T.take(fragments.triangles, axis=1)
        fibres -= normals * _dot(normals, fibres)  # onto the smoothed surface
    return Gloss(
        normals, to_eye, _dot(normals, to_eye).clip(0), across, along, share, through, fibres
    )


def reflected(gloss: Gloss, lamp: Lamp) -> tuple[Floats, Floats]:
    """(n,) the diffuse and the specular share of a lamp's light that reaches the camera."""
    towards = lamp.direction.astype(np.float32)
    cosine = towards @ gloss.normals
    lit, seen = cosine.clip(0), gloss.facing
    # Squared cosines with the direction halfway from the lamp to the eye.
    length = 2 + 2 * (towards @ gloss.to_eye) + 1e-5
    to_normal = np.minimum((lit + seen) ** 2 / length, 1)
    # A lamp that is no point spreads the highlight, by half its angular radius in the normal.
    spread = (math.radians(lamp.size) / 4) ** 2 + 1e-5
    alpha2 = across = gloss.across + spread
    slopes = (1 - to_normal) / across
    if gloss.fibres is not None:
        along = gloss.along + spread
        to_fibre = (towards @ gloss.fibres + _dot(gloss.to_eye, gloss.fibres)) ** 2 / length
        slopes += to_fibre * (1 / along - 1 / across)
        alpha2 = np.minimum(np.sqrt(across * along), 1)
    facets = 1 / (alpha2 * (to_normal + slopes) ** 2)  # pi times GGX's distribution
    masking = (lit + np.sqrt(alpha2 + (1 - alpha2) * lit**2)) * (
        seen + np.sqrt(alpha2 + (1 - alpha2) * seen**2)
    )
    return (1 - gloss.share) * (
        lit + gloss.through * (lit - cosine)
    ), gloss.share * facets * lit / masking


def _dot(one: Floats, other: Floats) -> Floats:
    return np.einsum("dn,dn->n", one, other)
