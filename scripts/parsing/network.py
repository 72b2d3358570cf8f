"""The parser's layers: ResNet-18's first three stages, a wider view, and a light decoder."""

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn.functional import interpolate, relu

from face_from_photo.core.vision.labels import Label

from ..resnet import BACKBONE, Block, convolution
from .features import IMAGENET_DEVIATION, IMAGENET_MEAN, WIDTH

PLACE_UNIT = 64  # pixels, about a face's half width


def _doubled(maps: Tensor) -> Tensor:
    return interpolate(maps, scale_factor=2, mode="bilinear")


class Parser(nn.Module):
    """(n, 3, size, size) RGB from 0 to 1 -> the log-odds of each label, at half that size."""

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("mean", torch.tensor(IMAGENET_MEAN).view(1, 3, 1, 1))
        self.register_buffer("gain", 1 / torch.tensor(IMAGENET_DEVIATION).view(1, 3, 1, 1))
        self.conv1, self.bn1 = convolution(3, 64, 7, 2)
        self.pool = nn.MaxPool2d(3, 2, 1)
        self.layer1 = nn.Sequential(Block(64, 64), Block(64, 64))
        self.layer2 = nn.Sequential(Block(64, 128, 2), Block(128, 128))
        self.layer3 = nn.Sequential(Block(128, 256, 2), Block(256, 256))
        # Where each cell is from the subject's middle, which tells the subject from a bystander.
        self.from_place = nn.Conv2d(3, 256, 1)
        self.features = nn.Conv2d(128, WIDTH, 1)  # its guess at DINOv2's, for training alone
        # ResNet's fourth stage would triple the file. This narrow one sees the whole head too.
        self.wide = nn.Sequential(Block(256, 128, 2), Block(128, 128))
        self.from_wide, self.from_third = convolution(128, 128, 1), convolution(256, 128, 1)
        self.at_16, self.from_second = convolution(128, 64), convolution(128, 64, 1)
        self.at_8, self.from_first = convolution(64, 48), convolution(64, 48, 1)
        self.at_4 = convolution(48, 48)
        # Each cell gives the labels of its four quarters.
        self.labels = nn.Sequential(nn.Conv2d(48, len(Label) * 4, 1), nn.PixelShuffle(2))

    def forward(self, pictures: Tensor, place: Tensor) -> tuple[Tensor, Tensor]:
        """The log-odds, and the (n, 128, size / 16, size / 16) maps that they come from.

        `place` is what the method of that name gives.
        """
        stem = self.pool(relu(self.bn1(self.conv1((pictures - self.mean) * self.gain))))
        first = self.layer1(stem)
        second = self.layer2(first)
        third = self.layer3(second) + place
        deep = relu(self.from_third(third) + _doubled(self.from_wide(self.wide(third))))
        maps = relu(self.from_second(second) + _doubled(self.at_16(deep)))
        maps = relu(self.from_first(first) + _doubled(self.at_8(maps)))
        return self.labels(relu(self.at_4(maps))), deep

    def place(self, middles: Tensor, size: int) -> Tensor:
        """For pictures whose subjects have their middles at these (n, 2) pixels."""
        steps = torch.arange(8.0, size, 16)
        cells = torch.stack(torch.meshgrid(steps, steps, indexing="xy"))
        offsets = (cells - middles[..., None, None]) / PLACE_UNIT
        nearness = 2 * torch.exp(-(offsets**2).sum(1, keepdim=True))
        return self.from_place(torch.cat([offsets, nearness], 1))


class Centred(nn.Module):
    """The parser as it is shipped: for pictures of one size, with the subject in the middle."""

    def __init__(self, parser: Parser, size: int) -> None:
        super().__init__()
        self.parser = parser
        self.register_buffer("place", parser.place(torch.full((1, 2), size / 2), size).detach())

    def forward(self, pictures: Tensor) -> Tensor:
        return self.parser(pictures, self.place)[0]


def untrained_parser() -> Parser:
    """With the backbone's weights from ImageNet, and the rest at random."""
    parser = Parser()
    parser.load_state_dict(load_file(hf_hub_download(BACKBONE, "model.safetensors")), strict=False)
    return parser
