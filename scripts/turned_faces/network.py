"""The network: ResNet-18 up to its third stage, whose cells vote for the places of key points."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from face_from_photo.core.arrays import Floats
from face_from_photo.core.vision import landmarks as lm

from ..resnet import Block, convolution
from .varying import SIZE

# fmt: off
# The faces are turned to the picture's right, so their right side is the near one.
_MIDDLE = [
    10, 151, 9, 8, 168, 6, 197, 195, 5, 4, 1, 19, 94, 2, 164, 0, 11, 13, 14, 15, 17, 18, 200, 199,
    175, 152,
]
_NEAR_FEATURES = [
    33, 161, 159, 157, 133, 154, 145, 163, 70, 105, 107, 46, 52, 55, 98, 64, 49, 220, 97, 198, 61,
    40, 37, 78, 81, 178, 91, 84,
]
_NEAR_SKIN = [234, 132, 58, 172, 136, 149, 148, 109, 103, 21, 127, 117, 50, 205, 214, 211]
_FAR = [
    33, 133, 159, 145, 70, 105, 107, 64, 98, 61, 39, 181, 81, 178, 234, 58, 136, 149, 103, 21,
    117, 50,
]
# fmt: on
KEYS = np.r_[_MIDDLE, _NEAR_FEATURES, _NEAR_SKIN, lm.MIRROR[_FAR]]
SEEN = len(_MIDDLE) + len(_NEAR_FEATURES)  # so many of the first keys lie on edges that show
CELLS, WIDTH = SIZE // 8, 128  # of the map that votes
REACH = 0.25  # of the picture: the unit of a vote's offset and depth
USUAL_MISS = 0.02  # of the picture: the unit of the error that the network expects
# Of an example's width: how far a key on an edge, and any other, may be off by itself.
KEY_NOISES = 0.001, 0.004


class Voter(nn.Module):
    """Takes (n, 3, SIZE, SIZE) pictures from -2 to 2, which is near ImageNet's own scaling."""

    cells: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.conv1, self.bn1 = convolution(3, 64, 7, 2)
        self.layer1 = nn.Sequential(Block(64, 64), Block(64, 64))
        self.layer2 = nn.Sequential(Block(64, 128, 2), Block(128, 128))
        self.layer3 = nn.Sequential(Block(128, 256, 2), Block(256, 256))
        self.coarse, self.fine = convolution(256, WIDTH, 1), convolution(128, WIDTH, 1)
        self.summary = nn.Sequential(*convolution(256, 32, 1), nn.ReLU(), *convolution(32, 128, 7))
        self.summary[3].padding = (0, 0)  # which makes it a dense layer over the 7 x 7 cells
        self.context, self.mix = nn.Conv2d(128, WIDTH, 1), convolution(WIDTH, WIDTH, 3)
        self.votes, self.verdict = nn.Conv2d(WIDTH, 4 * len(KEYS), 1), nn.Conv2d(128, 2, 1)
        nn.init.normal_(self.votes.weight, std=0.01)
        rows, columns = (np.mgrid[:CELLS, :CELLS].reshape(2, 1, -1) + 0.5) / CELLS
        self.register_buffer("cells", torch.tensor(np.array([columns, rows, 0 * rows])).float())

    def first_stage(self, pictures: Tensor) -> Tensor:
        """It keeps ImageNet's weights, which saves a third of the training's time."""
        maps = functional.max_pool2d(self.bn1(self.conv1(pictures)), 3, 2, 1).relu_()
        return self.layer1.forward(maps)

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        """(n, 4 * KEYS, CELLS, CELLS) votes; (n, 2) a face's log-odds, and the keys' log error."""
        with torch.no_grad():
            maps = self.first_stage(pictures)
        fine = self.layer2(maps)
        coarse = self.layer3(fine)
        summary = self.summary(coarse).relu()
        # OpenCV 5 cannot add a single cell to a convolution's whole map.
        context = functional.interpolate(self.context(summary), scale_factor=CELLS // 2)
        coarse = functional.interpolate(self.coarse(coarse) + context, scale_factor=2)
        maps = self.mix((coarse + self.fine(fine)).relu_()).relu_()
        return self.votes(maps), self.verdict(summary).flatten(1)

    def counted(self, votes: Tensor) -> tuple[Tensor, Tensor]:
        """The keys' (n, 3, KEYS) places in widths of the picture, and (n, KEYS, cells) log-odds."""
        votes = votes.float().reshape(-1, 4, len(KEYS), CELLS**2)
        odds, places = votes[:, :1], self.cells + REACH * votes[:, 1:]
        return (odds.softmax(3) * places).sum(3), odds[:, 0]


class Reader(nn.Module):
    """The network as it ships: it counts the votes, and gives every landmark from the keys."""

    def __init__(self, voter: Voter, faces: Floats) -> None:
        """`faces` are (n, 468, 3) landmarks, which tell how the others follow the keys."""
        super().__init__()
        self.voter, self.spread = voter, nn.Linear(len(KEYS), lm.MESH_COUNT, bias=False)
        self.cells = voter.cells.numpy()  # OpenCV cannot import a constant that is split
        rows = faces.transpose(0, 2, 1).reshape(-1, lm.MESH_COUNT)
        rows = rows - rows[:, KEYS[:SEEN]].mean(1, keepdims=True)
        noise = np.where(np.arange(len(KEYS)) < SEEN, *KEY_NOISES)
        # The constant makes each landmark's weights sum to one, so that it moves with the face.
        moments = rows.T @ rows / len(rows) + 1
        weights = np.linalg.solve(moments[np.ix_(KEYS, KEYS)] + np.diag(noise**2), moments[KEYS])
        self.spread.weight.data = torch.tensor(weights.T).float()

    def forward(self, picture: Tensor) -> tuple[Tensor, Tensor]:
        votes, verdict = self.voter(picture)
        odds, *offsets = votes.reshape(1, -1, CELLS**2).split(len(KEYS), 1)
        shares, axes = odds.softmax(2), []
        for cells, offset, middle in zip(self.cells, offsets, (0.5, 0.5, 0), strict=True):
            # Measured from the middle, the places suffer least from weights in half precision.
            keys = (shares * (REACH * offset + torch.tensor(cells[None] - middle))).sum(2)
            axes.append((self.spread(keys) + middle) * SIZE)
        return torch.cat(axes, 1), verdict + torch.tensor([[0, np.log(USUAL_MISS)]]).float()
