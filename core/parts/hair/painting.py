"""A mass of hair's colours: the photos' where they show it, and strands like theirs elsewhere."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ...arrays import Floats, Pixels
from ...ramp import Ramp
from . import chart
from .flow import turned
from .growth import Growth
from .picture import BLACK, Picture, coarse_places
from .quilting import PATCH, quilt, unrolled
from .streaks import streaks
from .tones import Tones
from .volume import Mass

# Lengths are metres.
MARGIN = 0.012  # that is painted outside the hair's edge
FACING = Ramp(0.25, 0.6)  # the cosine towards the camera; a photo is smeared at less
MIRROR_WEIGHT = 0.3
CARRY = 0.012  # over which a seen colour gives way to the usual one at its height
NEAR_WEIGHT, USUAL_WEIGHT = 4, 0.08  # of a cell's own colour and the usual one; the carried has 1
BY_HEIGHT = 0.6  # how far unseen hair has the colour of its own height, as with dark roots
LOCK_CONTRAST, STRAND_CONTRAST = 0.6, 0.5  # of the hair's, that noise adds to the photo's patches
CROP_CONTRAST = 0.4  # of those patches, in a crop; the rest is the glint of a lamp
DYED = 0.4  # a lock whose colour's logarithm is this far from the usual one is not carried far
# Inside the hair's edge: over which it thickens, and stops showing the skin's colour.
HAIRLINE, OVER_SKIN = Ramp(-0.005, 0.003), Ramp(-0.005, 0.007)
SKIN_SHOWS = 0.45  # at the very edge
# Short hair thins out this much more slowly at these heights, and most of all behind.
NAPE_FADE, ON_NAPE = 0.4 + 2.4 * Ramp(115, 145)(chart.AROUND), Ramp(0.05, 0.0)
CROP_FADE, FADES_FROM = 0.7, -0.005  # the same all round a crop, and where every fade starts
ON_BROW = Ramp(0.03, 0.07)  # the heights at which free ends lie on skin
RAGGED, RAGGED_ENDS = 0.0018, 0.003  # by which strands pass the edge, as deviations
FREE_ENDS = 0.002  # of hanging ends are left to the cards alone
UNIT_GAIN = 100  # gains are applied as 8-bit pictures, for speed; this code means 1


@dataclass(frozen=True)
class Square:
    """The cells of the chart that a painting spans."""

    left: int
    top: int
    side: int

    def enlarged(self, cells: Floats, texels: int) -> Floats:
        own = cells[self.top : self.top + self.side, self.left : self.left + self.side]
        return np.asarray(cv2.resize(own.astype(np.float32), (texels, texels)))

    def shares(self, places: Floats) -> Floats:
        """(..., 2) places on the chart -> from 0 to 1 across and down the square."""
        return (places + 0.5 - (self.left, self.top)) / self.side


@dataclass(frozen=True, eq=False)
class Painting:
    square: Square
    colours: Pixels  # (size, size, 3)
    solid: Pixels  # (size / 2, size / 2) the alpha of the mass itself
    reach: Pixels  # the same for its cards
    shown: Floats  # (CELLS, CELLS) over the whole chart: how far the colours are a photo's own
    tones: Tones


@dataclass(frozen=True, eq=False)
class _Projection:
    """A picture on the chart's cells."""

    picture: Picture
    places: Floats  # in the picture
    facing: Floats  # from 0 to 1, how well the camera sees the cell
    weight: Floats  # that, where the picture has hair too


def paint(
    growth: Growth,
    pictures: Sequence[Picture],
    tones: Tones,
    size: int,
    random: np.random.Generator,
) -> Painting:
    mass, curl, half = growth.mass, growth.curl, size // 2
    square, projections = _square_of(mass), [_projected(one, mass) for one in pictures]
    twist = min(6 * curl.radius / curl.pitch, 1.5) * chart.noise(random, 0.7 * chart.CELL)
    flow = square.enlarged(turned(growth.flow, twist), half)
    locks, strands = streaks(flow, square.side * chart.CELL / half, curl, random)

    unseen = square.enlarged(_broad_colours(growth, projections, tones.hair), half)
    unseen *= cv2.merge([1 + LOCK_CONTRAST * tones.contrast * locks] * 3)
    if pictures:
        surface = square.enlarged(unrolled(mass, growth.flow), half)
        gains = quilt(pictures, surface, max(min(curl.pitch, growth.length), PATCH), random)
        unseen *= 1 + (gains - 1) * (CROP_CONTRAST + (1 - CROP_CONTRAST) * tones.depth)
    colours = _with_photos(
        cv2.resize(cv2.convertScaleAbs(unseen), (size, size)), projections, square
    )
    gain = cv2.convertScaleAbs(1 + STRAND_CONTRAST * tones.contrast * strands, alpha=UNIT_GAIN)
    colours = gained(tones.albedo(colours), cv2.resize(gain, (size, size)))

    solid, reach, bare = _edges(
        mass, square, (0.9 * strands + 0.4 * locks).clip(-2.5, 1.5), tones.depth
    )
    skin = cv2.add(np.zeros_like(colours), tuple(tones.skin.tolist()))
    bare = cv2.resize(bare, (size, size))
    colours = cv2.blendLinear(skin, colours, bare, 1 - bare)
    shown = sum((one.weight for one in projections), 0 * mass.coverage).clip(0, 1)
    return Painting(square, colours, solid, reach, shown, tones)


def gained(colours: Pixels, gain: Pixels) -> Pixels:
    return cv2.multiply(colours, cv2.cvtColor(gain, cv2.COLOR_GRAY2RGB), scale=1 / UNIT_GAIN)


def _square_of(mass: Mass) -> Square:
    left, top, width, height = cv2.boundingRect((mass.from_edge > -MARGIN).astype(np.uint8))
    side = max(width, height)
    return Square(min(left, chart.CELLS - side), min(top, chart.CELLS - side), side)


def _projected(picture: Picture, mass: Mass) -> _Projection:
    view, places = picture.view, picture.places(mass.outer).astype(np.float32)
    facing = FACING(view.facing(mass.outer, mass.normals)) * view.project(mass.outer)[1]
    weight = facing * chart.read(picture.trust, coarse_places(places)) * mass.coverage
    return _Projection(picture, places, facing, weight)


def _broad_colours(growth: Growth, projections: Sequence[_Projection], tone: Floats) -> Floats:
    """(CELLS, CELLS, 3) sRGB codes, without strands or locks."""
    seen = np.zeros((chart.CELLS, chart.CELLS, 4), np.float32)  # weighted colours, and the weight
    for one in projections:
        colours = chart.read(one.picture.broad, coarse_places(one.places))
        seen += np.dstack([colours * one.weight[..., None], one.weight])
    weight = seen[..., 3]
    if weight.sum() < 1:
        return np.broadcast_to(tone, (chart.CELLS, chart.CELLS, 3))
    colours = seen[..., :3] / (seen[..., 3:] + 1e-6)
    typical = 1 / (1 + (np.log((colours + BLACK) / (tone + BLACK)).mean(2) / DYED) ** 4)
    by_height = chart.ring_means(colours, weight * typical, 4)
    usual = tone + BY_HEIGHT * (by_height - tone)
    mirrored = (seen * typical[..., None])[:, ::-1]
    seen += MIRROR_WEIGHT * mirrored * (1 - chart.blurred(weight, CARRY)[..., None]) ** 4
    carried: Floats = seen
    for cells in (2, 4, 8):  # a strand keeps its colour along its length
        before, after = (
            chart.read(carried, chart.PLACES + growth.flow * n) for n in (-cells, cells)
        )
        carried = (before + carried + after) / 3
    summed = NEAR_WEIGHT * chart.blurred(seen, chart.CELL) + chart.blurred(carried, CARRY)
    return np.asarray((summed[..., :3] + USUAL_WEIGHT * usual) / (summed[..., 3:] + USUAL_WEIGHT))


def _with_photos(colours: Pixels, projections: Sequence[_Projection], square: Square) -> Pixels:
    size = len(colours)
    before = np.zeros((size // 2, size // 2), np.float32)
    for one in projections:
        coarse = square.enlarged(coarse_places(one.places), size // 2)
        trust = cv2.remap(one.picture.trust, coarse, None, cv2.INTER_LINEAR)
        trust *= square.enlarged(one.facing, size // 2)
        share = cv2.resize(trust / np.maximum(before + trust, 1), (size, size))
        fine = square.enlarged(one.places, size)
        seen = cv2.remap(one.picture.colours, fine, None, cv2.INTER_LINEAR)
        colours = cv2.blendLinear(seen, colours, share, 1 - share)
        before += trust
    return colours


def _edges(
    mass: Mass, square: Square, ragged: Floats, depth: float
) -> tuple[Pixels, Pixels, Floats]:
    """The alpha of the mass and of its cards, and how far skin shows between the first hairs."""
    heights = mass.outer[..., 1]
    # Off the scalp, the hair's edge is its tips, and not a hairline.
    ends = Ramp(0.25, 0.02)(chart.blurred(mass.scalp, 0.008))
    slower = 1 + (NAPE_FADE * ON_NAPE(heights) + CROP_FADE * (1 - depth)) * (1 - ends)
    inside = FADES_FROM + (mass.from_edge - FADES_FROM) / slower
    inside -= (FADES_FROM - mass.from_edge).clip(0)
    on_skin = np.maximum((1 - ends) ** 4, ON_BROW(heights))
    inside, ends, on_skin = (square.enlarged(one, len(ragged)) for one in (inside, ends, on_skin))
    frayed: Floats = inside + ragged * RAGGED
    solid = HAIRLINE(frayed + ends * (ragged * RAGGED_ENDS - FREE_ENDS))
    reach = HAIRLINE(cv2.addWeighted(inside, 0.5, frayed, 0.5, 0) + FREE_ENDS * ends)
    bare = SKIN_SHOWS * (1 - OVER_SKIN(frayed)) * on_skin
    return cv2.convertScaleAbs(solid, alpha=255), cv2.convertScaleAbs(reach, alpha=255), bare
