"""Fixtures for all tests. Heavy imports are made late, so that a single test starts quickly."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from face_from_photo.core.geometry.camera import FRONT, Camera
from face_from_photo.core.geometry.mesh import SurfacePoints, Tissue, Topology
from face_from_photo.core.head import HAIR_KEY
from face_from_photo.core.material import Material


@pytest.fixture(scope="session")
def repository():
    return Path(__file__).parents[1]


@pytest.fixture(scope="session")
def astronaut(repository):
    """The path of the example photo."""
    return repository / "examples" / "astronaut.png"


@pytest.fixture(scope="session")
def astronaut_head(astronaut):
    """The example photo's head, with a small atlas. Shared: do not change its arrays."""
    from face_from_photo.core.options import HeadOptions
    from face_from_photo.core.pipeline.reconstruct import reconstruct

    return reconstruct([astronaut], HeadOptions(atlas_size=512))


@pytest.fixture(scope="session")
def bald_head(astronaut_head):
    """The same without its pieces."""
    return replace(astronaut_head, parts=tuple(astronaut_head.parts_of(astronaut_head.mesh)))


@pytest.fixture
def empty_scene():
    """The scene of a fresh, empty Blender file."""
    import bpy

    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return bpy.context.scene


@pytest.fixture(scope="session")
def patch_head():
    """A bumpy sheet of quads with all that a head has, and no symmetry to hide a mistake."""
    from face_from_photo.core.parts.tissues import head_of_tissues

    random = np.random.default_rng(0)
    side = 9
    grid = np.stack(np.meshgrid(np.linspace(0, 1, side), np.linspace(0, 1, side)), -1)
    grid = grid.reshape(-1, 2)
    vertices = np.column_stack([(grid - 0.5) * [0.15, 0.2], random.uniform(0.08, 0.09, side**2)])
    first = np.arange(side**2).reshape(side, side)[:-1, :-1].ravel()
    corners = (first[:, None] + [0, 1, side + 1, side]).ravel()
    parts = np.full(len(first), Tissue.SKIN)
    parts[:3] = Tissue.EYES, Tissue.TEETH, Tissue.MOUTH
    topology = Topology(corners, np.full(len(first), 4), grid[corners], parts)

    roll = np.array([[0.96, -0.28, 0], [0.28, 0.96, 0], [0, 0, 1]])
    camera = Camera(roll @ FRONT, np.array([0.01, -0.02, 0.7]), 90.0, np.array([17, 26]), (40, 48))
    on_skin = np.repeat(parts == Tissue.SKIN, 4)[:, None]
    values = {"jawOpen": 0.5, "eyeBlinkLeft": 0.0, HAIR_KEY: 1.0}
    return head_of_tissues(
        topology=topology,
        vertices=vertices,
        shape_keys={name: random.normal(0, 0.002, vertices.shape) for name in values},
        key_values=values,
        landmarks=SurfacePoints(topology.triangles[:70], random.dirichlet([1, 1, 1], 70)),
        maps={
            name: random.integers(0, 256, (*size, 3), np.uint8)
            for name, size in {"albedo": (32, 32), "lit": (32, 32), "photo": (48, 40)}.items()
        },
        photo_uv=np.where(on_skin, 0.25 + topology.uv / 2, topology.uv),
        camera=camera,
    )


@pytest.fixture(scope="session")
def with_cards():
    """Gives a head two more parts: a red card beside it, and a checked one before its brow."""
    from face_from_photo.core.parts.attachment import Piece, attach

    square = np.array([[0.0, 0], [1, 0], [1, 1], [0, 1]])
    quad = Topology(np.arange(4), np.array([4]), square, np.array([0]))
    corners = np.pad(square * 0.04, ((0, 0), (0, 1)))
    checks = np.array([[[0, 0, 255], [0, 255, 0]], [[0, 255, 0], [0, 0, 255]]], np.uint8)
    checked = Material(0.9, 1.1, {"albedo": checks.repeat(16, 0).repeat(16, 1)})

    def attached(head):
        red = Material(0.8, 1.2, colour=(0.5, 0.0, 0.0))
        cards = ("Red", red, [0.11, 0, 0.02]), ("Checked", checked, [-0.02, 0.04, 0.13])
        pieces = (
            Piece(name, quad, corners + place, {name: material}, "occluder", rigid=False)
            for name, material, place in cards
        )
        return attach(head, pieces)

    return attached


@pytest.fixture(scope="session")
def dressed():
    """Gives a head, in place of its own pieces, a card of hair and glasses of two quads."""
    from face_from_photo.core.parts.attachment import Piece, attach

    random = np.random.default_rng(1)
    square = np.array([[0.0, 0], [1, 0], [1, 1], [0, 1]])
    corners = np.pad(square * 0.04, ((0, 0), (0, 1)))
    quad = Topology(np.arange(4), np.array([4]), square, np.array([0]))
    pair = Topology(np.arange(8), np.array([4, 4]), np.vstack([square] * 2), np.arange(2))
    maps = {
        "albedo": random.integers(0, 256, (16, 16, 3), np.uint8),
        "alpha": random.integers(0, 256, (16, 16), np.uint8),
    }
    strands = {"Hair": Material(0.4, 1.5, maps, two_sided=True, anisotropy=0.75)}
    volume = {HAIR_KEY: np.tile([0, 0.01, 0.01], (4, 1))}
    hair = Piece("Hair", quad, corners + np.array([0, 0.08, 0.1]), strands, "hair", True, volume)
    plastics = {
        "Frame": Material(0.3, 1.5, colour=(0.5, 0.0, 0.0)),
        "Lenses": Material(0.1, 1.5, colour=(0.0, 0.0, 0.5), opacity=0.25, two_sided=True),
    }
    places = np.vstack([corners + np.array([x, 0.01, 0.12]) for x in (-0.05, 0.01)])
    glasses = Piece("Glasses", pair, places, plastics, "glasses")
    return lambda head: attach(replace(head, parts=head.parts[:4]), [hair, glasses])
