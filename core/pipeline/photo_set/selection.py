"""Choosing the few photos that are worth fusing."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ...arrays import Floats
from ...shape.evidence.stereo import LEAST_TURN
from ...shape.pose import Pose
from ...vision import landmarks as lm
from ...vision.sighting import Sighting

# Degrees of yaw: the front, both three-quarters and both sides. The mesh network reads a
# three-quarter view of 45 degrees as one of about 35.
WANTED_YAWS = np.array([0, -35, 35, -90, 90])
MOST_FUSED = len(WANTED_YAWS)
CUT = 384  # pixels across the face's window at which sharpness is judged: about 0.7 mm each
FINE, COARSE = 1.0, 4.0  # pixels of that cut
AMPLE_SIZE = 1200  # pixels across the face's window; the default atlas holds no more
USUAL_MOUTH = 0.05  # metres between the corners of a mouth at rest, roughly
# Each of these costs a photo as much as half its size does.
OFF_TURN = 15.0  # degrees from the wanted view
OPEN_MOUTH = 0.008  # metres between the lips, as an expression hides the face's own shape
SMILE = 0.004  # metres more between the corners of the mouth
CUT_OFF = 0.1  # of the face's window outside the photo, as in a selfie so near that it distorts


@dataclass(frozen=True, eq=False)
class Merit:
    """What a photo offers to the fit."""

    towards: Floats  # (3,) the unit vector from the face to the camera, in the head frame
    quality: float  # among one person's photos; one more is as good as a face twice as large

    @property
    def yaw(self) -> float:
        return float(np.degrees(np.arctan2(self.towards[0], self.towards[2])))


def merit_of(sighting: Sighting, pose: Pose) -> Merit:
    window = sighting.face.window
    cut = cv2.cvtColor(sighting.pyramid.cut(window, CUT), cv2.COLOR_RGB2GRAY).astype(np.float32)
    face = cut[CUT // 4 : -CUT // 4, CUT // 4 : -CUT // 4]
    # The steepest edges are the face's own and not noise, and blur flattens only the fine ones.
    fine, coarse = (_steepest(face, blur) for blur in (FINE, COARSE))
    size = min(window.side, AMPLE_SIZE)
    gap = max(lm.lip_gap(sighting.face.points) / pose.scale, 0)
    outside = 1 - window.pictured(sighting.photo.pixels.shape[1::-1], CUT).mean()
    width = np.linalg.norm(np.diff(sighting.face.points[lm.MOUTH_CORNERS], axis=0)) / pose.scale
    smile = 0 if sighting.face.guessed else width - USUAL_MOUTH
    faults = gap / OPEN_MOUTH + smile / SMILE + outside / CUT_OFF
    return Merit(pose.towards, float(np.log2(size * (fine / coarse) ** 2) - faults))


def select(merits: Sequence[Merit], keep_first: bool = False) -> list[int]:
    """The numbers of the photos to fuse, in order: all of a few, or the best of each view."""
    if len(merits) <= MOST_FUSED:
        return list(range(len(merits)))
    towards = np.array([merit.towards for merit in merits])
    views = abs(np.array([[merit.yaw] for merit in merits]) - WANTED_YAWS).argmin(1)
    yaws = np.radians(WANTED_YAWS[views])
    off = np.arccos((towards[:, 0] * np.sin(yaws) + towards[:, 2] * np.cos(yaws)).clip(-1, 1))
    worth = np.array([merit.quality for merit in merits]) - np.degrees(off) / OFF_TURN
    if keep_first:
        worth[0] = np.inf
    ranked = np.argsort(-worth, kind="stable").tolist()
    best_of_views = list({views[photo]: photo for photo in reversed(ranked)}.values())
    chosen: list[int] = []
    # Where a view is missing, others fill its place, but not from where the face is seen already.
    for photo in sorted(best_of_views, key=ranked.index) + ranked:
        is_new = (towards[chosen] @ towards[photo] < np.cos(LEAST_TURN)).all()
        if is_new and len(chosen) < MOST_FUSED:
            chosen.append(photo)
    return sorted(chosen)


def _steepest(grey: Floats, blur: float) -> float:
    smooth = cv2.GaussianBlur(grey, (0, 0), blur)
    slopes = np.hypot(*np.gradient(smooth))
    return float(np.quantile(slopes, 0.99)) + 1e-3
