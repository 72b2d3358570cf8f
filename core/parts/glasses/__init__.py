"""Glasses: a frame and lenses, fitted to the photo's.

This package works in the glasses' own frame, in millimetres as opticians do. It has the head
frame's axes, and its origin is between the eyes, as far forward as they reach.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...arrays import Floats
from ...geometry.camera import Camera
from ...geometry.mesh import unit
from ...material import Material
from ...shape.shape import Shape
from ...vision import landmarks as lm
from ...vision.labels import GLASSES, Label
from ...vision.sighting import Sighting
from ..attachment import Piece
from ..lofting import Patch, joined
from .bars import bars_of
from .edges import sharpened
from .fittings import bridge_level, fittings_of, matching, seen_temple
from .frame import bridge_of, clear_parts_of, front_of, lens_of, seated, temple_of
from .outline import parsed_rims, rims_of
from .seat import wearer_of
from .tint import CLEAR, lens_material
from .view import View

# A ring of landmarks just outside the lids, which any lens covers, and the share of it that the
# parser must take for glasses. Those that are pushed up on the hair do not reach it.
ROUND_EYE = np.array([130, 25, 110, 24, 23, 22, 26, 112, 229, 230, 231, 247, 30, 29, 27, 28, 56])
WORN = 0.45
BEFORE_EYE = np.linspace(0, 0.024, 7)  # metres, within which the lens is
FAR_EYE = 1.2  # times the sine of the turn: how much less it counts
# Cosines of the turn: beyond the first a rim is easily missed, and beyond the second the front is
# too flat to show its edges. The rims then match the temple.
TURNED, SIDE_ON = 0.8, 0.5
# Smoother wire sparkles in small pictures, and a higher index turns a black frame grey.
STOCK = Material(0.35, 1.4)
SILICONE = Material(0.3, 1.45, colour=(0.6, 0.58, 0.55), opacity=0.4)


def glasses_pieces(shape: Shape, sightings: Sequence[Sighting]) -> list[Piece]:
    """The glasses that the main photo shows on the eyes, if any. Another may show the temples."""
    if not _are_worn(shape, sightings[0], shape.cameras[0]):
        return []
    wearer, each = wearer_of(shape), zip(sightings, shape.cameras, strict=True)
    view, *others = (View(wearer, *one) for one in each)
    others = [one for one in others if _are_worn(shape, one.sighting, one.camera)]
    belief = parsed_rims(view)
    rims = rims_of(belief.weights, view)
    dark = lens_material(rims, view) is not CLEAR
    if view.towards[2] > SIDE_ON:
        rims = sharpened(belief, view, dark)
    bridge, lenses = bridge_level(rims, view), lens_material(rims, view)
    bars = bars_of(rims, bridge, view, lenses is not CLEAR)
    temple = seen_temple(rims, min([view, *others], key=lambda one: one.towards[2]))
    if temple and (view.towards[2] < SIDE_ON or (view.towards[2] < TURNED and not bars.upper)):
        bars = matching(temple)
    fittings = fittings_of(rims, bridge, bars, temple, view)
    worn = seated(rims, bars, wearer)
    forward = [0, 0, worn.seat.ahead - rims.seat.ahead]
    made = worn, bars, replace(fittings, hinge=fittings.hinge + forward), wearer

    def placed(patches: list[Patch]) -> list[Patch]:
        return [
            replace(one, vertices=wearer.to_head(worn.seat.worn(one.vertices))) for one in patches
        ]

    parts = {
        "Frame": (_stock(bars.colour), bridge_of(*made) + _paired(front_of(*made))),
        "Temples": (_stock(fittings.temple_colour), _paired(temple_of(*made))),
        "Lenses": (lenses, _paired([lens_of(worn, bars)])),
        "Pads": (SILICONE, _paired(clear_parts_of(*made))),
    }
    topology, vertices = joined([placed(patches) for _, patches in parts.values()])
    materials = {name: material for name, (material, _) in parts.items()}
    return [Piece("Glasses", topology, vertices, materials, "glasses")]


def _are_worn(shape: Shape, sighting: Sighting, camera: Camera) -> bool:
    """Whether the parser finds glasses round the eyes, as far as these show."""
    regions = sighting.regions
    rings = shape.library.landmarks[np.r_[ROUND_EYE, lm.MIRROR[ROUND_EYE]]].on(shape.vertices)
    # From the side the lens is beside the eye in the picture, and the far eye is behind the nose.
    ahead = rings + np.outer(BEFORE_EYE, [0, 0, 1])[:, None]
    pixels = camera.project(np.vstack(ahead))[:, :2].reshape(len(ahead), -1, 2)
    weights = (1 + FAR_EYE * unit(camera.position)[0] * np.sign(rings[:, 0])).clip(0)
    glasses = regions.at(regions.of(*GLASSES), pixels).max(0)
    bare = regions.at(regions.of(Label.SKIN, Label.BROWS), pixels[0]) * (1 - glasses)
    return bool(weights @ glasses > WORN * max(weights @ (glasses + bare), weights.sum() / 2))


def _paired(patches: list[Patch]) -> list[Patch]:
    return patches + [one.mirrored() for one in patches]


def _stock(colour: Floats) -> Material:
    red, green, blue = colour.tolist()
    return replace(STOCK, colour=(red, green, blue))
