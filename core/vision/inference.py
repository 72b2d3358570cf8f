"""Running the networks of networks.toml, with OpenCV."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from ..arrays import Floats, Pixels
from .tflite import with_outputs

TABLE = Path(__file__).with_name("networks.toml")
FOLDER, TRAINED = TABLE.with_suffix(""), TABLE.with_name("trained")
OWN = "own"  # the source of the networks in TRAINED


@dataclass(frozen=True, eq=False)
class Network:
    """A row of the table. Its file is read on the first run."""

    file: Path
    size: int  # pixels along each side of the input
    darkest: float  # the input's values for black and for white
    brightest: float
    outputs: Mapping[str, str]  # our name for each tensor -> its name in the file

    def run(self, pixels: Pixels) -> dict[str, Floats]:
        """Each output, flat and under our name, for (size, size, 3) sRGB pixels."""
        scaled = cv2.dnn.blobFromImage(pixels, (self.brightest - self.darkest) / 255)
        self._net.setInput(scaled + np.float32(self.darkest))
        tensors = self._net.forward(list(self.outputs.values()))
        return {name: tensor.flatten() for name, tensor in zip(self.outputs, tensors, strict=True)}

    @cached_property
    def _net(self) -> cv2.dnn.Net:
        model = self.file.read_bytes()  # OpenCV cannot open every path on Windows
        if self.file.suffix == ".onnx":
            return cv2.dnn.readNetFromONNX(np.frombuffer(model, np.uint8))
        model = with_outputs(model, list(self.outputs.values()))
        return cv2.dnn.readNetFromTFLite(np.frombuffer(model, np.uint8))


def _read_table() -> dict[str, Network]:
    networks = {}
    for name, row in tomllib.loads(TABLE.read_text("utf-8"))["networks"].items():
        size, (darkest, brightest) = row["input"]["size"], row["input"]["range"]
        file = (TRAINED if row["source"] == OWN else FOLDER) / row["file"]
        networks[name] = Network(file, size, darkest, brightest, row["outputs"])
    return networks


NETWORKS = _read_table()
