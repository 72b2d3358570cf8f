"""Which of MediaPipe's 478 landmarks is which. Right and left are the person's own."""

import numpy as np

from ..arrays import Floats

MESH_COUNT = 468  # the irises follow, five points each: the centre, then four on the rim
COUNT = 478
EYE_SPAN = 0.09  # metres between the eyes' outer corners, on an average face

# fmt: off
MIDLINE = np.array([
    0, 1, 2, 4, 5, 6, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 94, 151, 152, 164, 168, 175,
    195, 197, 199, 200,
])
# The mesh lists the right half first, and the left half after it in the same order.
RIGHT = np.setdiff1d(np.arange(248), MIDLINE)
MIRROR = np.arange(COUNT)
MIRROR[RIGHT], MIRROR[248:MESH_COUNT] = np.arange(248, MESH_COUNT), RIGHT
MIRROR[MESH_COUNT:] = [473, 476, 475, 474, 477, 468, 471, 470, 469, 472]
# `side[RIGHT_EYE]` is the right eye for the first of these, and the left eye for the second.
SIDES = (np.arange(COUNT), MIRROR)

# Outlines run from the right to the left, or from the outer corner to the inner one.
RIGHT_LOWER_LID = np.array([33, 7, 163, 144, 145, 153, 154, 155, 133])
RIGHT_UPPER_LID = np.array([33, 246, 161, 160, 159, 158, 157, 173, 133])
LID_MIDDLE = slice(3, 6)  # of either lid
RIGHT_EYE = np.r_[RIGHT_LOWER_LID, RIGHT_UPPER_LID[-2:0:-1]]
RIGHT_IRIS = np.arange(468, 473)
RIGHT_BROW = np.array([70, 63, 105, 66, 107, 55, 65, 52, 53, 46])
UPPER_INNER_LIP = np.array([78, 191, 80, 81, 82, 13, 312, 311, 310, 415, 308])
LOWER_INNER_LIP = np.array([78, 95, 88, 178, 87, 14, 317, 402, 318, 324, 308])
INNER_LIPS = np.r_[UPPER_INNER_LIP, LOWER_INNER_LIP[-2:0:-1]]
LIP_MIDDLE = slice(3, 8)  # of either inner lip
OUTER_LIPS = np.array([
    61, 185, 40, 39, 37, 0, 267, 269, 270, 409, 291, 375, 321, 405, 314, 17, 84, 181, 91, 146,
])
RIGHT_TEMPLE = np.array([109, 67, 103, 54, 21, 162, 127])
RIGHT_JAW = np.array([234, 93, 132, 58, 172, 136, 150, 149, 176, 148])
FOREHEAD, CHIN, NOSE_TIP, NOSE_BRIDGE, UNDER_NOSE = 10, 152, 4, 168, 2
JAW = np.r_[RIGHT_JAW, CHIN, MIRROR[RIGHT_JAW[::-1]]]
OUTLINE = np.r_[FOREHEAD, RIGHT_TEMPLE, JAW, MIRROR[RIGHT_TEMPLE[::-1]]]
EYES = np.r_[RIGHT_EYE, MIRROR[RIGHT_EYE]]
IRISES = np.arange(MESH_COUNT, COUNT)
PUPILS = np.array([468, 473])
IRIS_PER_EYE_SPAN = 5.8 / 90  # its radius, over the distance between the eyes' outer corners

# Pairs, the right one first.
EYE_CORNERS = np.array([33, 263])  # the outer ones
MOUTH_CORNERS = np.array([61, 291])
FACE_SIDES = np.array([234, 454])  # where the outline passes the ears
# Single points and small groups.
BETWEEN_BROWS, MID_NOSE, ABOVE_CHIN = 9, 195, 199
UPPER_LIP_TOP, UPPER_LIP_BOTTOM, LOWER_LIP_TOP, LOWER_LIP_BOTTOM = 0, 13, 14, 17  # on the midline
RIGHT_LID_MIDDLES = np.array([159, 145])  # of the upper lid and of the lower
NOSE_WINGS = np.array([98, 327, 64, 294, 48, 278])  # in pairs, from the base upwards
NOSTRILS = np.r_[NOSE_WINGS, UNDER_NOSE]
# Those that lie on an edge that a photo shows. The others are on plain skin, or on the outline.
EDGES = np.r_[EYES, INNER_LIPS, OUTER_LIPS, NOSTRILS]
# A loose ring around the right eye and half of the mouth: brow, cheek, jaw, temple and forehead.
RIGHT_SURROUND = np.array([105, 70, 107, 117, 119, 50, 205, 214, 211, 198, 127, 132, 136, 103, 21])
# Those that are easy to find by eye: four round the eye, three on the brow, the nose's wing, the
# mouth's corner, and four down the jaw.
RIGHT_KEY_POINTS = np.array([33, 159, 133, 145, 70, 105, 107, 64, 61, 234, 58, 136, 149])

# The nearest matches to the 68 points of Multi-PIE, in their order.
MULTI_PIE = np.array([
    127, 234, 93, 58, 172, 136, 149, 148, 152, 377, 378, 365, 397, 288, 323, 454, 356,
    70, 63, 105, 66, 107, 336, 296, 334, 293, 300,
    168, 197, 5, 4, 98, 97, 2, 326, 327,
    33, 160, 158, 133, 153, 144, 362, 385, 387, 263, 373, 380,
    61, 39, 37, 0, 267, 269, 291, 405, 314, 17, 84, 181, 78, 82, 13, 312, 308, 317, 14, 87,
])
# fmt: on
# Zhang and Zhuang use 52 points on the jaw, brows, eyes, nose and mouth, without saying which.
PAPER = MULTI_PIE[
    np.setdiff1d(np.arange(68), [1, 3, 5, 7, 9, 11, 13, 15, 28, 29, 60, 61, 63, 64, 65, 67])
]


def metres_per_pixel(points: Floats) -> float:
    """On a face with these (468 or more, 3) landmarks, if it is of average size."""
    return EYE_SPAN / float(np.linalg.norm(np.diff(points[EYE_CORNERS], axis=0)))


def lip_gap(points: Floats) -> float:
    """How far the middle of the lips is parted, in the points' own units."""
    down = points[CHIN, :2] - points[UNDER_NOSE, :2]
    gaps = points[LOWER_INNER_LIP[LIP_MIDDLE], :2] - points[UPPER_INNER_LIP[LIP_MIDDLE], :2]
    return float((gaps @ down).mean() / np.linalg.norm(down))


def lid_gaps(points: Floats) -> Floats:
    """(2,) how far the middle of the right and of the left eye is open, in the points' units."""
    down = points[CHIN, :2] - points[FOREHEAD, :2]
    upper, lower = (
        points[[side[lid[LID_MIDDLE]] for side in SIDES], :2]
        for lid in (RIGHT_UPPER_LID, RIGHT_LOWER_LID)
    )
    return ((lower - upper) @ down).mean(1) / np.linalg.norm(down)


def yaw(points: Floats) -> float:
    """Degrees that a face with (468 or more, 3) landmarks is turned to the picture's right."""
    across = (points[MIRROR[RIGHT]] - points[RIGHT]).sum(0)
    ahead = np.cross(across, points[FOREHEAD] - points[CHIN])
    sine, cosine = across[2] / np.linalg.norm(across), -ahead[2] / np.linalg.norm(ahead)
    return float(np.degrees(np.arctan2(sine, cosine)))


def with_irises(points: Floats) -> Floats:
    """(468, 3) landmarks in any frame -> (478, 3), with irises that look straight ahead."""
    across, up = np.diff(points[EYE_CORNERS], axis=0)[0], points[FOREHEAD] - points[CHIN]
    axes = IRIS_PER_EYE_SPAN * np.array([across, up * np.linalg.norm(across) / np.linalg.norm(up)])
    iris = np.array([[0, 0], [1, 0], [0, 1], [-1, 0], [0, -1]]) @ axes
    return np.vstack([points, *(points[side[RIGHT_LID_MIDDLES]].mean(0) + iris for side in SIDES)])
