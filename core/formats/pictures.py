"""Writing the product's own pictures: bare pixels, and the mark by which they are known again."""

import struct
import zlib
from pathlib import Path

import cv2
from PIL import Image

from ..arrays import Pixels
from ..files import replacing
from ..outputs import MARK

PNG_HEADER = 33  # bytes: the signature and the IHDR chunk


def encode_png(pixels: Pixels) -> bytes:
    """Of grey, RGB or RGBA pixels."""
    # Skin and hair hardly repeat, so seeking repeats costs much time for a tenth of the size.
    quick = [cv2.IMWRITE_PNG_STRATEGY, cv2.IMWRITE_PNG_STRATEGY_HUFFMAN_ONLY]
    if pixels.ndim == 3:
        pixels = cv2.cvtColor(
            pixels, {3: cv2.COLOR_RGB2BGR, 4: cv2.COLOR_RGBA2BGRA}[pixels.shape[2]]
        )
    png = cv2.imencode(".png", pixels, quick)[1].tobytes()
    text = b"tEXtComment\0" + MARK.encode()
    chunk = struct.pack(">I", len(text) - 4) + text + struct.pack(">I", zlib.crc32(text))
    return png[:PNG_HEADER] + chunk + png[PNG_HEADER:]


def save_picture(pixels: Pixels, path: Path) -> None:
    """In the format of the path's suffix. A failure leaves the file that was there."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as partial:
        if path.suffix.lower() == ".png":
            partial.write_bytes(encode_png(pixels))
        else:
            Image.fromarray(pixels).save(partial, comment=MARK, xmp=MARK.encode())
