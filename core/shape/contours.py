"""The last millimetre: lids, lips and nostrils exactly where the main photo has them."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..geometry.alignment import multiquadric, smoothstep
from ..library.format import Library
from ..library.zones import zones_of
from ..vision import landmarks as lm
from .shape import Shape

NOSTRILS = np.array([98, 327, 64, 294, 48, 278, lm.UNDER_NOSE])
EDGES = np.r_[lm.EYES, lm.INNER_LIPS, lm.OUTER_LIPS, NOSTRILS]
# Around the features, these hold the rest of the face still.
_RING = np.array([105, 70, 107, 117, 119, 50, 205, 214, 211, 198, 127, 132, 136, 103, 21])
STILL = np.r_[_RING, lm.MIRROR[_RING], lm.FOREHEAD, lm.NOSE_BRIDGE, 195, lm.NOSE_TIP, 199, lm.CHIN]
WIDTH = 0.004  # metres, of the basis
# How freely a landmark may be missed: least where a miss would put lip on tooth or lash on eye.
SMOOTHING = np.repeat(
    [0.3, 0.15, 10.0, 20.0, 0.3],
    [len(lm.EYES), len(lm.INNER_LIPS), len(lm.OUTER_LIPS), len(NOSTRILS), len(STILL)],
)
LARGEST_MOVE = 0.005  # metres; a landmark further off than this is the detector's mistake
LIPS_MEET = 0.0008  # metres
LIPS_PRESS = 0.00015  # metres that closed lips overlap by, so that no tooth glints between them
BROAD_SMILE = 0.85


def carried(library: Library, moves: Floats) -> Floats:
    """The (vertices, d) field with these (EDGES, d) values, which dies away around the features."""
    # With the jaw dropped the lips are far apart, and so can move apart.
    spread = library.mean + 0.6 * library.expressions.get("jawOpen", 0)
    centres = library.landmarks[np.r_[EDGES, STILL]].on(spread)
    values = np.vstack([moves, np.zeros((len(STILL), moves.shape[1]))])
    near = library.mean[:, 2] > 0.02
    field = np.zeros((len(spread), moves.shape[1]))
    field[near] = multiquadric(centres, values, spread[near], WIDTH, SMOOTHING)
    return field * smoothstep(0.02, 0.055, library.mean[:, 2:])


def edge_misses(shape: Shape, photo: int, points: Floats) -> Floats:
    """(EDGES, 2) pixels from the head's features to the photo's; zero where out of sight."""
    camera, posed = shape.cameras[photo], shape.posed(photo)
    places = shape.library.landmarks[EDGES].on(posed)
    seen = camera.project(places)
    metres = seen[:, 2].mean() / camera.focal
    misses = points[EDGES, :2] - seen[:, :2]
    misses /= np.maximum(1, np.linalg.norm(misses, axis=1, keepdims=True) * metres / LARGEST_MOVE)
    # The face curves away from its middle, and a turn takes the far features out of sight.
    way = camera.position / np.linalg.norm(camera.position)
    return (
        misses
        * smoothstep(0.25, 0.6, np.cos(np.arctan2(places[:, 0], 0.06) - np.arcsin(way[0])))[:, None]
    )


def match_contours(shape: Shape, points: Floats) -> Shape:
    """Move the features onto the photo's, and leave the neutral lips just closed.

    What a smile does that the library's does not goes into the smile's keys, not into the face.
    """
    library, camera, values = shape.library, shape.cameras[0], shape.values[0]
    across = camera.rotation[:2] * np.linalg.norm(camera.position - [0, 0, 0.09]) / camera.focal
    moves = edge_misses(shape, 0, points) @ across
    smiles = {name: values.get(name, 0.0) for name in ("mouthSmileRight", "mouthSmileLeft")}
    on_mouth = np.isin(EDGES, np.r_[lm.INNER_LIPS, lm.OUTER_LIPS, NOSTRILS])[:, None]
    smiling = smoothstep(0.13, 0.4, min(smiles.values()))
    own = moves * np.where(
        on_mouth, 1 - smiling, 1 - smoothstep(0.3, 0.7, values.get("eyeBlinkLeft", 0.0))
    )

    lips = library.landmarks.on(shape.vertices)
    lips[EDGES] += own
    gap = np.zeros((lm.MESH_COUNT, 3))
    gap[lm.UPPER_INNER_LIP, 1] = (lips[lm.LOWER_INNER_LIP] - lips[lm.UPPER_INNER_LIP])[:, 1] / 2
    gap[lm.LOWER_INNER_LIP] = -gap[lm.UPPER_INNER_LIP]
    # Lips that are parted at rest, with nothing to part them, stay as the photo has them.
    opened = lm.lip_gap(library.landmarks.on(shape.posed(0))) - lm.lip_gap(
        library.landmarks.on(shape.vertices)
    )
    own += gap[EDGES] * (opened > LIPS_MEET / 2 or smiling > 0)
    pressed = np.isin(EDGES, lm.UPPER_INNER_LIP) * 1.0 - np.isin(EDGES, lm.LOWER_INNER_LIP)
    own[:, 1] -= LIPS_PRESS * pressed * (lm.lip_gap(points) < 0.01 or smiling > 0)
    fields = carried(library, np.hstack([own, (moves - own) * on_mouth * smiling]))
    fields *= zones_of(library).sheet[:, None]

    keys, left = dict(shape.keys), smoothstep(-0.015, 0.015, library.mean[:, :1])
    worn = [dict(one) for one in shape.values]
    if smiling > 0:
        # The key is also scaled so that its whole is little more than this person's broad smile.
        boost = np.clip(BROAD_SMILE / max(smiles.values()), 1, 1 + 0.7 * smiling)
        for (name, value), share in zip(smiles.items(), (1 - left, left), strict=True):
            keys[name] = (keys[name] + fields[:, 3:] * share / max(value, 0.35)) / boost
            for one in worn:
                one[name] = min(1.0, float(one[name] * boost))
    return replace(shape, vertices=shape.vertices + fields[:, :3], keys=keys, values=tuple(worn))
