"""A library may have faces alone, with no skull, ears or neck for things to rest on."""

from dataclasses import replace

import numpy as np
import pytest
from drawn_wear import beanie, draw, glasses, scarf

from face_from_photo.core.geometry.mesh import Tissue
from face_from_photo.core.options import HeadOptions
from face_from_photo.core.parts.glasses import glasses_pieces
from face_from_photo.core.parts.headwear import headwear_pieces


def face_alone(shape):
    """The rest of the mesh stays, but is no longer skin."""
    library, topology = shape.library, shape.library.topology
    first = library.mean[topology.corners[np.cumsum(topology.sizes) - 1]]
    groups = np.where(
        (first[:, 2] < 0.04) | (abs(first[:, 1]) > 0.09), Tissue.MOUTH, topology.groups
    )
    face = replace(library, topology=replace(topology, groups=groups), ears=0 * library.ears)
    return replace(shape, library=face)


def test_temples_reach_to_where_the_ears_would_be():
    drawn = draw(glasses())
    (piece,) = glasses_pieces(face_alone(drawn.shape), [drawn.sighting])
    assert piece.vertices[:, 2].min() == pytest.approx(-0.037, abs=0.01)


@pytest.mark.parametrize("thing", [beanie, scarf])
def test_headwear_has_a_back(thing):
    drawn = draw(thing((190, 30, 40)))
    (piece,) = headwear_pieces(face_alone(drawn.shape), [drawn.sighting], HeadOptions())
    assert -0.16 < piece.vertices[:, 2].min() < -0.085
