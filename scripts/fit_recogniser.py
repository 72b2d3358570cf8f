"""Fit face_statistics.npz: the face's masks, the usual face, and the steps that place one.

    python scripts/fit_recogniser.py PHOTOS

PHOTOS holds front photos of 50 people or more. Only views rendered from their heads are used, and
nobody's name. docs/recognition.md says which photos the committed file comes from.
"""

import argparse
from pathlib import Path

import cv2
import numpy as np

from face_from_photo import api
from face_from_photo.core.arrays import Floats, Pixels
from face_from_photo.core.geometry.alignment import align
from face_from_photo.core.geometry.raster import rasterise
from face_from_photo.core.recognition.gallery import Crops, cut_crops
from face_from_photo.core.recognition.linear import batched
from face_from_photo.core.recognition.matcher import CUES, Cue
from face_from_photo.core.vision.crops import cascade
from face_from_photo.core.vision.crops.descriptors import CROP
from face_from_photo.core.vision.crops.face_statistics import FILE, YAWS, pose_shares
from face_from_photo.core.vision.crops.placement import (
    MEAN_FACE,
    USED,
    Placement,
    from_landmarks,
    in_crop,
)
from face_from_photo.core.vision.windows import Pyramid

VIEWS = 100  # of each head
# How far back each mask reaches, in metres from the mean face's origin, and its margin in pixels of
# a mask twice the crop's size. The margin takes in the outline.
MASKS = {"face": (0.0, 2), "cheeks": (-0.035, 2)}
MISPLACED = np.array([0.06, 0.045, 0.1, 0.14, 0.26])  # deviations of the detector from the side
STAGES = (1, 0.65, 0.4, 0.25)  # the share of that which each step learns to undo
COPIES = 3  # of each view, roughened and misplaced in other ways
RIDGE = 2e-3  # for each example, so that it keeps its strength however many there are
# Metres in the mean face's frame. A mask ends this far down, below the chin, and from this far
# forward its edge rises towards the ear by one in two, as the jaw does.
UNDER_CHIN, JAW_FROM = -0.098, 0.015
# What real photos have and renders lack, at random up to these: blotches of this many pixels and
# this contrast, another gamma, and in some a border this many pixels beyond the landmarks.
BLOTCH_SIZES, BLOTCH_CONTRAST, GAMMAS = (0.6, 3), 0.09, (0.7, 1.4)
CROPPED_SHARE, BORDERS = 0.4, (-4, 8)

Face = tuple[Pyramid, Placement]


def mask(heads: list[api.Head], yaw: float, back: float, margin: int) -> Floats:
    """(CROP, CROP): where the mean of the heads shows its face."""
    placed = [align(h.landmarks.on(h.vertices)[USED], MEAN_FACE)(h.vertices) for h in heads]
    vertices, triangles, side = np.mean(placed, axis=0), heads[0].topology.triangles, 2 * CROP
    places = (in_crop(vertices, yaw) + 0.5 + 0.5j) * side
    # The rasteriser wants a positive depth, and from far away it sees no perspective.
    depth = 100 - vertices @ (-np.sin(np.radians(yaw)), 0, np.cos(np.radians(yaw)))
    seen = rasterise(np.column_stack([places.real, places.imag, depth]), triangles, (side, side))
    _, up, forward = seen.interpolate(vertices, triangles).T
    above_neck = up > UNDER_CHIN + (JAW_FROM - forward).clip(0) / 2
    inside = seen.image(((forward > back) & above_neck).astype(np.float32))
    return cv2.resize(cv2.dilate(inside, np.ones((2 * margin + 1,) * 2)), (CROP, CROP))


def usual(crops: Crops, cue: Cue) -> Floats:
    """(YAWS, ...) a descriptor's mean at each pose."""
    maps = batched(lambda some: cue.describe(crops.pixels[some]), len(crops))
    return np.tensordot(np.linalg.pinv(pose_shares(crops.yaws)), maps, 1)


def roughened(pixels: Pixels, points: Floats, random: np.random.Generator) -> Pyramid:
    """More like a real photo: with texture everywhere, and sometimes cropped into the face."""
    noise = random.standard_normal(pixels.shape[:2], np.float32)
    noise = cv2.GaussianBlur(
        noise, (0, 0), random.uniform(*BLOTCH_SIZES), sigmaY=random.uniform(*BLOTCH_SIZES)
    )
    gain = 1 + noise[..., None] / noise.std() * random.uniform(0, BLOTCH_CONTRAST)
    rough = (((pixels / 255) ** random.uniform(*GAMMAS) * gain).clip(0, 1) * 255).astype(np.uint8)
    if random.random() < CROPPED_SHARE:
        right, bottom = (points.max(0) + random.uniform(*BORDERS, 2)).astype(int)
        left = max(0, int(points[:, 0].min() - random.uniform(*BORDERS)))
        rough = rough[:bottom, :right].copy()
        rough[:, :left] = rough[:, left : left + 1]
    return Pyramid(rough)


def step(faces: list[Face], share: float, random: np.random.Generator) -> Floats:
    """(YAWS, features, 5): for each pose, a ridge regression from a misplaced crop to its step."""
    starts = [true.moved(random.normal(0, MISPLACED * share)) for _, true in faces]
    wanted = np.array([start.step_to(true) for start, (_, true) in zip(starts, faces, strict=True)])
    yaws = [start.yaw for start in starts]
    crops = [
        start.cut(pyramid, cascade.STEP_CROP, cascade.STEP_ZOOM)
        for start, (pyramid, _) in zip(starts, faces, strict=True)
    ]
    seen = batched(lambda some: cascade.step_features(crops[some], yaws[some]), len(crops))
    solved = []
    for weights in pose_shares(np.array(yaws)).T:
        near = weights > 0
        weighted = seen[near].T * weights[near]
        ridge = RIDGE * weights.sum() * np.eye(seen.shape[1])
        solved.append(np.linalg.solve(weighted @ seen[near] + ridge, weighted @ wanted[near]))
    return np.array(solved)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    people = api.find_people(parser.parse_args().photos)
    options = api.ViewOptions(views=VIEWS, engine="raster")
    heads = [api.reconstruct(person.photos, api.HeadOptions(atlas_size=1024)) for person in people]
    random = np.random.default_rng(0)
    faces: list[Face] = []
    rough: list[Face] = []
    for number, head in enumerate(heads):
        for sample in api.render_samples(head, str(number), options):
            points = np.array(sample.labels["landmarks_68"])
            true = from_landmarks(points, sample.labels["yaw"])
            faces.append((Pyramid(sample.pixels), true))
            rough += [(roughened(sample.pixels, points, random), true) for _ in range(COPIES)]
    crops = cut_crops(faces)
    arrays = {name: [mask(heads, yaw, *MASKS[name]) for yaw in YAWS] for name in MASKS}
    arrays |= {cue.name: list(usual(crops, cue)) for cue in CUES}
    arrays["steps"] = [step(rough, share, random) for share in STAGES]
    np.savez_compressed(FILE, **{name: np.array(part, np.float16) for name, part in arrays.items()})


if __name__ == "__main__":
    main()
