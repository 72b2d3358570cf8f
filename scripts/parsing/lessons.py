"""From the teacher's coarse kinds to a target and a weight for each pixel of a square."""

import cv2
import numpy as np
from scipy.ndimage import binary_fill_holes
from scipy.special import softmax

from face_from_photo.core.arrays import Floats, Ints, Mask, Pixels
from face_from_photo.core.ramp import Ramp
from face_from_photo.core.vision import landmarks as lm
from face_from_photo.core.vision.labels import Label
from face_from_photo.core.vision.masks import filled, grown, spread

from .edges import by_colour, guided
from .hints import Hints
from .kinds import Kind, Worn
from .ownership import ownership
from .photos import SIZE
from .seeds import LARGEST_LENS, SMALLEST_LENS, round_eyes, under_headscarf
from .targets import Any

HALF = SIZE // 2  # the size at which edges are moved onto the photo's
# MediaPipe's hair has finer edges than the teacher's, and is wrong more often.
HAIR_VOTE, LOUDEST_VOTE = 0.4, 0.03
UNLISTED = 4.0  # log-odds against what the subject is known not to wear
CONFIDENT = Ramp(0.4, 0.85)  # the likeliest kind's share
BALD_CROWN = 52  # mm to either side
RIM_GAP = 7  # pixels: the teacher sees a thin frame in pieces, which this much closing joins
RIM_DOUBT = 7  # pixels either side of their edge
# Lab codes from the median of a box wider than any frame, and from the skin outside the glasses.
FRAME_SPAN, PLAIN, LIKE_SKIN = 19, 12, 45
# In the mouth, beside the cheeks: teeth are this light and at most this much redder, in Lab codes.
TEETH_LIGHT, CAVITY_LIGHT, TEETH_RED, TONGUE_RED = 0.72, 0.5, 1, 8

TARGETS = {
    Kind.FACE: Any.FACE,
    Kind.GLASSES: Any.GLASSES,
    Kind.DARK_GLASSES: Any.DARK_GLASSES,
}
TARGET_OF_KIND = np.array([TARGETS.get(one) or Label[one.name] for one in Kind], np.uint8)


def kind_shares(log_odds: Floats, pixels: Pixels, hints: Hints, worn: Worn) -> Floats:
    """(HALF, HALF, kinds), from the teacher's (kinds, n, n) log-odds."""
    odds = cv2.resize(np.ascontiguousarray(np.moveaxis(log_odds, 0, -1)), (HALF, HALF))
    hair = (_resized(hints.hair, HALF) / np.float32(255)).clip(LOUDEST_VOTE, 1 - LOUDEST_VOTE)
    vote = HAIR_VOTE * np.log(hair / (1 - hair))
    odds[..., Kind.HAIR] += vote
    if worn.headwear:  # it takes many a hat for hair, so its vote is for either
        odds[..., Kind.HEADWEAR] += 0.7 * vote.clip(0)
    odds[..., worn.absent] -= UNLISTED
    if worn.headscarf:
        scarf = under_headscarf(hints, HALF)
        odds[scarf, Kind.HEADWEAR] = np.logaddexp(*odds[scarf][:, [Kind.HEADWEAR, Kind.CLOTHES]].T)
        odds[scarf, Kind.CLOTHES] -= UNLISTED
    return guided(softmax(odds, -1), _resized(pixels, HALF))


def lesson_of(shares: Floats, pixels: Pixels, hints: Hints, worn: Worn, sharp: bool) -> Pixels:
    """(SIZE, SIZE, 2): each pixel's target, and its weight from 0 to 255.

    `sharp` says that the shares are a parser's too, and so show where the lenses end.
    """
    large = cv2.resize(by_colour(shares, _resized(pixels, HALF)), (SIZE, SIZE))
    kinds = large.argmax(-1)
    weights = CONFIDENT(np.take_along_axis(large, kinds[..., None], -1)[..., 0])
    targets = TARGET_OF_KIND[kinds]
    if worn.bald or worn.bald_crown:  # a scalp's rim passes for hair
        bare = worn.bald | (abs(hints.millimetres(SIZE)[0]) < BALD_CROWN)
        scalp = bare & np.isin(kinds, [Kind.HAIR, Kind.FACE])
        targets[scalp], weights[scalp] = Any.FACE, 1
    if (worn.glasses or worn.dark_glasses) and not sharp:
        _close_glasses(targets, weights, hints, worn)
    if hints.well_read:
        _add_features(targets, pixels, hints.points[:, :2] - 0.5)
    if worn.glasses and sharp:
        _thin_frame(targets, weights, pixels, hints)

    quarter = SIZE // 4
    own = ownership(_resized(pixels, quarter), kinds[2::4, 2::4], hints)
    own, someone = cv2.resize(own, (SIZE, SIZE)), kinds != Kind.BACKGROUND
    targets[someone & (own < 0)] = Label.BACKGROUND
    targets[(kinds == Kind.OCCLUDER) & (own < 1)] = Any.FOREIGN
    weights[someone] *= abs(own[someone])
    return np.dstack([targets, cv2.convertScaleAbs(weights, alpha=255)])


def _resized(picture: Pixels, size: int) -> Pixels:
    return cv2.resize(picture, (size, size), interpolation=cv2.INTER_AREA)


def _close_glasses(targets: Ints, weights: Floats, hints: Hints, worn: Worn) -> None:
    """What shows through the lenses is glasses too. Their edge is left to drawn ones to teach."""
    glasses = np.isin(targets, [Any.GLASSES, Any.DARK_GLASSES])
    if hints.well_read:
        glasses |= round_eyes(hints, SIZE, SMALLEST_LENS) & (targets == Any.FACE)
    glasses |= binary_fill_holes(grown(grown(glasses, RIM_GAP), -RIM_GAP))
    targets[glasses] = Any.DARK_GLASSES if worn.dark_glasses else Any.GLASSES
    weights[grown(glasses, RIM_DOUBT)] *= 0.3 if worn.dark_glasses else 0.1
    weights[grown(glasses, -RIM_DOUBT)] = 1


def _thin_frame(targets: Ints, weights: Floats, pixels: Pixels, hints: Hints) -> None:
    """What has the colour of the skin around it is no frame, however near to one it is."""
    glasses, skin = targets == Any.GLASSES, np.isin(targets, [Label.SKIN, Any.FACE])
    lab = cv2.cvtColor(pixels, cv2.COLOR_RGB2Lab)
    around = cv2.medianBlur(lab, FRAME_SPAN).astype(np.float32)
    plain = np.linalg.norm(lab - around, axis=2) < PLAIN
    like_skin = np.linalg.norm(lab - spread(lab.astype(np.float32), skin), axis=2) < LIKE_SKIN
    bare = glasses & plain & like_skin
    if hints.well_read:
        weights[skin & round_eyes(hints, SIZE, LARGEST_LENS)] *= 0.1
    targets[bare], weights[bare] = Any.BY_RIM, 1
    targets[bare & grown(glasses | (targets == Label.LENS), -2 * RIM_DOUBT)] = Label.LENS


def _add_features(targets: Ints, pixels: Pixels, points: Floats) -> None:
    def within(outline: Ints) -> Mask:
        return filled(points[outline], (SIZE, SIZE))

    face = targets == Any.FACE
    targets[face] = Label.SKIN
    for side in lm.SIDES:
        targets[face & within(side[lm.RIGHT_BROW])] = Label.BROWS
        targets[face & within(side[lm.RIGHT_EYE])] = Label.EYES
        if (behind_lens := within(side[lm.RIGHT_EYE]) & (targets == Any.GLASSES)).any():
            targets[behind_lens] = Label.LENS
    face |= targets == Label.BEARD
    targets[face & within(lm.OUTER_LIPS)] = Label.LIPS
    inside = face & within(lm.INNER_LIPS)
    if lm.lip_gap(points) < 1.5 or not (skin := targets == Label.SKIN).any():
        return
    lab = cv2.cvtColor(pixels, cv2.COLOR_RGB2Lab).astype(np.float32)
    usual = np.median(lab[skin][::16], axis=0)
    light, red = lab[..., 0] / usual[0], lab[..., 1] - usual[1]
    targets[inside] = Any.MOUTH
    targets[inside & ((light < CAVITY_LIGHT) | (red > TONGUE_RED))] = Label.MOUTH
    targets[inside & (light > TEETH_LIGHT) & (red < TEETH_RED)] = Label.TEETH
