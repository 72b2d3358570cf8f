"""Which expressions are read from a photo, and how likely each is."""

from functools import lru_cache

import numpy as np

from ..arrays import Floats

# Each key's typical value where it is used at all. Keys that mostly move the face in depth, such
# as jawForward, are left out: one photo cannot tell them from the person's own profile.
_PAIRED = {
    "browDown": 0.15, "browOuterUp": 0.15, "cheekSquint": 0.3, "eyeBlink": 0.4, "eyeSquint": 0.3,
    "eyeWide": 0.15, "mouthDimple": 0.15, "mouthFrown": 0.12, "mouthLowerDown": 0.3,
    "mouthPress": 0.12, "mouthSmile": 0.5, "mouthStretch": 0.2, "mouthUpperUp": 0.3,
    "noseSneer": 0.12, "mouth": 0.06,
}  # fmt: skip
_SINGLE = {"browInnerUp": 0.15, "jawOpen": 0.15, "mouthPucker": 0.1}
FITTED = _SINGLE | {
    name + side: size for name, size in _PAIRED.items() for side in ("Left", "Right")
}
JAW_KEY = "jawOpen"
LIP_KEYS = ("mouthLowerDown", "mouthUpperUp")  # how the names start of those that part the lips
SMILE_KEYS = ("mouthSmileRight", "mouthSmileLeft")

BOTH_SIDES = 0.9  # the correlation between a key's left and right
# Beside the Gaussian's cost, a key costs this much for each typical value. A cost that rises from
# the very start keeps most keys at exactly zero.
SPARSITY = 1.5


@lru_cache
def expression_prior(names: tuple[str, ...]) -> tuple[Floats, Floats]:
    """The precision and the slope: these keys' values e cost e' precision e / 2 + slope . e."""
    sizes = np.array([FITTED[name] for name in names])
    stems = np.array([name.removesuffix("Left").removesuffix("Right") for name in names], str)
    paired = (stems[:, None] == stems) & (stems != "mouth")  # the mouth goes to one side only
    correlation = np.maximum(np.eye(len(names)), BOTH_SIDES * paired)
    slope = SPARSITY / sizes / np.maximum(1, paired.sum(1))  # a pair shares one cost
    return np.linalg.inv(correlation * np.outer(sizes, sizes)), slope
