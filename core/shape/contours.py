"""The last millimetre: lids, lips and nostrils exactly where the main photo has them."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..geometry.alignment import multiquadric
from ..library.format import Library
from ..library.zones import FACE_CENTRE, FACE_RADIUS, zones_of
from ..ramp import Ramp
from ..units import MM
from ..vision import landmarks as lm
from .expressions import JAW_KEY, SMILE_KEYS
from .shape import Shape

# Around the edges that move, these landmarks hold the rest of the face still.
_MIDDLE = [lm.FOREHEAD, lm.NOSE_BRIDGE, lm.MID_NOSE, lm.NOSE_TIP, lm.ABOVE_CHIN, lm.CHIN]
STILL = np.r_[lm.RIGHT_SURROUND, lm.MIRROR[lm.RIGHT_SURROUND], _MIDDLE]
WIDTH = 4 * MM  # of the multiquadric that spreads the moves
# How freely a landmark may be missed: least where a miss would put lip on tooth or lash on eye.
SMOOTHING = np.repeat(
    [0.3, 0.15, 10.0, 20.0, 0.3],
    [len(lm.EYES), len(lm.INNER_LIPS), len(lm.OUTER_LIPS), len(lm.NOSTRILS), len(STILL)],
)
JAW_DROP = 0.6  # moves are spread with the jaw this far open, so that the two lips can move apart
LARGEST_MOVE = 5 * MM  # a landmark further off than this is the detector's mistake
IN_SIGHT = Ramp(0.25, 0.6)  # cosines to the camera over which an edge comes into sight

LIPS_MEET = 0.8 * MM  # a smaller gap is a closed mouth
LIPS_PRESS = 0.15 * MM  # closed lips overlap by this, so that no tooth glints between them
SHUT_GAP = 0.01  # pixels: the inner lips of a closed mouth are read as one line
ON_MOUTH = np.isin(lm.EDGES, np.r_[lm.INNER_LIPS, lm.OUTER_LIPS, lm.NOSTRILS])[:, None]

# Values of the keys over which a miss comes to be the expression's, and not the face's own.
SMILING, BLINKING = Ramp(0.13, 0.4), Ramp(0.3, 0.7)
FAINTEST_SMILE = 0.35  # a fainter smile's misses are not scaled up any further into its key
# The smile's keys are rescaled, by at most this share, so that the photo's smile is this value.
MOST_RESCALING, BROAD_SMILE = 0.7, 0.85


def carried(library: Library, moves: Floats) -> Floats:
    """Spread (EDGES, d) values at the edges' landmarks to a (vertices, d) field that dies away."""
    opened = library.mean + JAW_DROP * library.expressions.get(JAW_KEY, 0)
    front = zones_of(library).front
    centres = library.landmarks[np.r_[lm.EDGES, STILL]].on(opened)
    values = np.vstack([moves, np.zeros((len(STILL), moves.shape[1]))])
    field = np.zeros((len(opened), moves.shape[1]))
    field[front > 0] = multiquadric(centres, values, opened[front > 0], WIDTH, SMOOTHING)
    return field * front[:, None]


def edge_misses(shape: Shape, photo: int, points: Floats) -> Floats:
    """(EDGES, 2) pixels from the head's edges to the photo's `points`; zero where out of sight."""
    camera, places = shape.cameras[photo], shape.library.landmarks[lm.EDGES].on(shape.posed(photo))
    seen = camera.project(places)
    misses = points[lm.EDGES, :2] - seen[:, :2]
    metres = np.linalg.norm(misses, axis=1, keepdims=True) * seen[:, 2].mean() / camera.focal
    misses /= np.maximum(1, metres / LARGEST_MOVE)
    # The face curves away from its middle, and a turn takes the far edges out of sight.
    turn = np.arcsin(camera.position[0] / np.linalg.norm(camera.position))
    facing = np.cos(np.arctan2(places[:, 0], FACE_RADIUS) - turn)
    return misses * IN_SIGHT(facing)[:, None]


def match_contours(shape: Shape, points: Floats) -> Shape:
    """Move the edges onto the main photo's (478, 3) `points`, and leave the neutral lips closed.

    What a smile does that the library's does not goes into the smile's keys, not into the face.
    """
    camera, values = shape.cameras[0], shape.values[0]
    moves = edge_misses(shape, 0, points) @ camera.rotation[:2]
    moves *= camera.metres_per_pixel(FACE_CENTRE)
    smiling = float(SMILING(min(values.get(name, 0.0) for name in SMILE_KEYS)))
    blinking = BLINKING(values.get("eyeBlinkLeft", 0.0))
    own = moves * np.where(ON_MOUTH, 1 - smiling, 1 - blinking)
    own[:, 1] += _lip_closing(shape, own, points, smiling > 0)

    fields = carried(shape.library, np.hstack([own, (moves - own) * ON_MOUTH * smiling]))
    of_face, of_smile = np.hsplit(fields * zones_of(shape.library).sheet[:, None], 2)
    shape = replace(shape, vertices=shape.vertices + of_face)
    return _with_own_smile(shape, of_smile, smiling) if smiling > 0 else shape


def _lip_closing(shape: Shape, own: Floats, points: Floats, is_smiling: bool) -> Floats:
    """(EDGES,) metres upwards that close the neutral lips, after the (EDGES, 3) `own` moves."""
    neutral, posed = (shape.library.landmarks.on(one) for one in (shape.vertices, shape.posed(0)))
    # Lips that are parted at rest, with no expression to part them, stay as the photo has them.
    is_parted_by_keys = lm.lip_gap(posed) - lm.lip_gap(neutral) > LIPS_MEET / 2
    neutral[lm.EDGES] += own
    closing = np.zeros(lm.MESH_COUNT)
    if is_parted_by_keys or is_smiling:
        half = (neutral[lm.UPPER_INNER_LIP, 1] - neutral[lm.LOWER_INNER_LIP, 1]) / 2
        closing[lm.UPPER_INNER_LIP], closing[lm.LOWER_INNER_LIP] = -half, half
    if lm.lip_gap(points) < SHUT_GAP or is_smiling:
        closing[lm.UPPER_INNER_LIP] -= LIPS_PRESS
        closing[lm.LOWER_INNER_LIP] += LIPS_PRESS
    return closing[lm.EDGES]


def _with_own_smile(shape: Shape, field: Floats, smiling: float) -> Shape:
    """Put a (vertices, 3) field into the smile's two keys, so that the main photo shows all of it.

    The keys are also rescaled, so that their whole is little more than this person's broad smile.
    """
    smiles = {name: shape.values[0][name] for name in SMILE_KEYS}
    boost = np.clip(BROAD_SMILE / max(smiles.values()), 1, 1 + MOST_RESCALING * smiling)
    keys, worn = dict(shape.keys), [dict(one) for one in shape.values]
    left = zones_of(shape.library).left[:, None]
    for (name, value), share in zip(smiles.items(), (1 - left, left), strict=True):
        keys[name] = (keys[name] + field * share / max(value, FAINTEST_SMILE)) / boost
        for one in worn:
            one[name] = min(1.0, float(one[name] * boost))
    return replace(shape, keys=keys, values=tuple(worn))
