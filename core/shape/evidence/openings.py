"""What the openings of the mouth and the eyes say about the expression.

A face at rest has its lips closed and its eyes open, whoever it is. So these rows leave the
identity out, and may count for much more than the landmarks do.
"""

import numpy as np

from ...arrays import Floats, Ints
from ...ramp import Ramp
from ...units import MM
from ...vision import landmarks as lm
from ...vision.face_mesh import Face
from ...vision.outlines import LIPS_AJAR
from ..estimate import Estimate, Rows
from ..expressions import JAW_KEY, LIP_KEYS
from ..lids import lids_in

UPPER_LIP, LOWER_LIP = lm.UPPER_INNER_LIP[lm.LIP_MIDDLE], lm.LOWER_INNER_LIP[lm.LIP_MIDDLE]
# A standard error is the first of each pair, plus the second times the gap between the lips.
GAP_NOISE = (0.5 * MM, 0.15)
JAW_NOISE = (0.005, 1.5)  # or times the dark between two rows of teeth, which tells the jaw exactly
LIP_KEY_NOISE = (0.005, 100.0)  # next to nothing while the mouth is shut, or they could mimic lips

MOUTH_SEEN = Ramp(0.25, 0.55)  # the share of the lips that nothing covers
JAW_OPENS = 25 * MM  # between the two rows of teeth, when its key is 1
LIPS_ALONE = 11 * MM  # where the teeth cannot be told, so much of a gap is put down to the lips
INCISORS_AT_REST, INCISOR_NOISE = 1 * MM, 2.5 * MM  # below the upper lip's edge

LID_NOISE = 0.4 * MM


def lip_gap_in(estimate: Estimate, photo: int, face: Face) -> float:
    """Metres between a photo's lips. A mouth that is wholly covered is taken to be shut."""
    seen = MOUTH_SEEN(estimate.parsed_face(photo).mouth_shown)
    gap = lm.lip_gap(face.points) / estimate.poses[photo].vertical_scale
    return float(seen * max(gap if face.traced else gap - LIPS_AJAR, 0))


def mouth_rows(estimate: Estimate, photo: int, face: Face) -> Rows:
    """The keys must part the lips as far as the photo does, and the jaw only its teeth."""
    parsed, names = estimate.parsed_face(photo), estimate.model.names
    gap = lip_gap_in(estimate, photo, face)
    dark = max(gap - LIPS_ALONE, 0) if parsed.teeth is None else gap * (1 - parsed.teeth.sum())

    def noise(terms: tuple[float, float], size: float = gap) -> float:
        return terms[0] + terms[1] * size

    is_jaw = np.array([name == JAW_KEY for name in names], bool)
    is_lip = np.array([name.startswith(LIP_KEYS) for name in names], bool)
    has_both_rows = parsed.teeth is not None and parsed.teeth.all()
    firmness = is_jaw / noise(JAW_NOISE, dark if has_both_rows else gap) + is_lip / noise(
        LIP_KEY_NOISE
    )
    by_key, wanted = list(np.diag(firmness)), list(firmness * is_jaw * dark / JAW_OPENS)
    if gap:
        by_key.append((_lift(estimate, UPPER_LIP) - _lift(estimate, LOWER_LIP)) / noise(GAP_NOISE))
        wanted.append(gap / noise(GAP_NOISE))
    if parsed.teeth is not None:
        by_key.append(_lift(estimate, UPPER_LIP) / INCISOR_NOISE)
        wanted.append((gap * parsed.teeth[0] - INCISORS_AT_REST) / INCISOR_NOISE)
    return _key_rows(estimate, photo, np.array(by_key), np.array(wanted))


def lid_rows(estimate: Estimate, photo: int, face: Face) -> Rows:
    """The keys must take the lids from where they would rest to where the photo has them."""
    lids = lids_in(estimate, photo, face)
    change = lids.openings - lids.at_rest(estimate.smile(photo))
    upper, lower = lm.RIGHT_UPPER_LID[lm.LID_MIDDLE], lm.RIGHT_LOWER_LID[lm.LID_MIDDLE]
    by_key = [_lift(estimate, side[upper]) - _lift(estimate, side[lower]) for side in lm.SIDES]
    return _key_rows(estimate, photo, np.array(by_key) / LID_NOISE, change / LID_NOISE)


def _lift(estimate: Estimate, landmarks: Ints) -> Floats:
    """(expressions,) the metres by which each key raises these landmarks."""
    places = estimate.model.library.landmarks[landmarks]
    heights = estimate.model.modes[places.vertices, 1, len(estimate.identity) :]
    return np.einsum("nke,nk->e", heights, places.weights) / len(landmarks)


def _key_rows(estimate: Estimate, photo: int, by_key: Floats, wanted: Floats) -> Rows:
    """Rows that ask for (n, expressions) `by_key` times the photo's keys to be (n,) `wanted`."""
    jacobian = np.zeros((len(wanted), estimate.unknowns))
    jacobian[:, estimate.expression_columns(photo)] = by_key
    return Rows(jacobian, wanted - by_key @ estimate.expressions[photo])
