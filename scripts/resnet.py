"""The layers of ResNet-18, from which the parser and the network for turned faces start."""

from torch import Tensor, nn
from torch.nn.functional import relu

BACKBONE = "timm/resnet18.a1_in1k"


def convolution(before: int, after: int, side: int = 3, stride: int = 1) -> nn.Sequential:
    layer = nn.Conv2d(before, after, side, stride, side // 2, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(after))


class Block(nn.Module):
    """A residual block, with the names that the backbone's weights have."""

    def __init__(self, before: int, after: int, stride: int = 1) -> None:
        super().__init__()
        self.conv1, self.bn1 = convolution(before, after, 3, stride)
        self.conv2, self.bn2 = convolution(after, after)
        self.downsample = convolution(before, after, 1, stride) if stride > 1 else nn.Identity()

    def forward(self, maps: Tensor) -> Tensor:
        change = self.bn2(self.conv2(relu(self.bn1(self.conv1(maps)))))
        return relu(self.downsample(maps) + change)
