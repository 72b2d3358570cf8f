"""What the parser is asked to say of a pixel: one label, or any of several."""

from enum import IntEnum

import numpy as np

from face_from_photo.core.vision.labels import FACE, Label


class Any(IntEnum):
    """Targets that follow on from the labels' numbers, where the teacher knows only the family."""

    FACE = len(Label)  # in a side view, where no landmarks tell the features
    MOUTH = len(Label) + 1
    GLASSES = len(Label) + 2
    DARK_GLASSES = len(Label) + 3
    FOREIGN = len(Label) + 4
    BY_RIM = len(Label) + 5  # skin that may be on either side of a thin rim


FAMILIES = {
    Any.FACE: tuple(one for one in FACE if one != Label.BEARD),
    Any.MOUTH: (Label.MOUTH, Label.TEETH),
    Any.GLASSES: (Label.FRAME, Label.LENS),
    Any.DARK_GLASSES: (Label.FRAME, Label.DARK_LENS),
    Any.BY_RIM: (Label.SKIN, Label.LENS),
    Any.FOREIGN: (Label.BACKGROUND, Label.OCCLUDER),
}
# (targets, labels) the labels that satisfy each target
ALLOWED = np.vstack(
    [np.eye(len(Label), dtype=bool), [np.isin(list(Label), FAMILIES[one]) for one in Any]]
)
