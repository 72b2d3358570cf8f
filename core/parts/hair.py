"""The hair's volume: a shell over the scalp, out to the hair's outline in the photos."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Mask
from ..geometry.alignment import smoothstep
from ..geometry.mesh import unit, vertex_normals
from ..geometry.surface import depth_map, in_sight
from ..head import HAIR_KEY
from ..library.zones import zones_of
from ..shape.shape import Shape
from ..vision.sighting import Sighting

THICKEST = 0.05  # metres; buns, hats and bystanders end here
STEP = 0.001
BEHIND = 0.8  # of the usual thickness, where no photo shows it
SHELL_REACH = 0.009  # metres over which the shell is smoothed


@dataclass(frozen=True, eq=False)
class Hair:
    inside: Floats  # (vertices,) metres inside the hairline that this length of hair usually has
    over_ears: Floats  # (vertices,) 1 on the side where hair covers the ear
    colour: Floats | None  # sRGB codes, in the main photo; None on a bald head
    thickness: float  # its usual one, in metres


def grow_hair(shape: Shape, sightings: Sequence[Sighting]) -> tuple[Shape, Hair]:
    library, zones = shape.library, zones_of(shape.library)
    skull = shape.vertices.copy()
    ears = zones.from_ears < 0.004
    skull[ears] = zones.membrane.fit(skull, ~ears * 1.0, 1e-4)[ears]
    # Hair stands off a line down the middle of the skull, so that the shell cannot cross itself.
    away = unit(
        skull
        - np.column_stack([0 * skull[:, 0], skull[:, 1].clip(-1, 0.04), 0 * skull[:, 0] - 0.005])
    )

    over_ears = _ears_covered(shape, sightings)
    inside = zones.in_short_hair + (zones.in_long_hair - zones.in_short_hair) * over_ears
    thickness, weight, bare = np.zeros((3, len(skull)))
    for photo, sighting in enumerate(sightings):
        extent, sure, is_skin = _measure(shape, photo, sighting, skull, away, inside > -0.015)
        thickness, weight, bare = (
            thickness + extent * sure,
            weight + sure,
            np.maximum(bare, is_skin),
        )
    measured = (weight > 0.3) & (inside > 0.02) & (zones.from_ears > 0.015)
    usual = float(np.median(thickness[measured] / weight[measured])) if measured.any() else 0.0
    # Where a photo shows one side only, the other is most likely the same.
    both = np.column_stack([thickness, weight])
    both += 0.1 * library.mirror.on(both) + 0.03 * np.array([BEHIND * usual, 1])
    both[:, 1] += 3 * bare
    shell = zones.membrane.fit(both[:, :1] / both[:, 1:], both[:, 1], SHELL_REACH)[:, 0]
    shell *= smoothstep(-0.004, 0.008 + 0.8 * shell, inside)
    # The shell makes room for an ear that shows, and takes in one that does not.
    shell *= np.maximum(over_ears, smoothstep(0.002, 0.012 + 0.6 * shell, zones.from_ears))
    key = (away * shell[:, None] + (skull - shape.vertices) * over_ears[:, None]) * zones.skin[
        :, None
    ]
    values = tuple({**one, HAIR_KEY: 1.0} for one in shape.values)
    return replace(shape, keys={**shape.keys, HAIR_KEY: key}, values=values), Hair(
        inside, over_ears, sightings[0].regions.hair_colour, usual
    )


def _ears_covered(shape: Shape, sightings: Sequence[Sighting]) -> Floats:
    library, covered = shape.library, np.zeros(2)
    seen = np.full((2, 2), 1e-6)  # per side: hair, and all
    for side, sign in enumerate((-1, 1)):
        ear = shape.vertices[(library.ears > 0.9) & (library.mean[:, 0] * sign > 0)]
        for camera, sighting in zip(shape.cameras, sightings, strict=True):
            if len(ear):
                pixels, regions = camera.project(ear)[:, :2], sighting.regions
                hair, skin = (
                    regions.at(one * regions.person, pixels).mean()
                    for one in (regions.hair, regions.skin)
                )
                # The far ear soon goes behind the cheek, whose skin says nothing of it.
                view = smoothstep(-0.1, -0.02, unit(camera.position)[0] * sign)
                seen[side] += view * np.array([hair, hair + 1.3 * skin + 0.1])
    for side in range(2):
        hair, total = seen[side] + 0.3 * seen[1 - side]
        covered[side] = total > 1e-3 and hair / total > 0.55
    return np.interp(library.mean[:, 0], [-0.05, 0.05], covered)


def _measure(
    shape: Shape, photo: int, sighting: Sighting, skull: Floats, away: Floats, scalp: Mask
) -> tuple[Floats, Floats, Floats]:
    """Per vertex: the hair beyond the skull's outline, how well it is seen, and bare skin."""
    camera, regions, library = shape.cameras[photo], sighting.regions, shape.library
    pixels_per_metre = camera.focal / float(np.linalg.norm(camera.position))
    corner = camera.project(np.zeros((1, 3)))[0, :2] - 0.2 * pixels_per_metre
    zoom = 1 / (STEP * pixels_per_metre)
    small = camera.cropped(corner, zoom, (400, 400))
    depth = depth_map(skull, library.skin, small)
    facing = (away * unit(camera.position - skull)).sum(1)
    band = np.flatnonzero(scalp & zones_of(library).skin & (abs(facing) < 0.6))

    start = small.project(skull[band])[:, :2]
    way = unit(small.project(skull[band] + away[band] * STEP)[:, :2] - start)
    steps = np.arange(int(THICKEST / STEP))
    ray = (start[:, None] + way[:, None] * steps[:, None]).astype(np.intp).clip(0, 399)
    edge = np.isinf(depth[ray[..., 1], ray[..., 0]]).argmax(1)
    ray = (start[:, None] + way[:, None] * (edge[:, None] + steps)[..., None]) / zoom + corner
    hair = regions.at(
        regions.person
        * np.maximum(regions.hair, 0.6 - regions.skin)
        * (regions.hair_colour is not None),
        ray,
    )
    # The hair ends where going further out stops gaining hair.
    extent = np.pad(np.cumsum(hair - 0.35, axis=1), ((0, 0), (1, 0))).argmax(1)
    pictured = regions.at(regions.pictured, ray)[
        np.arange(len(band)), np.minimum(extent + 4, steps[-1])
    ]

    thickness, sure = np.zeros((2, len(skull)))
    thickness[band] = extent * STEP
    sure[band] = smoothstep(0.6, 0.15, abs(facing[band])) * (pictured > 0.9)
    seen = small.project(skull)
    front = (vertex_normals(skull, library.skin) * unit(camera.position - skull)).sum(1) > 0.4
    is_skin = smoothstep(
        0.7, 0.95, regions.at(regions.skin * regions.clean, camera.project(skull)[:, :2])
    )
    return thickness, sure, is_skin * (front & in_sight(seen, depth, 0.004))
