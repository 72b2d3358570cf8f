"""Teaching the parser its lessons."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cosine_similarity

from face_from_photo.core.vision.labels import Label

from .examples import Example, Examples
from .network import Parser
from .targets import ALLOWED, Any

BATCH, DECAY, WARM_UP = 12, 0.05, 0.04
BACKBONE_RATE = 0.6  # of the new layers'
FEATURE_LOSS = 0.6  # matching DINOv2's features too keeps so few photos from being learned by heart
# Small parts count for more than their pixels.
EMPHASIS = {
    Label.BACKGROUND: 0.8, Label.EARS: 1.6, Label.EYES: 2.0, Label.BROWS: 1.3, Label.LIPS: 1.5,
    Label.MOUTH: 2.0, Label.TEETH: 2.0, Label.FRAME: 3.0, Label.LENS: 1.5, Label.DARK_LENS: 1.5,
    Label.OCCLUDER: 1.3, Label.HEADWEAR: 1.2, Any.GLASSES: 1.3, Any.DARK_GLASSES: 1.3,
}  # fmt: skip
# The loss is (1 - p ** this) / this, which gives up on a target that is plainly wrong, where the
# logarithm would not (Zhang and Sabuncu 2018).
FORGIVING = 0.3


def train(
    parser: Parser,
    examples: Examples,
    steps: int,
    size: int,
    rates: tuple[float, float],
    seed: int,
    watch: Callable[[int, float], object],
) -> None:
    """The learning rate falls in a line from the first of the `rates` to the second."""
    random = np.random.default_rng(seed)
    parser.train().to(memory_format=torch.channels_last)
    groups: list[dict] = [{"params": [], "share": BACKBONE_RATE}, {"params": [], "share": 1}]
    for name, parameter in parser.named_parameters():
        groups[not name.startswith(("conv1", "bn1", "layer"))]["params"].append(parameter)
    optimiser = torch.optim.AdamW(groups, weight_decay=DECAY, fused=True)
    for step in range(steps):
        rate = np.interp(step, [0, steps], rates) * min(1, (step + 1) / (WARM_UP * steps))
        for group in optimiser.param_groups:
            group["lr"] = float(rate * group["share"])
        loss = _loss(parser, [examples.draw(random, size) for _ in range(BATCH)])
        loss.backward()
        optimiser.step()
        optimiser.zero_grad()
        watch(step, loss.item())


def _loss(parser: Parser, batch: Sequence[Example]) -> Tensor:
    def stacked(field: str) -> Tensor:
        return torch.from_numpy(np.stack([getattr(one, field) for one in batch]))

    with torch.autocast("cpu", torch.bfloat16):
        pictures = stacked("pixels").permute(0, 3, 1, 2) / 255
        log_odds, deep = parser(
            pictures, parser.place(stacked("middle").float(), pictures.shape[-1])
        )
        features = parser.features(deep)
    targets = stacked("targets").long()
    emphasis = torch.tensor([EMPHASIS.get(n, 1.0) for n in range(len(ALLOWED))])
    weights = stacked("weights") * emphasis[targets]
    shares = log_odds.permute(0, 2, 3, 1).float().softmax(-1)
    right = (shares * torch.from_numpy(ALLOWED)[targets]).sum(-1)
    missed = (1 - (right + 1e-6) ** FORGIVING) / FORGIVING
    wanted = stacked("features").float()
    unlike = 1 - cosine_similarity(features.permute(0, 2, 3, 1).float(), wanted, -1)
    return (missed * weights).sum() / weights.sum() + FEATURE_LOSS * unlike[wanted.any(-1)].mean()
