"""The teacher: a few layers on DINOv2's features, which give the kind of each place in a square."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, gelu, interpolate

from face_from_photo.core.arrays import Floats, Ints

from .features import CELLS, WIDTH
from .kinds import UNNAMED, Kind
from .seeds import GRID

HIDDEN, BATCH, RATE, DROPOUT = 96, 8, 4e-3, 0.15
# A class's weight is its count to this power, so that ears and glasses are learned early too.
BALANCE = -0.08


class Teacher(nn.Module):
    """It is kept small, so that it cannot learn its labels' mistakes by heart."""

    def __init__(self) -> None:
        super().__init__()
        self.narrow = nn.Sequential(nn.Dropout2d(DROPOUT), nn.Conv2d(WIDTH, HIDDEN, 1))
        self.near = nn.Conv2d(HIDDEN, HIDDEN, 3, padding=1)
        self.far = nn.Conv2d(HIDDEN, HIDDEN, 3, padding=2, dilation=2)
        self.patches = nn.Conv2d(HIDDEN, len(Kind), 1)
        parts = GRID // CELLS
        self.within = nn.Sequential(
            nn.Conv2d(HIDDEN, len(Kind) * parts**2, 1), nn.PixelShuffle(parts)
        )
        nn.init.zeros_(self.within[0].weight)

    def forward(self, features: Tensor) -> Tensor:
        """(n, CELLS, CELLS, WIDTH) -> (n, kinds, GRID, GRID) log-odds."""
        with torch.autocast("cpu", torch.bfloat16):
            maps = gelu(self.narrow(features.bfloat16().permute(0, 3, 1, 2) / 2))
            maps = maps + gelu(self.near(maps))
            maps = maps + gelu(self.far(maps))
            coarse, fine = self.patches(maps), self.within(maps)
        return interpolate(coarse.float(), GRID, mode="bilinear") + fine.float() / 2

    @torch.inference_mode()
    def log_odds(self, features: Floats) -> Floats:
        """(kinds, GRID, GRID) for one square."""
        return self.eval()(torch.tensor(features)[None])[0].numpy()


def fit_teacher(features: Floats, labels: Ints, chosen: Sequence[int], epochs: float) -> Teacher:
    """From the `chosen` squares' features and their (GRID, GRID) kinds."""
    torch.manual_seed(0)
    random, teacher = np.random.default_rng(0), Teacher().to(memory_format=torch.channels_last)
    counts = np.bincount(labels[chosen, ::4, ::4].ravel() - UNNAMED, minlength=len(Kind) + 1)[1:]
    weights = torch.tensor((counts + 1.0) ** BALANCE).float()
    steps = int(epochs * len(chosen) / BATCH)
    optimiser = torch.optim.AdamW(teacher.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, RATE, steps, pct_start=0.1)
    for _ in range(steps):
        batch = random.choice(chosen, BATCH)
        guess, wanted = teacher(torch.from_numpy(features[batch])), torch.from_numpy(labels[batch])
        cross_entropy(guess, wanted.long(), weights, ignore_index=UNNAMED).backward()
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
    return teacher
