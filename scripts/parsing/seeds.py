"""The teacher's first labels: the pixels on which the clusters and MediaPipe's networks agree."""

import cv2
import numpy as np

from face_from_photo.core.arrays import Floats, Ints, Mask, Pixels
from face_from_photo.core.vision import landmarks as lm
from face_from_photo.core.vision.masks import filled, grown, hull

from .features import CELLS
from .hints import Hints
from .kinds import UNNAMED, Kind, Worn, cluster_kinds
from .photos import SIZE

GRID = 4 * CELLS  # the teacher labels sixteen places in each patch
SURE, DOUBTFUL, ABSENT = 0.8, 0.35, 0.1  # of MediaPipe's masks
JAW_BAND = 6  # cells under the jaw's line in which a bare patch is neck, whatever its cluster
FULL_BEARD = 0.06  # of the face, in the beard's clusters
# Millimetres. A lens is this far across, down and forward from between the eyes' outer corners.
EYES_WIDTH, LENS_PLACE = 90.0, (33, 3, 20)
SMALLEST_LENS, LARGEST_LENS = (21, 11), (30, 22)  # half the width and half the height
CROWN = (65, 35, 115)  # the same of what any hat covers, and how far over the ears that is
RAISED_ARM = (95, 70)  # bare skin this far aside, and no further down, is no shoulder
SCARF_REACH = (125, 165)  # to either side and down


def on_grid(codes: Pixels) -> Floats:
    return cv2.resize(codes, (GRID, GRID), interpolation=cv2.INTER_AREA) / np.float32(255)


def face_and_under(hints: Hints, size: int) -> tuple[Mask, Mask]:
    """Within the face's outline, and what lies straight under its jaw, on a canvas of this size."""
    points = hints.points[:, :2] * size / SIZE - 0.5
    face = filled(hull(points), (size, size))
    jaw = points[lm.JAW[3:-3]]
    down = (points[lm.CHIN] - points[lm.FOREHEAD]) / 2
    return face, filled(np.vstack([jaw, jaw[::-1] + down]), (size, size)) & ~face


def round_eyes(hints: Hints, size: int, half_axes: tuple[float, float]) -> Mask:
    """An oval of these mm before each eye, where a lens would be."""
    angles = np.linspace(0, 2 * np.pi, 24)[:, None]
    right, left = hints.points[lm.EYE_CORNERS]
    across, down = left - right, hints.points[lm.CHIN] - hints.points[lm.FOREHEAD]
    mm = np.linalg.norm(across) / EYES_WIDTH
    across, down = (one * mm / np.linalg.norm(one) for one in (across, down))
    forward = np.cross(down, across) / mm
    oval = half_axes[0] * np.cos(angles) * across + half_axes[1] * np.sin(angles) * down
    middle = (right + left) / 2 + LENS_PLACE[1] * down + LENS_PLACE[2] * forward
    ovals = (middle + side * LENS_PLACE[0] * across + oval for side in (-1, 1))
    return np.any([filled(one[:, :2] * size / SIZE - 0.5, (size, size)) for one in ovals], axis=0)


def under_headscarf(hints: Hints, size: int) -> Mask:
    """Where the cloth on somebody in a headscarf is that scarf."""
    x, y = hints.millimetres(size)
    return (abs(x) < SCARF_REACH[0]) & (y < SCARF_REACH[1])


def seeds_of(features: Floats, hints: Hints, worn: Worn) -> Ints:
    """(GRID, GRID) kinds, UNNAMED where nothing is sure."""
    cluster = cluster_kinds(features).repeat(GRID // CELLS, 0).repeat(GRID // CELLS, 1)
    hair, person = on_grid(hints.hair), on_grid(hints.person)

    def among(*kinds: int) -> Mask:
        return np.isin(cluster, kinds)

    seeds = np.where((person > SURE) & (hair < ABSENT), cluster, UNNAMED)
    seeds[among(Kind.BACKGROUND, Kind.HAIR)] = UNNAMED
    # A patch on an edge holds two things, and MediaPipe's masks say where the one ends.
    on_edge = among(UNNAMED, Kind.FACE, Kind.EARS, Kind.NECK)
    empty = (among(Kind.BACKGROUND) & (person < SURE)) | (on_edge & (person < ABSENT))
    seeds[empty & (hair < ABSENT)] = Kind.BACKGROUND
    # Its hair network takes many a hat for hair, and misses short grey hair.
    least = SURE if worn.headwear else DOUBTFUL
    seeds[among(Kind.HAIR) & (hair > least)] = Kind.HAIR
    if not worn.headwear:
        beside_hair = grown(among(Kind.HAIR), GRID // CELLS) & (person > DOUBTFUL)
        seeds[(on_edge | among(Kind.HEADWEAR)) & beside_hair & (hair > SURE)] = Kind.HAIR
    if hints.well_read:
        _by_landmarks(seeds, cluster, hints, (hair < ABSENT) & (person > SURE))
        x, y = hints.millimetres(GRID)
        seeds[(seeds == Kind.NECK) & (abs(x) > RAISED_ARM[0]) & (y < RAISED_ARM[1])] = Kind.OCCLUDER
    _by_what_is_worn(seeds, cluster, hints, worn, person > SURE)
    return seeds.astype(np.int8)


def _by_landmarks(seeds: Ints, cluster: Ints, hints: Hints, bare: Mask) -> None:
    face, under = face_and_under(hints, GRID)
    rows = np.arange(GRID)[:, None] * SIZE / GRID
    below_nose = rows > hints.points[lm.UNDER_NOSE, 1]
    bearded = (face & (cluster == Kind.BEARD)).sum() > FULL_BEARD * face.sum()
    lower_face = face & bare & below_nose & np.isin(cluster, [UNNAMED, Kind.NECK])
    seeds[lower_face] = Kind.BEARD if bearded else Kind.FACE
    seeds[filled(hints.points[lm.OUTER_LIPS, :2] * GRID / SIZE, (GRID, GRID)) & lower_face] = (
        Kind.FACE
    )
    if not bearded:
        seeds[under & bare & grown(face, JAW_BAND) & (cluster == Kind.FACE)] = Kind.NECK
    seeds[grown(face, -1) & (seeds == Kind.EARS)] = Kind.FACE


def _by_what_is_worn(seeds: Ints, cluster: Ints, hints: Hints, worn: Worn, person: Mask) -> None:
    x, y = hints.millimetres(GRID)
    if worn.headwear:
        on_crown = np.hypot(x / CROWN[0], (y + CROWN[2]) / CROWN[1]) < 1
        seeds[on_crown & person & np.isin(cluster, [UNNAMED, Kind.CLOTHES])] = Kind.HEADWEAR
        seeds[cluster == Kind.HEADWEAR] = Kind.HEADWEAR  # the segmenter often misses a hat
    if worn.headscarf:
        cloth = np.isin(cluster, [UNNAMED, Kind.CLOTHES]) & (seeds != Kind.FACE) & person
        off_face = ~face_and_under(hints, GRID)[0] if hints.well_read else cluster == Kind.CLOTHES
        seeds[cloth & off_face & under_headscarf(hints, GRID)] = Kind.HEADWEAR
    if worn.glasses or worn.dark_glasses:
        glasses = np.isin(cluster, [Kind.GLASSES, Kind.DARK_GLASSES]) & person
        if hints.well_read:
            seeds[round_eyes(hints, GRID, LARGEST_LENS) & (seeds == Kind.FACE)] = UNNAMED
            glasses |= round_eyes(hints, GRID, SMALLEST_LENS) & (seeds == UNNAMED)
        else:
            seeds[grown(glasses, GRID // CELLS) & (seeds == Kind.FACE)] = UNNAMED
        seeds[glasses] = Kind.DARK_GLASSES if worn.dark_glasses else Kind.GLASSES
    seeds[np.isin(seeds, worn.absent)] = UNNAMED
