"""From the ways in which a head misses its photo, to one figure and a cause in plain words."""

from dataclasses import dataclass

from ..vision.labels import FACE, GLASSES, Label
from .match import Misses

LEAST_MATCH = 0.5  # a head with less is refused
# Each miss that by itself brings the match down to a half. They were set on FairFace, beyond the
# heads that were still worth keeping (model-labelled).
HIDDEN = 0.6  # of the face. A face that the photo's edge cuts in half is still completed
OUTLINE = 0.4  # of the face's pixels, in the head or in the photo, that are not in both
WHOLE = 0.5  # the same with the hair and the headwear
FEATURES, LANDMARKS = 6.0, 8.0  # mm
COLOUR = 24.0  # CIE76
DARKEST = 12.0  # L*, which is 31 of 255 in sRGB. The darkest of 117 faces of FairFace had 20
COARSEST = 6.0  # mm a pixel, which leaves about ten between the pupils
POWER = 3  # of each miss over its limit, so that small ones hardly add up
HIDERS = {
    (Label.OCCLUDER, Label.CLOTHES): "something in front of the face hides {:.0%} of it",
    (Label.HAIR,): "hair hides {:.0%} of the face",
    (Label.HEADWEAR,): "headwear hides {:.0%} of the face",
    (len(Label),): "{:.0%} of the face is beyond the photo's edge",
    (Label.BACKGROUND,): "{:.0%} of the face does not look like a person's skin",
}


@dataclass(frozen=True)
class Verdict:
    match: float  # from 0 to 1
    cause: str  # of the greatest miss


def verdict_of(misses: Misses) -> Verdict:
    hidden = 1 - float(misses.seen[[*FACE, *GLASSES, Label.EARS, Label.NECK]].sum())
    hider = max(HIDERS, key=lambda labels: misses.seen[list(labels)].sum())
    off_face = "the fit failed, as its {} do not lie on the photo's"
    of_photo = [
        (DARKEST / max(misses.lightness, 1.0), "the face is too dark to show its colours"),
        (misses.pixel / COARSEST, "the face has too few pixels"),
        (hidden / HIDDEN, HIDERS[hider].format(hidden)),
    ]
    of_head = [
        ((1 - misses.face_overlap) / OUTLINE, off_face.format("cheeks and jaw")),
        ((1 - misses.overlap) / WHOLE, "its hair or headwear is not the photo's"),
        (misses.features / FEATURES, off_face.format("eyes, brows and mouth")),
        (misses.landmarks / LANDMARKS, off_face.format("landmarks")),
        (misses.colour / COLOUR, "the skin's colour could not be told from the light on it"),
    ]
    # Where the photo is at fault, the head misses because of that.
    causes = (cause for share, cause in of_photo if share >= 1)
    match = 0.5 ** sum(share**POWER for share, _ in of_photo + of_head)
    return Verdict(round(match, 3), next(causes, max(of_photo + of_head)[1]))
