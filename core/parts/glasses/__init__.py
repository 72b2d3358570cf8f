"""Glasses: a frame and lenses, fitted to the photo's.

This package works in the glasses' own frame, in millimetres as opticians do. It has the head
frame's axes, and its origin is between the eyes, as far forward as they reach.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...arrays import Floats
from ...material import Material
from ...shape.shape import Shape
from ...vision import landmarks as lm
from ...vision.labels import GLASSES, Label
from ...vision.sighting import Sighting
from ..attachment import Piece
from ..lofting import Patch, joined
from .bars import Bars, bars_of
from .edges import sharpened
from .fittings import bridge_level, fittings_of
from .frame import ACETATE, bridge_of, clear_parts_of, front_of, lens_of, seated, temple_of
from .outline import parsed_rims, rims_of
from .seat import wearer_of
from .tint import CLEAR, lens_material
from .view import View

# A ring of landmarks just outside the lids, which any lens covers, and the share of it that the
# parser must take for glasses. Those that are pushed up on the hair do not reach it.
ROUND_EYE = np.array([130, 25, 110, 24, 23, 22, 26, 112, 229, 230, 231, 247, 30, 29, 27, 28, 56])
WORN = 0.4
SIDE_ON = 0.5  # the cosine of the turn beyond which the front is too flat to show its edges
PLASTIC, METAL = (0.22, 1.5), (0.3, 2.4)  # roughness, and an index that gives wire its shine
SILICONE = Material(0.3, 1.45, colour=(0.6, 0.58, 0.55), opacity=0.4)


def glasses_pieces(shape: Shape, sightings: Sequence[Sighting]) -> list[Piece]:
    """The glasses that the main photo shows on the eyes, if any."""
    if not wears_glasses(shape, sightings[0]):
        return []
    view = View(wearer_of(shape), sightings[0], shape.cameras[0])
    belief = parsed_rims(view)
    rims = rims_of(belief.weights, view)
    dark = lens_material(rims, view) is not CLEAR
    if view.towards[2] > SIDE_ON:
        rims = sharpened(belief, view, dark)
    bridge, lenses = bridge_level(rims, view), lens_material(rims, view)
    bars = bars_of(rims, bridge, view, lenses is not CLEAR)
    fittings = fittings_of(rims, bridge, bars, view)
    worn = seated(rims, bars, view.wearer)
    forward = [0, 0, worn.seat.ahead - rims.seat.ahead]
    made = worn, bars, replace(fittings, hinge=fittings.hinge + forward), view.wearer

    def placed(patches: list[Patch]) -> list[Patch]:
        return [
            replace(one, vertices=view.wearer.to_head(worn.seat.worn(one.vertices)))
            for one in patches
        ]

    parts = {
        "Frame": (_stock(bars, bars.colour), [bridge_of(*made), *_paired(front_of(*made))]),
        "Temples": (_stock(bars, fittings.temple_colour), _paired(temple_of(*made))),
        "Lenses": (lenses, _paired([lens_of(worn, bars)])),
        "Pads": (SILICONE, _paired(clear_parts_of(*made))),
    }
    topology, vertices = joined([placed(patches) for _, patches in parts.values()])
    materials = {name: material for name, (material, _) in parts.items()}
    return [Piece("Glasses", topology, vertices, materials, "glasses")]


def wears_glasses(shape: Shape, sighting: Sighting) -> bool:
    """Whether the parser finds glasses round the eyes, as far as these show."""
    regions, camera = sighting.regions, shape.cameras[0]
    rings = shape.library.landmarks[np.r_[ROUND_EYE, lm.MIRROR[ROUND_EYE]]].on(shape.vertices)
    pixels = camera.project(rings)[:, :2]
    # From the side the far eye is behind the nose.
    turn = camera.position[0] / np.linalg.norm(camera.position)
    weights = (1 + 1.2 * turn * np.sign(rings[:, 0])).clip(0)
    glasses = weights @ regions.at(regions.of(*GLASSES), pixels)
    bare = weights @ regions.at(regions.of(Label.SKIN, Label.BROWS), pixels)
    return bool(glasses > WORN * max(glasses + bare, weights.sum() / 2))


def _paired(patches: list[Patch]) -> list[Patch]:
    return patches + [one.mirrored() for one in patches]


def _stock(bars: Bars, colour: Floats) -> Material:
    red, green, blue = colour.tolist()
    return Material(*(PLASTIC if bars.upper >= ACETATE else METAL), colour=(red, green, blue))
