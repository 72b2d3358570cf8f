"""The light of one view, in the form that both engines take."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from ...arrays import Floats
from ...colour import LUMINANCE
from .framing import turn
from .presets import DATA, LightPreset, Setup
from .spread import Spread

SKY_SHAPE = (16, 32)  # rows and columns; skin blurs anything finer, and the sun is a lamp
WHITE_BALANCE = 0.8  # how much of an HDRI's cast is removed, as a camera would
# An HDRI is metered on four facets of a face: its front, each cheek and the forehead. These are
# the azimuth and elevation of their normals in degrees, the front first.
METERED_FACETS = ((0, 0), (-45, 0), (45, 0), (0, 40))
# The brightest facet's weight against the front's, which keeps a sunlit cheek from burning out.
HIGHLIGHT_WEIGHT = 0.45


@dataclass(frozen=True, eq=False)
class Lamp:
    direction: Floats  # (3,) towards the lamp, in the head frame
    colour: Floats  # (3,) linear; at 1, a surface that faces the lamp shows its texture's colour
    size: float  # degrees across


@dataclass(frozen=True, eq=False)
class Lighting:
    lamps: tuple[Lamp, ...]
    ambient: Floats  # (3,) multiplies the sky
    environment: str  # the sky's name; "" is even and white
    rotation: float  # degrees that the sky is turned about +Y
    texture: str  # "albedo", or "photo" for the atlas in the photo's own light


def direction(azimuth: float, elevation: float) -> Floats:
    """Azimuth 0 is +Z and 90 is +X; elevation 90 is +Y."""
    return turn(1, azimuth) @ turn(0, -elevation)[:, 2]


def angles_of(towards: Floats) -> tuple[float, float]:
    """The azimuth and elevation of a direction, in degrees."""
    x, y, z = towards
    return math.degrees(math.atan2(x, z)), math.degrees(math.atan2(y, math.hypot(x, z)))


@cache
def sky_cells(shape: tuple[int, int] = SKY_SHAPE) -> tuple[Floats, Floats]:
    """The directions (n, 3) and solid angles (n,) of a panorama's cells, top row first.

    The layout is that of Blender's environment textures. In the head frame, +X is in the middle of
    the panorama and +Z three quarters across. The solid angles are divided by pi so that an even
    white sky lights a surface with exactly 1.
    """
    rows, columns = shape
    edges = np.cos(np.linspace(0, np.pi, rows + 1))
    polar, around = np.meshgrid(
        (np.arange(rows) + 0.5) * np.pi / rows,
        ((np.arange(columns) + 0.5) / columns - 0.5) * 2 * np.pi,
        indexing="ij",
    )
    axes = np.sin(polar) * np.cos(around), np.cos(polar), np.sin(polar) * np.sin(around)
    return np.stack(axes, -1).reshape(-1, 3), np.repeat(-np.diff(edges) * 2 / columns, columns)


@cache
def environment(name: str) -> tuple[Floats, tuple[Lamp, ...]]:
    """An HDRI as scripts/build_environments.py reduced it: a (16, 32, 3) sky, and its lamps."""
    if not name:
        return np.ones((*SKY_SHAPE, 3), np.float32), ()
    with np.load(DATA / "environments.npz") as stored:
        # A row is a lamp's direction, colour and size.
        lamps = tuple(Lamp(row[:3], row[3:6], float(row[6])) for row in stored[f"{name}_lamps"])
        return stored[f"{name}_sky"].astype(np.float32), lamps


def draw_lighting(
    preset: LightPreset, yaw: float, index: int, count: int, rng: np.random.Generator
) -> Lighting:
    """The light for view `index` of `count`, in which the head is turned by `yaw` degrees."""

    def draw(spread: Spread) -> float:
        return spread.at(rng.random(), index, count)

    setup: Setup = preset.setups[rng.integers(len(preset.setups))]
    side = -1 if setup.mirror and rng.random() < 0.5 else 1
    ahead = -yaw if setup.follow == "camera" else 0.0
    lamps = [
        Lamp(
            direction(ahead + side * draw(lamp.azimuth), draw(lamp.elevation)),
            draw(lamp.strength) * np.array(lamp.colour),
            draw(lamp.size),
        )
        for lamp in setup.lamps
    ]
    ambient, rotation = np.full(3, draw(setup.ambient)), 0.0
    if setup.environment:
        rotation = rng.uniform(0, 360)
        ambient = ambient * _exposure(setup.environment, -yaw - rotation)
        suns = environment(setup.environment)[1]
        lamps += [Lamp(turn(1, rotation) @ s.direction, s.colour * ambient, s.size) for s in suns]
    return Lighting(tuple(lamps), ambient, setup.environment, rotation, setup.texture)


def _exposure(name: str, azimuth: float) -> Floats:
    """The (3,) gain that exposes and balances a face seen from `azimuth` in the sky's frame."""
    sky, lamps = environment(name)
    cells, areas = sky_cells()
    normals = np.array([direction(azimuth + across, up) for across, up in METERED_FACETS])
    lit = ((normals @ cells.T).clip(0) * areas) @ sky.reshape(-1, 3)
    for lamp in lamps:
        lit += np.outer((normals @ lamp.direction).clip(0), lamp.colour)
    balance = lit.mean(0) ** -WHITE_BALANCE
    brightness = (lit * balance) @ LUMINANCE
    metered = (1 - HIGHLIGHT_WEIGHT) * brightness[0] + HIGHLIGHT_WEIGHT * brightness.max()
    return balance / metered
