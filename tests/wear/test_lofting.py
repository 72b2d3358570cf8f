"""Lofts and sweeps are closed, face outwards and have the volume that their measures give."""

import numpy as np
import pytest

from face_from_photo.core.parts.lofting import joined, sweep

SECTION_AREA = 1 - 4 * 0.02  # a unit square less its four cut corners
UP = np.array([0.0, 0, 1])


def volume(patches):
    topology, vertices = joined([patches])
    return np.linalg.det(vertices[topology.triangles]).sum() / 6


def test_a_bar_and_its_mirror_image():
    bar = sweep(np.outer([1, 2, 4], [0.01, 0, 0]) + 0.5, UP, 0.004, 0.002)
    assert volume([bar]) == pytest.approx(0.03 * 0.004 * 0.002 * SECTION_AREA)
    assert volume([bar.mirrored()]) == pytest.approx(volume([bar]))


def test_a_loop_has_no_seam():
    turn = np.arange(61) % 60 * np.pi / 30
    ring = sweep(0.02 * np.column_stack([np.cos(turn), np.sin(turn), 0 * turn]), UP, 0.003, 0.003)
    assert len(joined([[ring]])[1]) == 60 * 8
    assert volume([ring]) == pytest.approx(2 * np.pi * 0.02 * 0.003**2 * SECTION_AREA, rel=0.01)
