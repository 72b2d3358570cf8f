"""What the parser can say that a pixel shows, of the one person whose head is being made."""

from enum import IntEnum


class Label(IntEnum):
    BACKGROUND = 0  # with other people
    SKIN = 1  # of the face and of a bare scalp
    EARS = 2
    NECK = 3  # with bare shoulders
    EYES = 4  # between the lids
    BROWS = 5
    LIPS = 6
    MOUTH = 7  # between the lips, but for the teeth
    TEETH = 8
    BEARD = 9
    HAIR = 10
    FRAME = 11  # of glasses
    LENS = 12  # through which the face shows
    DARK_LENS = 13
    HEADWEAR = 14
    CLOTHES = 15
    OCCLUDER = 16  # a hand, an arm or a thing in front of the person


GLASSES = (Label.FRAME, Label.LENS, Label.DARK_LENS)
FEATURES = (Label.EYES, Label.BROWS, Label.LIPS, Label.MOUTH, Label.TEETH)
FACE = (Label.SKIN, Label.BEARD, *FEATURES)
FLESH = (*FACE, Label.EARS, Label.NECK)  # all that the skin's mesh stands for
