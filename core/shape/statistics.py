"""The detector's bias and the depth regressor, as scripts/fit_population.py fits them."""

from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path

import numpy as np

from ..arrays import Floats

BUILT_IN = Path(__file__).with_name("statistics.npz")


@dataclass(frozen=True, eq=False)
class ShapeStatistics:
    bias: Floats  # (4, 468, 3) mm that the detector is off by, for each of the `bias_terms`
    face: Floats  # (468, 3) metres: the average face's landmarks, which a photo's are laid on
    traits: Floats  # (traits, 468 * 3) takes a change in the landmarks to standard deviations
    readout: Floats  # (features + 1, traits) predicts those from a face's appearance, and a 1
    precision: Floats  # (traits, traits) of that prediction's error
    drift: Floats  # (strains, traits) what each adds to the prediction; from scripts/fit_drift.py

    def save(self, path: Path = BUILT_IN) -> None:
        arrays = {
            field.name: getattr(self, field.name).astype(np.float32) for field in fields(self)
        }
        np.savez_compressed(path, **arrays | {"readout": self.readout.astype(np.float16)})


@cache
def load_statistics(path: Path = BUILT_IN) -> ShapeStatistics:
    with np.load(path) as file:
        return ShapeStatistics(**{name: file[name].astype(np.float32) for name in file.files})
