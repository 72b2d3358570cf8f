"""The sliders' mean and covariance, and heads drawn from them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from face_from_photo.core.arrays import Floats
from face_from_photo.core.library.assembly import assemble
from face_from_photo.core.library.format import Library

from .makehuman import MakeHuman

FITTED = Path(__file__).with_name("sliders.npz")
# A head is the mean, plus this much of a draw from the fitted covariance, plus this much of
# MakeHuman's own sex, age, ancestry and build, which widen it beyond the people it was fitted to.
FITTED_SHARE, TRAIT_SHARE = 0.92, 0.45


@dataclass(frozen=True, eq=False)
class Population:
    names: tuple[str, ...]
    mean: Floats  # (sliders,)
    covariance: Floats  # (sliders, sliders)

    def save(self, path: Path = FITTED) -> None:
        np.savez_compressed(
            path, names=self.names, mean=self.mean, covariance=self.covariance.astype(np.float32)
        )

    @classmethod
    def load(cls, path: Path = FITTED) -> "Population":
        with np.load(path) as file:
            return cls(
                tuple(file["names"].tolist()), file["mean"], file["covariance"].astype(float)
            )

    def draw(self, makehuman: MakeHuman, count: int, seed: int = 0) -> Floats:
        """(count, sliders)."""
        random = np.random.default_rng(seed)
        traits = makehuman.traits(count, random)
        spread, axes = np.linalg.eigh(self.covariance)
        fitted = random.normal(size=(count, len(spread))) @ (
            axes * np.sqrt(spread.clip(0)) @ axes.T
        )
        variation = FITTED_SHARE * fitted + TRAIT_SHARE * traits
        return makehuman.symmetric(self.mean) + variation - variation.mean(0)

    def library(self, makehuman: MakeHuman, count: int = 2000) -> Library:
        return assemble(makehuman.source(self.draw(makehuman, count)))
