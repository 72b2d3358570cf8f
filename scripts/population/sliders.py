"""The sliders' mean and covariance, and heads drawn from them."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from face_from_photo.core.arrays import Floats
from face_from_photo.core.library.build.assembly import assemble
from face_from_photo.core.library.format import Library
from face_from_photo.core.ramp import Ramp

from .makehuman import MakeHuman

FITTED = Path(__file__).with_name("sliders.npz")
# A head is the mean, plus this much of a draw from the fitted covariance, plus this much of
# MakeHuman's own sex, age, ancestry and build, which widen it beyond the people it was fitted to.
FITTED_SHARE, MACRO_SHARE = 0.92, 0.45
# A smile key keeps this much of MakeHuman's, whose whole is three times a broad smile, and reaches
# a broad smile at this value.
OWN_SMILE, BROAD_SMILE = 0.52, 0.7
# Where the fitted smile applies, in metres from the middle of the lips: around them, but below the
# lids, which must stay on the eyeballs; and how its two keys share the mouth.
NEAR_LIPS, BELOW_LIDS, LEFT_KEY = Ramp(0.085, 0.06), Ramp(0.06, 0.045), Ramp(-0.02, 0.02)


@dataclass(frozen=True, eq=False)
class Population:
    names: tuple[str, ...]
    mean: Floats  # (sliders,)
    covariance: Floats  # (sliders, sliders)
    smile: Floats  # (sliders,) what a broad smile does beyond MakeHuman's: lips back, cheeks out

    def save(self, path: Path = FITTED) -> None:
        covariance = self.covariance.astype(np.float32)
        np.savez_compressed(
            path, names=self.names, mean=self.mean, covariance=covariance, smile=self.smile
        )

    @classmethod
    def load(cls, path: Path = FITTED) -> "Population":
        with np.load(path) as file:
            names, covariance = tuple(file["names"].tolist()), file["covariance"].astype(float)
            return cls(names, file["mean"], covariance, file["smile"])

    def draw(self, makehuman: MakeHuman, count: int, seed: int = 0) -> Floats:
        """(count, sliders) heads, whose mean is the population's, made symmetric."""
        random = np.random.default_rng(seed)
        details = makehuman.macro_details(count, random)
        spread, axes = np.linalg.eigh(self.covariance)
        fitted = random.normal(size=(count, len(spread))) @ (
            axes * np.sqrt(spread.clip(0)) @ axes.T
        )
        variation = FITTED_SHARE * fitted + MACRO_SHARE * details
        return makehuman.symmetric(self.mean) + variation - variation.mean(0)

    def library(self, makehuman: MakeHuman, count: int = 2000) -> Library:
        source = makehuman.source(self.draw(makehuman, count))
        return assemble(
            replace(source, expressions={**source.expressions, **self._smiles(makehuman)})
        )

    def _smiles(self, makehuman: MakeHuman) -> dict[str, Floats]:
        """The two smile keys, with the fitted change added around the mouth and on the cheeks."""
        vertices = makehuman.mesh.vertices
        arms = vertices - np.average(vertices, 0, makehuman.lips)
        near = NEAR_LIPS(np.linalg.norm(arms, axis=1)) * BELOW_LIDS(arms[:, 1])
        change = np.tensordot(makehuman.symmetric(self.smile), makehuman.sliders, 1) * near[:, None]
        left = LEFT_KEY(arms[:, :1])
        return {
            name: OWN_SMILE * makehuman.expressions[name] + change * share / BROAD_SMILE
            for name, share in (("mouthSmileLeft", left), ("mouthSmileRight", 1 - left))
        }
