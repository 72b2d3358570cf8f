"""The hair's polygons: a solid base over each mass, and a card along each guide."""

from dataclasses import dataclass

import cv2
import numpy as np

from ...arrays import Floats, Ints, Mask, Pixels
from ...geometry.mesh import flipped, unit
from ...material import ALBEDO, ALPHA, Material
from ...ramp import Ramp
from . import chart
from .curl import Curl, draw_locks
from .growth import Growth
from .guides import Guides
from .painting import UNIT_GAIN, Painting, gained
from .volume import Mass

# Lengths are metres.
BASE_ROUGHNESS, BASE_SHINE = 0.7, 0.4  # the base stands for hair in the shade, which hardly shines
BASE_SHADE = 1.0  # how much darker it is than the cards, in the contrasts of their locks
ANISOTROPY = 0.8
QUAD = 0.0095  # the side of the base's
OVERLAP = 0.008  # by which it passes the hair's edge, for its alpha to fade in
FUZZ_SHARE = 0.35  # of the hair's thickness, the most that is left to the cards alone
TUFTS = 0.004  # by which short hair stands up further
LEAST_LIFT = 0.0006  # of a card above the base
# The share of cards that stray, how much higher they stand, and their share of strands.
FLYAWAYS, FLYAWAY_LIFT, FLYAWAY_DENSITY = 0.1, 0.7, 0.14
PATTERNS, FLYAWAY_PATTERNS = 10, 2  # pictures of locks, which the cards share
CARD_CONTRAST = 0.5  # between high cards and low ones, beside that within a card
OVER_PHOTO = 0.5  # of a card's own contrast is left out where the photo's shows
FLAT_SHARE = 0.15  # of its volume, that the hair keeps when its key is at 0


@dataclass(frozen=True, eq=False)
class Sheet:
    """Quads with one material."""

    full: Floats  # (vertices, 3) with the photo's volume
    flat: Floats  # (vertices, 3) close on the scalp
    uv: Floats  # (vertices, 2)
    quads: Ints  # (quads, 4)
    material: Material


@dataclass(frozen=True, eq=False)
class Layers:
    """A mass, parted into its solid base and the room above that for the cards."""

    base: Floats  # (CELLS, CELLS, 3)
    flat: Floats  # (CELLS, CELLS, 3) the base with the key at 0
    normals: Floats  # (CELLS, CELLS, 3)
    room: Floats  # (CELLS, CELLS) metres


def layers_of(growth: Growth, random: np.random.Generator) -> Layers:
    mass, curl, tousled = growth.mass, growth.curl, growth.tousle
    rise = mass.outer - mass.inner
    thickness = np.linalg.norm(rise, axis=2)
    room = np.minimum(FUZZ_SHARE * thickness, curl.fuzz + TUFTS * tousled * (not curl.tight))
    lumps = chart.noise(random, 0.005).clip(-2, 2) * min(
        0.35, 1.5 * curl.radius / curl.pitch + 0.15 * tousled
    )
    base = mass.outer - unit(rise) * (room * (0.8 + lumps))[..., None]
    flat = mass.inner + FLAT_SHARE * (base - mass.inner)
    return Layers(base, flat, chart.normals_of(chart.blurred(base, chart.CELL)), room)


def base_sheet(mass: Mass, layers: Layers, painting: Painting, triangles: float) -> Sheet:
    """Rings round the chart's middle, evenly spaced on the hair, with about so many triangles."""
    arcs = np.linspace(1e-3, chart.RIM / chart.CELL, chart.CELLS)
    probes = _rings(arcs, 24)
    points, inside = chart.read(layers.base, probes), chart.read(mass.from_edge, probes) > 0
    steps = np.linalg.norm(np.diff(points, axis=0), axis=2) * (inside[1:] + 1e-3)
    way = np.r_[0, np.cumsum(steps.sum(1) / (inside[1:] + 1e-3).sum(1))]
    girth = np.linalg.norm(points - np.roll(points, 1, 1), axis=2).sum(1)[inside.any(1)]
    widest, covered = girth.max(initial=0), np.diff(way) @ inside[1:].mean(1)
    quad = max(QUAD, np.sqrt(2.2 * widest * covered / triangles))
    rows, columns = np.linspace(0, way[-1], int(way[-1] / quad) + 2), max(int(widest / quad), 12)
    places = _rings(np.interp(rows, way, arcs), columns)
    index = np.arange(places.size // 2).reshape(-1, columns)
    quads = _quads(np.column_stack([index, index[:, 0]])[None])
    places = places.reshape(-1, 2)
    quads = quads[(chart.read(mass.from_edge, places)[quads] > -OVERLAP).any(1)]
    used, quads = np.unique(quads, return_inverse=True)
    places, shade = places[used], 1 - BASE_SHADE * painting.tones.contrast
    maps = {ALBEDO: cv2.convertScaleAbs(painting.colours, alpha=shade), ALPHA: painting.solid}
    return Sheet(
        chart.read(layers.base, places),
        chart.read(layers.flat, places),
        flipped(painting.square.shares(places).clip(0, 1)),
        quads.reshape(-1, 4),
        Material(BASE_ROUGHNESS, _ior(painting, BASE_SHINE), maps, two_sided=True),
    )


def card_sheet(
    guides: Guides, layers: Layers, painting: Painting, curl: Curl, random: np.random.Generator
) -> Sheet:
    """Each card is a strip of two vertices abreast, from its root to its tip."""
    count, points = guides.places.shape[:2]
    places = guides.places[:, :, None] + guides.across[:, :, None] * np.array([[-1], [1]])
    flyaway = random.random(count) < FLYAWAYS
    lift = _lifts(count, points, flyaway, curl, random)
    light = (lift.mean((1, 2)).clip(0, 1) - 0.5) * 3.5
    lift = lift * chart.read(layers.room, places)
    up = chart.read(layers.normals, places)
    full = chart.read(layers.base, places) + up * (LEAST_LIFT + lift)[..., None]
    flat = chart.read(layers.flat, places) + up * (LEAST_LIFT + 2 * FLAT_SHARE * lift)[..., None]
    colours, alpha, uv = _card_maps(guides, places, flyaway, light, painting, curl, random)
    maps = {ALBEDO: colours, ALPHA: alpha}
    return Sheet(
        full.reshape(-1, 3),
        flat.reshape(-1, 3),
        uv.reshape(-1, 2),
        _quads(np.arange(count * points * 2).reshape(count, points, 2)),
        Material(curl.roughness, _ior(painting, 1), maps, two_sided=True, anisotropy=ANISOTROPY),
    )


def _ior(painting: Painting, shine: float) -> float:
    mirrored = np.sqrt(shine * painting.tones.reflectance)
    return round(float((1 + mirrored) / (1 - mirrored)), 3)


def _rings(arcs: Floats, columns: int) -> Floats:
    angles = np.arange(columns) * 2 * np.pi / columns
    return chart.MIDDLE + arcs[:, None, None] * np.column_stack([np.sin(angles), np.cos(angles)])


def _quads(grids: Ints) -> Ints:
    """(n, rows, columns) vertex numbers -> (quads, 4)."""
    corners = grids[:, :-1, :-1], grids[:, 1:, :-1], grids[:, 1:, 1:], grids[:, :-1, 1:]
    return np.stack(corners, -1).reshape(-1, 4)


def _lifts(
    count: int, points: int, flyaway: Mask, curl: Curl, random: np.random.Generator
) -> Floats:
    """(count, points, 2) each vertex's height above the base, as a share of the room there."""
    along = np.linspace(0, 1, points)[:, None]

    def by_card(low: float, high: float) -> Floats:
        return random.uniform(low, high, (count, 1, 1))

    height = (
        by_card(0.1, 0.8) * Ramp(-0.1, 0.45)(along)
        + (0.3 if curl.tight else 1.1) * by_card(0, 1) ** 2 * along**2
    )
    height = height + flyaway[:, None, None] * FLYAWAY_LIFT * (0.3 + along) * by_card(0.5, 1.3)
    tumble = min(0.9, 0.3 + 2.5 * curl.radius / curl.pitch)
    roll = tumble * (by_card(-1, 1) + by_card(-1, 1) * (along - 0.5)) * np.array([-1, 1])
    return (height * (1 + roll)).clip(0)


def _card_maps(
    guides: Guides,
    places: Floats,
    flyaway: Mask,
    light: Floats,
    painting: Painting,
    curl: Curl,
    random: np.random.Generator,
) -> tuple[Pixels, Pixels, Floats]:
    """The cards' colours and alpha, with a tile for each, and the (cards, points, 2, 2) UVs."""
    count, points = places.shape[:2]
    size = len(painting.colours)
    # Straight strands change little along their length, and need fewer texels there.
    stretch = 1.0 if curl.tight else 2.0
    aspect = np.median(guides.lengths) / guides.width / stretch
    columns = int(np.clip(np.ceil(np.sqrt(count * aspect)), 1, count))
    rows = -(-count // columns)
    width, height = max(size // columns, 4), max(size // rows, 4)
    padded = np.resize(np.arange(count), rows * columns)

    def tiled(tiles: Pixels) -> Pixels:
        grid = tiles.reshape(rows, columns, height, width).swapaxes(1, 2)
        return grid.reshape(rows * height, columns * width)

    # Each texel's place in the painting is bilinear in its card's vertices.
    down = (np.arange(height) + 0.5) / height * (points - 1)
    along = (1 - abs(down[:, None] - np.arange(points))).clip(0).astype(np.float32)
    right = (np.arange(width) + 0.5) / width
    across = np.kron([1 - right, right], np.eye(2)).astype(np.float32)
    corners = (painting.square.shares(places[padded]) * size - 0.5).astype(np.float32)
    edges = along @ corners.reshape(rows, columns, points, 4).swapaxes(1, 2).reshape(
        rows, points, -1
    )
    texels = (edges.reshape(-1, 4) @ across).reshape(rows * height, columns * width, 2)
    source = cv2.merge([*cv2.split(painting.colours), cv2.resize(painting.reach, (size, size))])
    found = cv2.remap(source, texels, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)

    lengths = np.quantile(guides.lengths, (np.arange(PATTERNS) + 0.5) / PATTERNS)
    lengths = np.r_[lengths, np.full(FLYAWAY_PATTERNS, np.median(lengths))]
    density = np.r_[np.ones(PATTERNS), np.full(FLYAWAY_PATTERNS, FLYAWAY_DENSITY)]
    sizes = np.column_stack([np.full(len(lengths), guides.width), lengths])
    shade, alpha = draw_locks(curl, sizes, density, (width, height), random)
    pattern = guides.lengths.argsort().argsort() * PATTERNS // count
    pattern = np.where(flyaway, PATTERNS + np.arange(count) % FLYAWAY_PATTERNS, pattern)[padded]
    shown = chart.read(painting.shown, guides.places).mean(1)
    contrast = painting.tones.contrast * (1 - OVER_PHOTO * shown)[padded, None, None]
    gain = shade[pattern] + CARD_CONTRAST * light[padded, None, None].astype(np.float32)
    gain = (UNIT_GAIN * (1 + contrast * gain)).clip(0, 255).astype(np.uint8)
    colours = gained(cv2.cvtColor(found, cv2.COLOR_RGBA2RGB), tiled(gain))
    opacity = cv2.multiply(cv2.extractChannel(found, 3), tiled(alpha[pattern]), scale=1 / 255)

    row, column = np.divmod(np.arange(count), columns)
    u = (column[:, None, None] + np.array([0, 1])) / columns
    v = (row[:, None, None] + np.linspace(0, 1, points)[:, None]) / rows
    return colours, opacity, flipped(np.stack(np.broadcast_arrays(u, v), -1))
