"""The kinds of curl, and pictures of a lock of each for the cards."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ...arrays import Floats, Pixels
from ...vision.masks import FRACTION_BITS
from .picture import Picture


@dataclass(frozen=True)
class Curl:
    """Lengths are metres."""

    name: str
    radius: float  # of the helix that a lock winds along
    pitch: float  # along the lock, for one turn
    lock: float  # the width of one
    longest: float  # of a card
    fuzz: float  # how far loose ends stand off the hair's mass
    waves: float  # how far neighbouring locks swing together, from 0 to 1
    roughness: float

    @property
    def tight(self) -> bool:
        """Whether it winds so closely that its strands seem to run every way."""
        return self.pitch < 10 * self.radius


STRAIGHT = Curl("Straight", 0.0005, 0.09, 0.005, 0.26, 0.0055, 0.12, 0.36)
WAVY = Curl("Wavy", 0.002, 0.05, 0.005, 0.18, 0.009, 0.9, 0.4)
CURLY = Curl("Curly", 0.0045, 0.017, 0.004, 0.06, 0.012, 0.8, 0.46)
COILY = Curl("Coily", 0.0018, 0.005, 0.0018, 0.022, 0.0045, 0.0, 0.7)
CURLS = (STRAIGHT, WAVY, CURLY, COILY)

# The disorder of a photo's strands from which hair is wavy, and curly. Short hair is more tousled.
LONG_DISORDERS, SHORT_DISORDERS = (0.2, 0.35), (0.33, 0.45)
# Short hair is in coils if two of three things hold: its strands are in disorder, they are too fine
# to show singly, and it is too thin for a ringlet.
COIL_SHARPNESS, COIL_THICKNESS = 0.3, 0.02
OVERSAMPLING = 2
SHADES = 10  # strands are drawn from the darkest to the lightest, as those on top get most light
STRANDS_PER_TEXEL = 1.1  # across a card
UNEVEN = 0.022  # metres over which the strands of a card end
LOOSE = 0.2  # the share of strands that stray from their lock


def curl_of(pictures: Sequence[Picture], hangs: bool, thickness: float) -> Curl:
    if not pictures:
        return STRAIGHT
    weights = [float(one.trust.sum()) for one in pictures]
    disorder, sharpness = np.average([(p.disorder, p.sharpness) for p in pictures], 0, weights)
    curl = CURLS[int(np.searchsorted(LONG_DISORDERS if hangs else SHORT_DISORDERS, disorder))]
    thin, fine = thickness < COIL_THICKNESS, sharpness < COIL_SHARPNESS
    return COILY if not hangs and sum((curl is CURLY, thin, fine)) > 1 else curl


def draw_locks(
    curl: Curl,
    sizes: Floats,
    density: Floats,
    tile: tuple[int, int],
    random: np.random.Generator,
) -> tuple[Floats, Pixels]:
    """A picture for each of the (n, 2) widths and lengths, `tile` texels wide and high.

    Gives (n, height, width) brightness, about zero with a deviation of one, and alpha. The roots
    are at the top. `density` is each picture's share of the usual number of strands.
    """
    width, height = (side * OVERSAMPLING for side in tile)
    lines, shades = [], []
    for number, ((wide, long), share) in enumerate(zip(sizes, density, strict=True)):
        count = max(3, round(STRANDS_PER_TEXEL * tile[0] * share))
        points, shade = _strands(curl, wide, long, count, random)
        points = (points * [width, height] + [number * width, 0]) * 2**FRACTION_BITS
        lines.append(np.stack([points[:, :-1], points[:, 1:]], 2).reshape(-1, 2, 2))
        shades.append(shade[:, 1:].ravel())
    segments = np.vstack(lines).astype(np.int32)
    levels = ((np.concatenate(shades) / 5 + 0.5) * SHADES).clip(0, SHADES - 1).astype(int)
    canvas = np.zeros((height, width * len(sizes)), np.uint8)
    for level in range(SHADES):
        code = (255 * (level + 1) // SHADES,)
        cv2.polylines(canvas, segments[levels == level], False, code, 1, cv2.LINE_8, FRACTION_BITS)
    small = tile[0] * len(sizes), tile[1]
    summed, cover = (
        cv2.resize(one.astype(np.float32), small, interpolation=cv2.INTER_AREA)
        for one in (canvas, canvas > 0)
    )
    shade = (summed - cover * canvas[canvas > 0].mean()) / (cover + 0.1)
    shade /= shade[cover > 0].std() + 1e-6
    # A card's root is hidden by fading it in, and nothing is drawn on its border.
    rows, columns = ((np.arange(side) + 0.5) / side for side in tile[::-1])
    fade = (rows / 0.12).clip(0, 1)[:, None] * (np.minimum(columns, 1 - columns) * 14).clip(0, 1)
    shade, cover = (one.reshape(tile[1], -1, tile[0]).swapaxes(0, 1) for one in (shade, cover))
    return shade, ((1.35 * cover).clip(0, 1) * fade * 255).astype(np.uint8)


def _strands(
    curl: Curl, width: float, length: float, count: int, random: np.random.Generator
) -> tuple[Floats, Floats]:
    """(count, steps, 2) points from 0 to 1 across and down a card, and how light each is."""
    steps = int(np.clip(8 * length / curl.pitch, 10, 48))
    locks = max(2, round(0.8 * width / max(curl.lock, 1.6 * curl.radius)))
    lock = random.integers(locks, size=count)
    loose = random.random((count, 1)) < LOOSE

    def by_lock(low: float, high: float) -> Floats:
        return random.uniform(low, high, locks)[lock, None]

    def by_strand(deviation: float) -> Floats:
        return random.normal(0, deviation, (count, 1))

    start = abs(by_strand(0.08))
    end = 1 - (by_lock(0, 0.6) + abs(by_strand(0.5))) * min(UNEVEN / length, 0.35)
    along = start + (end.clip(0.3) - start) * np.linspace(0, 1, steps)
    turns = along * length / (curl.pitch * by_lock(0.75, 1.3)) + by_lock(0, 1)
    phase = 2 * np.pi * (turns + by_strand(0.025) + loose * by_strand(0.3))
    radius = curl.radius * by_lock(0.6, 1.2)
    room = max(width - 2 * curl.radius - curl.lock, width / 3)
    middle = ((lock[:, None] + by_lock(0.2, 0.8)) / locks - 0.5) * room
    # The strands of a lock draw together towards its tip, and the locks towards the card's middle.
    offset = by_strand(0.36 * curl.lock)
    x = middle * (1 - 0.3 * along**2) + offset * (1 - 0.65 * along**2) + radius * np.sin(phase)
    x += along * (by_lock(-0.08, 0.08) + loose * by_strand(0.14)) * width
    y = along + (0.7 * radius * np.cos(phase) + by_strand(0.25 * curl.radius)) / length
    in_front = np.cos(phase + 0.8) * min(1.0, 5 * curl.radius / curl.pitch)
    # A lock is round, so its sides and its root are in the shade.
    shade = by_strand(0.55) + by_lock(-0.6, 0.6) + 1.4 * in_front + 0.7 * along
    shade = shade - abs(offset / (0.36 * curl.lock)).clip(0, 1.6) * 0.7 + 0.2
    return np.dstack([x / width + 0.5, y]).clip(0.01, 0.99), shade
