"""The hair's volume: a shell over the scalp, out to the hair's outline in the photos."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..geometry.alignment import smoothstep
from ..geometry.camera import Camera
from ..geometry.mesh import unit, vertex_normals
from ..geometry.surface import depth_map, in_sight
from ..head import HAIR_KEY
from ..library.format import Library
from ..library.zones import AXIS_TOP, AXIS_Z, zones_of
from ..ramp import Ramp
from ..shape.shape import Shape
from ..vision.regions import Regions
from ..vision.sighting import Sighting

EAR_MARGIN = 0.004  # metres around an ear that are smoothed away with it, to give the bare skull
EAR_REACH = 1e-4  # metres; so short that the rest of the skull stays as it is

# Whether hair covers an ear is a vote of the pixels where the ear would be. Skin counts for more
# than hair, and each view also casts a small vote against.
SKIN_VOTE, VOTE_AGAINST, OTHER_EAR_VOTE, MAJORITY = 1.3, 0.1, 0.3, 0.55
# The far ear soon goes behind the cheek, whose skin says nothing of it.
EAR_IN_VIEW = Ramp(-0.1, -0.02)  # the sine of the camera's angle towards that ear

# The thickness is measured along rays that leave the skull's outline, in a picture of the head.
STEP = 0.001  # metres a pixel, and a step along a ray
PICTURE = 400  # pixels a side
THICKEST = 0.05  # metres; buns, hats and bystanders end here
HAIRLINE_MARGIN = 0.015  # metres outside the usual hairline that are measured too
ON_OUTLINE = Ramp(0.6, 0.15)  # the cosine between a ray and the way to the camera
NOT_SKIN = 0.6  # what is the person but no skin is this likely to be hair, whatever its colour
LIKELY_HAIR = 0.35  # a ray goes on for as long as its pixels are likelier than this, on the whole
# A measure counts only if the photo goes on for this many steps past the hair's end.
STEPS_BEYOND, PICTURED = 4, 0.9
# The scalp is bare where the photo surely has skin, on skull that faces the camera and is in sight.
SURELY_SKIN, FACING, DEPTH_SLACK = Ramp(0.7, 0.95), 0.4, 0.004

# The usual thickness is the median of the measures of this weight, this far inside the hairline
# and from the ears, in metres.
WELL_MEASURED, WELL_IN_HAIRLINE, WELL_OFF_EARS = 0.3, 0.02, 0.015
BEHIND = 0.8  # of the usual thickness, where no photo shows it
# Beside a measure's weight of 1: its mirror image, the usual thickness, and none on a bare scalp.
MIRROR_WEIGHT, USUAL_WEIGHT, BARE_WEIGHT = 0.1, 0.03, 3
SHELL_REACH = 0.009  # metres over which the shell is smoothed


@dataclass(frozen=True)
class Taper:
    """The shell rises from an edge between these metres, and more slowly the thicker it is."""

    start: float
    end: float
    per_thickness: float

    def __call__(self, distance: Floats, thickness: Floats) -> Floats:
        return smoothstep(self.start, self.end + self.per_thickness * thickness, distance)


HAIRLINE_TAPER, EAR_TAPER = Taper(-0.004, 0.008, 0.8), Taper(0.002, 0.012, 0.6)


@dataclass(frozen=True, eq=False)
class Hairstyle:
    """What the texture needs to know of the hair."""

    in_hairline: Floats  # (vertices,) metres inside the one that this length of hair usually has
    over_ears: Floats  # (vertices,) 1 on the side where hair covers the ear
    colour: Floats | None  # sRGB codes, in the main photo; None on a bald head
    thickness: float  # its usual one, in metres


def grow_hair(shape: Shape, sightings: Sequence[Sighting]) -> tuple[Shape, Hairstyle]:
    """The shape with the shell as its HAIR_KEY, which is worn in every photo."""
    library, zones = shape.library, zones_of(shape.library)
    skull = _without_ears(shape)
    outward = _away_from_axis(skull)
    over_ears = _ears_covered(shape, sightings)
    in_hairline = zones.in_short_hair + (zones.in_long_hair - zones.in_short_hair) * over_ears
    scalp = zones.skin & (in_hairline > -HAIRLINE_MARGIN)

    summed, weight, bare = np.zeros((3, len(skull)))
    for camera, sighting in zip(shape.cameras, sightings, strict=True):
        view = _view_of(skull, library, camera, sighting.regions)
        thickness, sure = _measure_thickness(view, outward, scalp)
        summed, weight = summed + thickness * sure, weight + sure
        bare = np.maximum(bare, _bare_skin(view, library))
    typical = (weight > WELL_MEASURED) & (in_hairline > WELL_IN_HAIRLINE)
    typical &= zones.from_ears > WELL_OFF_EARS
    usual = float(np.median(summed[typical] / weight[typical])) if typical.any() else 0.0

    shell = _smooth_shell(summed, weight, bare, usual, library)
    shell *= HAIRLINE_TAPER(in_hairline, shell)
    # The shell makes room for an ear that shows, and flattens one that does not.
    shell *= np.maximum(over_ears, EAR_TAPER(zones.from_ears, shell))
    key = outward * shell[:, None] + (skull - shape.vertices) * over_ears[:, None]
    keys = {**shape.keys, HAIR_KEY: key * zones.skin[:, None]}
    values = tuple({**one, HAIR_KEY: 1.0} for one in shape.values)
    style = Hairstyle(in_hairline, over_ears, sightings[0].regions.hair_colour, usual)
    return replace(shape, keys=keys, values=values), style


def _without_ears(shape: Shape) -> Floats:
    zones, skull = zones_of(shape.library), shape.vertices.copy()
    ears = zones.from_ears < EAR_MARGIN
    skull[ears] = zones.membrane.fit(skull, ~ears * 1.0, EAR_REACH)[ears]
    return skull


def _away_from_axis(skull: Floats) -> Floats:
    """(vertices, 3) the way that hair stands off. Along normals, the shell would cross itself."""
    nearest = np.zeros_like(skull)
    nearest[:, 1], nearest[:, 2] = np.minimum(skull[:, 1], AXIS_TOP), AXIS_Z
    return unit(skull - nearest)


def _ears_covered(shape: Shape, sightings: Sequence[Sighting]) -> Floats:
    """(vertices,) 1 on a side whose ear is under hair, and 0 on one whose ear shows."""
    zones = zones_of(shape.library)
    votes = np.full((2, 2), 1e-6)  # for the right and the left: those for hair, and all
    for side, sign in enumerate((-1, 1)):
        ear = shape.vertices[zones.ears & (shape.library.mean[:, 0] * sign > 0)]
        if not len(ear):
            continue
        for camera, sighting in zip(shape.cameras, sightings, strict=True):
            pixels, regions = camera.project(ear)[:, :2], sighting.regions
            hair = regions.at(regions.hair * regions.person, pixels).mean()
            skin = regions.at(regions.skin * regions.person, pixels).mean()
            in_view = EAR_IN_VIEW(unit(camera.position)[0] * sign)
            votes[side] += in_view * np.array([hair, hair + SKIN_VOTE * skin + VOTE_AGAINST])
    for_hair, total = (votes + OTHER_EAR_VOTE * votes[::-1]).T
    right, left = ((total > 1e-3) & (for_hair / total > MAJORITY)).tolist()
    return right * (1 - zones.towards_left_ear) + left * zones.towards_left_ear


@dataclass(frozen=True, eq=False)
class _View:
    """The bare skull as one photo's camera sees it, in a picture of one STEP a pixel."""

    skull: Floats
    regions: Regions
    camera: Camera
    depth: Floats
    corner: Floats  # of the picture, in the photo
    zoom: float

    def read(self, region: Floats, pixels: Floats) -> Floats:
        """One of the photo's regions at (..., 2) pixels of the picture."""
        return self.regions.at(region, pixels / self.zoom + self.corner)


def _view_of(skull: Floats, library: Library, camera: Camera, regions: Regions) -> _View:
    zoom = camera.metres_per_pixel() / STEP
    corner = camera.project(np.zeros((1, 3)))[0, :2] - PICTURE / 2 / zoom
    small = camera.cropped(corner, zoom, (PICTURE, PICTURE))
    return _View(skull, regions, small, depth_map(skull, library.skin, small), corner, zoom)


def _measure_thickness(view: _View, outward: Floats, scalp: Mask) -> tuple[Floats, Floats]:
    """(vertices,) metres of hair beyond the skull's outline, and how well each is measured."""
    regions = view.regions
    on_outline = ON_OUTLINE(abs((outward * unit(view.camera.position - view.skull)).sum(1)))
    chosen = np.flatnonzero(scalp & (on_outline > 0))
    rays = _rays_from_outline(view, outward, chosen)
    like_hair = regions.person * np.maximum(regions.hair, NOT_SKIN - regions.skin)
    gains = view.read(like_hair * (regions.hair_colour is not None), rays) - LIKELY_HAIR
    steps = np.pad(np.cumsum(gains, axis=1), ((0, 0), (1, 0))).argmax(1)
    beyond = rays[np.arange(len(rays)), np.minimum(steps + STEPS_BEYOND, rays.shape[1] - 1)]

    thickness, sure = np.zeros((2, len(view.skull)))
    thickness[chosen] = steps * STEP
    sure[chosen] = on_outline[chosen] * (view.read(regions.pictured, beyond) > PICTURED)
    return thickness, sure


def _rays_from_outline(view: _View, outward: Floats, chosen: Ints) -> Floats:
    """(chosen, steps, 2) pixels outward of each vertex, from where they leave the skull."""
    start = view.camera.project(view.skull[chosen])[:, :2]
    way = unit(view.camera.project(view.skull[chosen] + outward[chosen] * STEP)[:, :2] - start)
    steps = np.arange(int(THICKEST / STEP))
    pixels = (start[:, None] + way[:, None] * steps[:, None]).astype(np.intp).clip(0, PICTURE - 1)
    first_outside = np.isinf(view.depth[pixels[..., 1], pixels[..., 0]]).argmax(1)
    return start[:, None] + way[:, None] * (first_outside[:, None] + steps)[..., None]


def _bare_skin(view: _View, library: Library) -> Floats:
    """(vertices,) 1 where the photo shows skin on the skull."""
    seen, towards = view.camera.project(view.skull), unit(view.camera.position - view.skull)
    facing = (vertex_normals(view.skull, library.skin) * towards).sum(1) > FACING
    is_skin = SURELY_SKIN(view.read(view.regions.skin * view.regions.clean, seen[:, :2]))
    return is_skin * (facing & in_sight(seen, view.depth, DEPTH_SLACK))


def _smooth_shell(
    summed: Floats, weight: Floats, bare: Floats, usual: float, library: Library
) -> Floats:
    """(vertices,) metres, from the weighted sum of each vertex's measures and their weight."""
    mirrored_sum, mirrored_weight = library.mirror.on(np.column_stack([summed, weight])).T
    summed = summed + MIRROR_WEIGHT * mirrored_sum + USUAL_WEIGHT * BEHIND * usual
    weight = weight + MIRROR_WEIGHT * mirrored_weight + USUAL_WEIGHT + BARE_WEIGHT * bare
    return zones_of(library).membrane.fit((summed / weight)[:, None], weight, SHELL_REACH)[:, 0]
