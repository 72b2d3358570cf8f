"""A mass of hair's colours: the photos' where they show it, and strands like theirs elsewhere."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ...arrays import Floats, Pixels
from ...colour import LUMINANCE, decode_srgb, to_linear, to_srgb
from ...ramp import Ramp
from . import chart
from .curl import Curl
from .flow import turned
from .growth import Growth
from .picture import Picture, coarse_places
from .quilting import PATCH, quilt, unrolled
from .volume import Mass

FACING = Ramp(0.25, 0.6)  # the cosine towards the camera; a photo is smeared at less
MIRROR_WEIGHT = 0.3
CARRY = 0.012  # metres over which a seen colour gives way to the usual one at its height
BY_HEIGHT = 0.6  # how far unseen hair has the colour of its own height, as with dark roots
DARKEST = 14  # sRGB code; no hair is blacker, whatever the exposure
# A photo shows hair in its own shade, which a renderer adds again. This gain takes it out.
UNSHADED = 1.25
# A sheet mirrors the sky all over, where real strands shade each other. With keratin's own 0.046,
# black hair would turn grey, so the reflectance goes with the root of the hair's luminance.
REFLECTANCE, LEAST_REFLECTANCE = 0.05, 0.009
LOCK_CONTRAST, STRAND_CONTRAST = 0.6, 0.5  # of the hair's, that noise adds to the photo's patches
# Metres inside the hair's edge: over which it thickens, and stops showing the skin's colour.
HAIRLINE, OVER_SKIN = Ramp(-0.005, 0.002), Ramp(-0.005, 0.007)
SKIN_SHOWS = 0.6  # at the very edge
NAPE_FADE = 1.2  # short hair thins out this much more slowly at the nape and the sides
RAGGED, RAGGED_ENDS = 0.0018, 0.003  # metres by which strands pass the edge, as deviations
FREE_ENDS = 0.006  # metres of hanging ends that are left to the cards alone
UNIT_GAIN = 100  # gains are applied as 8-bit pictures, for speed; this code means 1


@dataclass(frozen=True, eq=False)
class Tones:
    """(3,) sRGB codes."""

    hair: Floats
    skin: Floats

    @property
    def luminance(self) -> float:
        """The hair's, in linear light."""
        return float(decode_srgb(self.hair.clip(DARKEST) / 255) @ LUMINANCE)

    @property
    def reflectance(self) -> float:
        return float(max(REFLECTANCE * self.luminance**0.5, LEAST_REFLECTANCE))

    def albedo(self, colours: Pixels) -> Pixels:
        """A photo's colours without the hair's own shade and sheen."""
        light = to_linear(np.arange(256, dtype=np.uint8)) * UNSHADED
        light -= np.minimum(0.7 * self.reflectance, light / 2) + (light - 0.6).clip(0) / 2
        return np.asarray(cv2.LUT(colours, to_srgb(light).clip(DARKEST)), np.uint8)

    @property
    def contrast(self) -> float:
        """How far locks differ in their codes. In light hair, scattered light evens them out."""
        return float(np.interp(self.hair @ LUMINANCE, (25, 100, 220), (0.24, 0.13, 0.05)))


@dataclass(frozen=True, eq=False)
class Painting:
    """Pictures over the square of the chart that has hair."""

    corner: Floats  # (2,) the place of its top left corner
    side: float  # in cells
    colours: Pixels  # (size, size, 3)
    solid: Pixels  # (size / 2, size / 2) the alpha of the mass itself
    reach: Pixels  # the same for its cards
    shown: Floats  # (CELLS, CELLS) over the whole chart: how far the colours are a photo's own
    tones: Tones

    def shares(self, places: Floats) -> Floats:
        """(..., 2) places on the chart -> from 0 to 1 across and down the pictures."""
        return (places - self.corner) / self.side


def paint(
    growth: Growth,
    pictures: Sequence[Picture],
    tones: Tones,
    size: int,
    random: np.random.Generator,
) -> Painting:
    mass, flow, curl = growth.mass, growth.flow, growth.curl
    left, top, width, height = cv2.boundingRect((mass.from_edge > -0.012).astype(np.uint8))
    side, half = max(width, height), size // 2
    left, top = (min(start, chart.CELLS - side) for start in (left, top))

    def enlarged(cells: Floats, texels: int) -> Floats:
        square = cells[top : top + side, left : left + side].astype(np.float32)
        return np.asarray(cv2.resize(square, (texels, texels)))

    normals = chart.normals_of(mass.outer)
    places = [picture.places(mass.outer).astype(np.float32) for picture in pictures]
    facing = [
        FACING(one.view.facing(mass.outer, normals)) * one.view.project(mass.outer)[1]
        for one in pictures
    ]
    shown = [
        weight * chart.read(picture.trust, coarse_places(own)) * mass.coverage
        for picture, own, weight in zip(pictures, places, facing, strict=True)
    ]
    broad = _broad_colours(mass, flow, pictures, places, shown, tones.hair)
    texel = side * chart.CELL / half
    locks, strands = _streaks(enlarged(_curled(flow, curl, random), half), texel, curl, random)
    detail = cv2.merge([1 + LOCK_CONTRAST * tones.contrast * locks] * 3)
    if pictures:
        length = max(min(curl.pitch, growth.length), PATCH)
        detail *= quilt(pictures, enlarged(unrolled(mass, flow), half), length, random)
    colours = cv2.resize(cv2.convertScaleAbs(enlarged(broad, half) * detail), (size, size))
    before = np.zeros((half, half), np.float32)
    for picture, own, weight in zip(pictures, places, facing, strict=True):
        trust = cv2.remap(picture.trust, enlarged(coarse_places(own), half), None, cv2.INTER_LINEAR)
        trust *= enlarged(weight, half)
        share = cv2.resize(trust / np.maximum(before + trust, 1), (size, size))
        seen = cv2.remap(picture.colours, enlarged(own, size), None, cv2.INTER_LINEAR)
        colours, before = cv2.blendLinear(seen, colours, share, 1 - share), before + trust
    gain = 1 + STRAND_CONTRAST * tones.contrast * strands
    gain = cv2.resize(cv2.convertScaleAbs(gain, alpha=UNIT_GAIN), (size, size))
    colours = gained(tones.albedo(colours), gain)

    ends = _free_ends(mass)
    slow = 1 + NAPE_FADE * Ramp(0.05, 0.0)(mass.outer[..., 1]) * (1 - ends)
    on_skin = enlarged(
        np.maximum((1 - ends) ** 4, 0.6 * Ramp(0.03, 0.05)(mass.outer[..., 1])), half
    )
    inside, ends = enlarged(mass.from_edge / slow, half), enlarged(ends, half)
    ragged = (0.9 * strands + 0.4 * locks).clip(-2.5, 1.5)
    solid = HAIRLINE(inside - FREE_ENDS * ends + ragged * (RAGGED + RAGGED_ENDS * ends))
    reach = HAIRLINE(inside + FREE_ENDS * ends + ragged * RAGGED / 2)
    solid, reach = (cv2.convertScaleAbs(one, alpha=255) for one in (solid, reach))
    # Skin shows between the first hairs, which are finer than any texel.
    bare = SKIN_SHOWS * (1 - OVER_SKIN(inside + ragged * RAGGED)) * on_skin
    bare = cv2.resize(bare.astype(np.float32), (size, size))
    skin = cv2.add(np.zeros_like(colours), tuple(tones.skin.tolist()))
    colours = cv2.blendLinear(skin, colours, bare, 1 - bare)
    return Painting(
        np.array([left, top]) - 0.5,
        side,
        colours,
        solid,
        reach,
        sum(shown, 0 * mass.coverage).clip(0, 1),
        tones,
    )


def gained(colours: Pixels, gain: Pixels) -> Pixels:
    return cv2.multiply(colours, cv2.cvtColor(gain, cv2.COLOR_GRAY2RGB), scale=1 / UNIT_GAIN)


def usual_colour(pictures: Sequence[Picture]) -> Floats:
    """(3,) sRGB codes."""
    return np.asarray(
        np.median(np.vstack([one.broad[one.trust > one.trust.max() / 2] for one in pictures]), 0)
    )


def _free_ends(mass: Mass) -> Floats:
    """1 where the hair's edge is its tips, and 0 where it is a hairline."""
    return Ramp(0.25, 0.02)(chart.blurred(mass.scalp, 0.008))


def _broad_colours(
    mass: Mass,
    flow: Floats,
    pictures: Sequence[Picture],
    places: Sequence[Floats],
    shown: Sequence[Floats],
    tone: Floats,
) -> Floats:
    """(CELLS, CELLS, 3) sRGB codes, without strands or locks."""
    seen = np.zeros((chart.CELLS, chart.CELLS, 4), np.float32)  # weighted colours, and the weight
    for picture, own, weight in zip(pictures, places, shown, strict=True):
        colours = chart.read(picture.broad, coarse_places(own))
        seen += np.dstack([colours * weight[..., None], weight])
    weight = seen[..., 3]
    if weight.sum() < 1:
        return np.broadcast_to(tone, (chart.CELLS, chart.CELLS, 3))
    usual = tone + BY_HEIGHT * (
        chart.ring_means(seen[..., :3] / (seen[..., 3:] + 1e-6), weight, 4) - tone
    )
    seen += MIRROR_WEIGHT * seen[:, ::-1] * (1 - chart.blurred(weight, CARRY)[..., None]) ** 4
    near = chart.blurred(seen, chart.CELL)
    for cells in (2, 4, 8):  # a strand keeps its colour along its length
        seen = sum(chart.read(seen, chart.PLACES + flow * way) for way in (-cells, 0, cells)) / 3
    seen = 4 * near + chart.blurred(seen, CARRY)
    return np.asarray((seen[..., :3] + 0.08 * usual) / (seen[..., 3:] + 0.08))


def _curled(flow: Floats, curl: Curl, random: np.random.Generator) -> Floats:
    twist = min(6 * curl.radius / curl.pitch, 1.5)
    return turned(flow, twist * chart.noise(random, 0.7 * chart.CELL))


def _streaks(
    flow: Floats, texel: float, curl: Curl, random: np.random.Generator
) -> tuple[Floats, Floats]:
    """Noise that is smeared along the flow: as wide as locks, and as single strands.

    Each has a deviation of one. `texel` is the metres that one of the flow's spans.
    """
    size = len(flow)

    def smeared(side: int, grain: int, length: float) -> Floats:
        noise = cv2.resize(random.standard_normal((grain, grain), np.float32), (side, side))
        grid = cv2.merge(np.meshgrid(*[np.arange(side, dtype=np.float32)] * 2))
        way, step = cv2.resize(flow, (side, side)), max(1.0, side / grain)
        while step < length / texel * side / size / 1.5:
            places = cv2.scaleAdd(way, step, grid)
            noise += cv2.remap(noise, places, None, cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT)
            way, step = -way, 2 * step
        return np.asarray(cv2.resize(noise / noise.std(), (size, size)))

    grain = int(np.clip(size * texel / (0.55 * curl.lock), 4, size // 2))
    return smeared(size // 2, grain, 0.5 * curl.pitch), smeared(size, size, min(curl.pitch, 0.024))
