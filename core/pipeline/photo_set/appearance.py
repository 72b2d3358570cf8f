"""What is measured of a person in one photo, to compare with their other photos.

Every cue is the same for a photo and its mirror image, and is taken from the half of the face that
shows best. So a left view can be compared with a right one.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ...arrays import Floats
from ...geometry.alignment import smoothstep
from ...vision.masks import grown
from ...vision.sighting import Sighting
from .cues import HEIGHTS, NECK, face_cues, head_cues, log_colours
from .face_map import MAP_SIZE, HeadCut, UsualFace, map_head

BOTH_HALVES = 20.0  # degrees of yaw by which the far half of the face no longer counts
CLEAR_OF_HEAD = 8  # pixels of the head's cut
LEAST_BACKDROP = 0.05  # of the head's cut
UNCLIPPED = (12, 250)  # sRGB codes. A pure white or black backdrop says nothing of the light
LEAST_CHROMA = 0.03  # less is a black-and-white photo


@dataclass(frozen=True, eq=False)
class Appearance:
    yaw: float  # degrees from the front, to either side
    cues: Mapping[str, Floats]  # flat
    backdrop: Floats | None  # (3,) its `log_colours`; None where it says nothing of the light


def describe(sighting: Sighting, usual: UsualFace) -> Appearance:
    head, face = map_head(sighting, usual)
    pixels = face.pixels
    halves = pixels[:, MAP_SIZE // 2 :], pixels[:, : MAP_SIZE // 2][:, ::-1]
    share = float(smoothstep(-BOTH_HALVES, BOTH_HALVES, head.yaw))
    left, right = map(face_cues, halves)
    cues = {name: share * left[name] + (1 - share) * right[name] for name in left}
    backdrop = _backdrop(head)
    if backdrop is not None:
        cues |= head_cues(head, usual)
    if sighting.face.activations is not None:
        cues["activations"] = sighting.face.activations
    flat = {name: cue.astype(np.float32).ravel() for name, cue in cues.items()}
    return Appearance(abs(head.yaw), flat, backdrop)


def _backdrop(head: HeadCut) -> Floats | None:
    above_shoulders = head.pictured & (HEIGHTS > NECK)
    backdrop = above_shoulders & ~grown(head.person > 0.5, CLEAR_OF_HEAD)
    if backdrop.mean() < LEAST_BACKDROP or not (head.inside & above_shoulders).any():
        return None
    colours = log_colours(head.pixels)
    is_clipped = not UNCLIPPED[0] < np.median(head.pixels[backdrop]) < UNCLIPPED[1]
    if is_clipped or np.median(abs(colours[head.inside, 1:])) < LEAST_CHROMA:
        return None
    return np.median(colours[backdrop], 0)
