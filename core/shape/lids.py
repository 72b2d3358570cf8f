"""How far a photo's eyes are open, and how far they would be at rest."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Mask
from ..ramp import Ramp
from ..units import MM
from ..vision import landmarks as lm
from ..vision.face_mesh import Face
from .estimate import Estimate

USUAL_OPENING = 8.5 * MM
# An eye's opening in a photo, and the likeliest one at rest. Between the middle pairs an eye is
# taken as it is. Narrower ones are squinting or shut, and wider ones are staring.
SEEN_OPENINGS = np.array([0.0, 4.0, 6.0, 11.0, 15.0]) * MM
RESTING_OPENINGS = np.array([8.0, 7.0, 6.0, 11.0, 12.0]) * MM
SMILE_NARROWS = 1.6 * MM  # when its keys are 1; London's smiles are half that
SHUT = 1 * MM
OPEN_ENOUGH = Ramp(2 * MM, 4.5 * MM)  # for the lids to show their own form, and the pupil its place
FAR_EYE_HIDDEN = Ramp(0.35, 0.6)  # the sine of the head's turn
SEEN = Ramp(0.35, 0.8)  # the share of an eye's landmarks that nothing covers


@dataclass(frozen=True, eq=False)
class Lids:
    """(2,) arrays, of the right and the left eye in one photo."""

    openings: Floats  # metres. A hidden eye is like the other, or else open as usual.
    seen: Floats  # 0 for an eye that is covered or turned away

    @property
    def readable(self) -> Floats:
        return self.seen * OPEN_ENOUGH(self.openings)

    @property
    def shut(self) -> Mask:
        return self.openings < SHUT

    def at_rest(self, smile: float) -> Floats:
        """The openings without the expression, whose smile's keys have this value."""
        own = np.interp(self.openings + SMILE_NARROWS * smile, SEEN_OPENINGS, RESTING_OPENINGS)
        return or_the_other(own, OPEN_ENOUGH(self.openings), own)


def lids_in(estimate: Estimate, photo: int, face: Face) -> Lids:
    if face.guessed:
        return Lids(np.full(2, USUAL_OPENING), np.zeros(2))
    pose, shown = estimate.poses[photo], estimate.parsed_face(photo).shown
    seen = SEEN(shown[lm.EYES].reshape(2, -1).mean(1))
    seen *= 1 - FAR_EYE_HIDDEN(pose.towards[0] * np.array([1, -1]))
    own = lm.lid_gaps(face.points).clip(0) / pose.vertical_scale
    return Lids(or_the_other(own, seen, USUAL_OPENING), seen)


def or_the_other(own: Floats, belief: Floats, otherwise: Floats | float) -> Floats:
    """Each eye's value as far as it is believed, then the other eye's, and last `otherwise`."""
    other = otherwise + (own[::-1] - otherwise) * belief[::-1]
    return other + (own - other) * belief
