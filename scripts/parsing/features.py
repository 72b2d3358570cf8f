"""DINOv2's features (Oquab et al. 2023) for each patch of a square. The teacher reads these."""

from functools import cache

import numpy as np
import torch
from transformers import AutoModel

from face_from_photo.core.arrays import Floats, Pixels

from .photos import SIZE

BACKBONE = "facebook/dinov2-small"
PATCH, WIDTH = 14, 384
CELLS = SIZE // PATCH
IMAGENET_MEAN, IMAGENET_DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


@cache
def _backbone() -> torch.nn.Module:
    return AutoModel.from_pretrained(BACKBONE).eval().bfloat16()


@torch.inference_mode()
def patch_features(pixels: Pixels) -> Floats:
    """(CELLS, CELLS, WIDTH) in half precision."""
    scaled = torch.from_numpy((pixels / 255 - IMAGENET_MEAN) / IMAGENET_DEVIATION)
    tokens = _backbone()(scaled.permute(2, 0, 1)[None].bfloat16()).last_hidden_state[0, 1:]
    return tokens.float().numpy().astype(np.float16).reshape(CELLS, CELLS, WIDTH)
