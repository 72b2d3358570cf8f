"""What a first parser makes of its own training squares, to set beside the teacher's answer.

It has sharper edges than the teacher and has seen drawn glasses, and it smooths over the teacher's
stray mistakes. The teacher knows more kinds of things.
"""

import cv2
import numpy as np
import torch
from torch.nn.functional import interpolate

from face_from_photo.core.arrays import Floats, Pixels
from face_from_photo.core.vision.labels import GLASSES

from .examples import HEAD_MM, SCALES
from .hints import Hints
from .kinds import Kind, Worn
from .lessons import HALF, TARGET_OF_KIND, UNLISTED
from .network import Parser
from .photos import SIZE
from .targets import ALLOWED

TEACHER_POWER, PARSER_POWER = 0.5, 0.75  # of their shares, in the product that is kept
ON_GLASSES_POWER = 0.1  # the teacher's there, as its patches are larger than a rim
LEAST_SHARE = 0.01  # so that neither has a veto
MULTIPLE = 32  # of the sizes that the parser takes


@torch.inference_mode()
def parser_shares(parser: Parser, pixels: Pixels, hints: Hints) -> Floats:
    """(HALF, HALF, labels), from a look at each of the product's scales, one of them mirrored."""
    head, looks = hints.head, []
    for scale, way in zip(SCALES, (1, -1), strict=True):
        size = MULTIPLE * int(np.clip(round(SIZE * HEAD_MM / head.side / scale / MULTIPLE), 4, 12))
        picture = cv2.resize(pixels[:, ::way], (size, size), interpolation=cv2.INTER_AREA)
        middle = (
            torch.tensor([[SIZE / 2 + way * (head.x - SIZE / 2), head.y]]).float() * size / SIZE
        )
        with torch.autocast("cpu", torch.bfloat16):
            batch = torch.from_numpy(picture)[None].permute(0, 3, 1, 2) / 255
            log_odds = parser.eval()(batch, parser.place(middle, size))[0]
        log_odds = interpolate(log_odds.float(), HALF, mode="bilinear")[0].permute(1, 2, 0)
        looks.append(log_odds if way > 0 else log_odds.flip(1))
    return torch.stack(looks).mean(0).softmax(-1).numpy()


def combined(by_teacher: Floats, by_parser: Floats, worn: Worn) -> Floats:
    """(HALF, HALF, kinds) from the teacher's shares of the kinds and the parser's of the labels."""
    kinds = by_parser @ ALLOWED[TARGET_OF_KIND].T.astype(np.float32)
    glasses = by_parser[..., list(GLASSES)].sum(-1)
    kinds[..., Kind.GLASSES] = kinds[..., Kind.DARK_GLASSES] = glasses
    power = np.full((HALF, HALF, 1), TEACHER_POWER, np.float32)
    if worn.glasses or worn.dark_glasses:
        either = np.maximum(glasses, by_teacher[..., [Kind.GLASSES, Kind.DARK_GLASSES]].sum(-1))
        power[either > 0.2] = ON_GLASSES_POWER
    shares = (by_teacher + LEAST_SHARE) ** power * (kinds + LEAST_SHARE**2) ** PARSER_POWER
    shares[..., worn.absent] *= np.exp(-UNLISTED)
    return shares / shares.sum(-1, keepdims=True)
