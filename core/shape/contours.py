"""The last millimetre: lids, lips and nostrils exactly where the main photo has them."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ..arkit import SIDES
from ..arrays import Floats
from ..geometry.alignment import multiquadric
from ..geometry.mesh import unit
from ..library.format import Library
from ..library.zones import FACE_CENTRE, FACE_RADIUS, zones_of
from ..ramp import Ramp
from ..units import MM
from ..vision import landmarks as lm
from ..vision.face_mesh import Face
from .expressions import JAW_KEY, LIP_KEYS, SMILE_KEYS
from .lids import Lids
from .parsed_face import ParsedFace
from .shape import Shape

# Around the edges that move, these landmarks hold the rest of the face still.
_MIDDLE = [lm.FOREHEAD, lm.NOSE_BRIDGE, lm.MID_NOSE, lm.NOSE_TIP, lm.ABOVE_CHIN, lm.CHIN]
STILL = np.r_[lm.RIGHT_SURROUND, lm.MIRROR[lm.RIGHT_SURROUND], _MIDDLE]
WIDTH = 4 * MM  # of the multiquadric that spreads the moves
# How freely a landmark may be missed: least where a miss would put lip on tooth or lash on eye.
# The outer lips are held closely only where they were traced.
_COUNTS = [len(lm.EYES), len(lm.INNER_LIPS), len(lm.OUTER_LIPS), len(lm.NOSTRILS), len(STILL)]
SMOOTHING = np.repeat([0.3, 0.15, 10.0, 20.0, 0.3], _COUNTS)
TRACED_SMOOTHING = np.repeat([0.3, 0.15, 0.4, 20.0, 0.3], _COUNTS)
JAW_DROP = 0.6  # moves are spread with the jaw this far open, so that the two lips can move apart
LARGEST_MOVE = 5 * MM  # a landmark further off than this is the detector's mistake
MOVE_PER_GAP = 0.3  # of the gap between the lips is added to that, as open mouths differ more
IN_SIGHT = Ramp(0.25, 0.6)  # cosines to the camera over which an edge comes into sight

LIPS_MEET = 0.8 * MM  # a smaller gap is a closed mouth
LIPS_PRESS = 0.15 * MM  # closed lips overlap by this, so that no tooth glints between them
SHUT_GAP = 0.01  # pixels: the inner lips of a closed mouth are read as one line
LIPS = np.r_[lm.INNER_LIPS, lm.OUTER_LIPS]
ON_MOUTH = np.isin(lm.EDGES, np.r_[LIPS, lm.NOSTRILS])[:, None]
WHOLE_MOUTH = Ramp(0.6, 0.9)  # the share that must show, as moving a part alone would twist it

# What the library's keys cannot do of an expression is added to them, and kept out of the face.
# These are their values over which a miss at the mouth comes to be theirs.
SMILING, GAPING, BARING = Ramp(0.13, 0.4), Ramp(0.08, 0.25), Ramp(0.3, 0.7)
FURTHEST_DROP = 12 * MM  # that is added to the jaw's key
FAINTEST = 0.35  # a fainter expression's misses are not scaled up any further into its keys
# The smile's keys are rescaled, by at most this share, so that the photo's smile is this value.
MOST_RESCALING, BROAD_SMILE = 0.7, 0.85
# For each of the edges' landmarks, the place among them of its mirror image.
TWINS = (lm.MIRROR[lm.EDGES][:, None] == lm.EDGES).argmax(1)


def carried(library: Library, moves: Floats, smoothing: Floats = SMOOTHING) -> Floats:
    """Spread (EDGES, d) values at the edges' landmarks to a (vertices, d) field that dies away."""
    opened = library.mean + JAW_DROP * library.expressions.get(JAW_KEY, 0)
    front = zones_of(library).front
    centres = library.landmarks[np.r_[lm.EDGES, STILL]].on(opened)
    values = np.vstack([moves, np.zeros((len(STILL), moves.shape[1]))])
    field = np.zeros((len(opened), moves.shape[1]))
    field[front > 0] = multiquadric(centres, values, opened[front > 0], WIDTH, smoothing)
    return field * front[:, None]


def edge_misses(shape: Shape, photo: int, points: Floats) -> Floats:
    """(EDGES, 2) pixels from the head's edges to the photo's `points`; zero where out of sight."""
    camera, places = shape.cameras[photo], shape.library.landmarks[lm.EDGES].on(shape.posed(photo))
    seen = camera.project(places)
    misses, metres = points[lm.EDGES, :2] - seen[:, :2], seen[:, 2].mean() / camera.focal
    largest = LARGEST_MOVE + ON_MOUTH * MOVE_PER_GAP * max(lm.lip_gap(points), 0) * metres
    misses /= np.maximum(1, np.linalg.norm(misses, axis=1, keepdims=True) * metres / largest)
    return misses * _in_sight(shape, photo)


def match_contours(shape: Shape, face: Face, parsed: ParsedFace, lids: Lids) -> Shape:
    """Move the edges onto the main photo's, and leave the neutral lips closed.

    An edge that the photo does not show moves as its mirror image does.
    """
    if face.traced:
        shape = _with_own_jaw(shape, face.points, parsed)
    camera, belief = shape.cameras[0], parsed.shown[lm.EDGES, None]
    belief[: len(lm.EYES)] = lids.readable.repeat(len(lm.RIGHT_EYE))[:, None]
    belief[np.isin(lm.EDGES, LIPS)] *= WHOLE_MOUTH(parsed.mouth_shown)
    belief *= not face.is_turned  # whose lids and lips are read too coarsely
    moves = belief * edge_misses(shape, 0, face.points) @ camera.rotation[:2]
    moves += (1 - belief * _in_sight(shape, 0)) * moves[TWINS] * [-1, 1, 1]
    moves *= camera.metres_per_pixel(FACE_CENTRE)

    moves[: len(lm.EYES), 1] += _lid_resting(shape, lids)

    owners = _owners(shape.values[0])
    smiling, expressive = owners.get(SMILE_KEYS[0], 0.0), max(owners.values(), default=0.0)
    own = moves * (1 - expressive * ON_MOUTH)
    own[:, 1] += _lip_closing(shape, own, face.points, smiling > 0 or face.traced or face.is_turned)

    smoothing = TRACED_SMOOTHING if face.traced else SMOOTHING
    worn = (moves - own) * ON_MOUTH * expressive
    fields = carried(shape.library, np.hstack([own, worn]), smoothing)
    of_face, of_keys = np.hsplit(fields * zones_of(shape.library).sheet[:, None], 2)
    shape = _with_own_keys(replace(shape, vertices=shape.vertices + of_face), of_keys, owners)
    return _with_broad_smile(shape, smiling) if smiling > 0 else shape


def _with_own_jaw(shape: Shape, points: Floats, parsed: ParsedFace) -> Shape:
    """Make the jaw's key drop as far as the main photo's chin, and at least as its lower lip."""
    if not (gaping := GAPING(value := shape.values[0].get(JAW_KEY, 0.0))):
        return shape
    camera, key, which = shape.cameras[0], shape.keys[JAW_KEY], [lm.CHIN, lm.LOWER_LIP_BOTTOM]
    places = shape.library.landmarks[np.array(which)]
    misses = points[which, :2] - camera.project(places.on(shape.posed(0)))[:, :2]
    drops = -misses @ camera.rotation[:2, 1] * camera.metres_per_pixel(FACE_CENTRE)
    further = np.clip((drops * parsed.shown[which]).max() / max(value, FAINTEST), 0, FURTHEST_DROP)
    further *= gaping
    on_jaw = (key[:, 1] / places.on(key)[0, 1]).clip(0, 1)
    return replace(shape, keys={**shape.keys, JAW_KEY: key - np.outer(on_jaw, [0, further, 0])})


def _owners(values: Mapping[str, float]) -> dict[str, float]:
    """The keys that a miss at the mouth is put down to, each with a weight from 0 to 1."""
    smiling = SMILING(min(values.get(name, 0.0) for name in SMILE_KEYS))
    weights = dict.fromkeys(SMILE_KEYS, smiling) | {JAW_KEY: GAPING(values.get(JAW_KEY, 0.0))}
    for stem in LIP_KEYS:
        pair = [stem + side for side in SIDES]
        baring = BARING(max(values.get(name, 0.0) for name in pair))
        weights |= dict.fromkeys(pair, baring * (1 - smiling))
    return {name: float(weight) for name, weight in weights.items() if weight and name in values}


def _in_sight(shape: Shape, photo: int) -> Floats:
    """(EDGES, 1). The face curves away from its middle, and a turn takes the far edges with it."""
    turn = np.arcsin(unit(shape.cameras[photo].position)[0])
    aside = shape.library.landmarks[lm.EDGES].on(shape.vertices)[:, :1]
    return IN_SIGHT(np.cos(np.arctan2(aside, FACE_RADIUS) - turn))


def _lid_resting(shape: Shape, lids: Lids) -> Floats:
    """(EYES,) metres upwards that open the lids as usual, if the photo shows neither eye's form."""
    marks = shape.library.landmarks.on(shape.vertices)
    change = (lids.at_rest(0) / np.maximum(lm.lid_gaps(marks), MM) - 1) * (1 - lids.readable).prod()
    heights = marks[lm.EYES, 1].reshape(2, -1)
    corners = heights[:, [0, len(lm.RIGHT_LOWER_LID) - 1]].mean(1, keepdims=True)
    return ((heights - corners) * change[:, None]).ravel()


def _lip_closing(shape: Shape, own: Floats, points: Floats, always: bool) -> Floats:
    """(EDGES,) metres upwards that close the neutral lips, after the (EDGES, 3) `own` moves."""
    neutral, posed = (shape.library.landmarks.on(one) for one in (shape.vertices, shape.posed(0)))
    # Otherwise, lips that no expression parts stay as far apart as the photo has them.
    is_parted_by_keys = lm.lip_gap(posed) - lm.lip_gap(neutral) > LIPS_MEET / 2
    neutral[lm.EDGES] += own
    closing = np.zeros(lm.MESH_COUNT)
    if is_parted_by_keys or always:
        half = (neutral[lm.UPPER_INNER_LIP, 1] - neutral[lm.LOWER_INNER_LIP, 1]) / 2
        closing[lm.UPPER_INNER_LIP], closing[lm.LOWER_INNER_LIP] = -half, half
    if lm.lip_gap(points) < SHUT_GAP or always:
        closing[lm.UPPER_INNER_LIP] -= LIPS_PRESS
        closing[lm.LOWER_INNER_LIP] += LIPS_PRESS
    return closing[lm.EDGES]


def _with_own_keys(shape: Shape, field: Floats, owners: Mapping[str, float]) -> Shape:
    """Share a (vertices, 3) field among some keys, so that the main photo shows all of it.

    Each takes a part by its weight in `owners` and by its value, on its own side of the face.
    """
    left = zones_of(shape.library).left[:, None]
    sides = dict(zip(SIDES, (1 - left, left), strict=True))
    values = {name: max(shape.values[0][name], FAINTEST) for name in owners}
    claims = {
        name: weight * values[name] * next((on for side, on in sides.items() if side in name), 1)
        for name, weight in owners.items()
    }
    worn = sum(claim * values[name] for name, claim in claims.items())
    own = {name: shape.keys[name] + field * claim / worn for name, claim in claims.items()}
    return replace(shape, keys={**shape.keys, **own})


def _with_broad_smile(shape: Shape, smiling: float) -> Shape:
    """Rescale the smile's keys, so that their whole is little more than this person's smile."""
    broadest = max(shape.values[0][name] for name in SMILE_KEYS)
    boost = float(np.clip(BROAD_SMILE / broadest, 1, 1 + MOST_RESCALING * smiling))
    keys = {name: shape.keys[name] / boost for name in SMILE_KEYS}
    values = tuple(
        {**one, **{name: min(1.0, one[name] * boost) for name in SMILE_KEYS}}
        for one in shape.values
    )
    return replace(shape, keys={**shape.keys, **keys}, values=values)
