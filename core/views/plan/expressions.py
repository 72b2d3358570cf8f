"""Expression and gaze for a view, as values of the head's shape keys."""

import json
from functools import cache
from typing import Any

import numpy as np

from ...arkit import ARKIT
from ...head import Head
from .presets import DATA

PHOTO_SHARE = 0.25  # of varied views keep the expression that the head came with
GAZE_REACH = 30.0  # degrees that an eyeLook key turns the eye at 1.0
GAZE_SPREAD = (8.0, 4.0)  # standard deviations in degrees, sideways and upwards
EYE_CONTACT = 0.5  # the share of views in which the eyes follow the camera
EYE_CONTACT_YAW = 60.0  # degrees; a head that is turned further does not look at the camera
EYE_CONTACT_WANDER = 0.25  # the share of GAZE_SPREAD that is left to eyes which follow the camera
GAZE_LIMITS = np.array([0.8, 0.5])  # of the eyeLook keys; eyes move further sideways than upwards
STRENGTHS = (0.6, 1.0)  # of an expression in data/expressions.json, so that no two are alike
ASYMMETRY = 0.08  # one side's keys gain up to this share and the other's lose it, as in real faces


def draw_expression(
    head: Head, mode: str, yaw: float, pitch: float, rng: np.random.Generator
) -> tuple[str, dict[str, float]]:
    """The expression's name, and a value for each of the head's keys."""
    values = {name: float(value) for name, value in head.key_values.items()}
    if mode == "photo":
        return "photo", values
    at_rest = {name: 0.0 if name in ARKIT else values[name] for name in values}
    if mode == "neutral":
        return "neutral", at_rest
    name, changes = "photo", {}
    if rng.random() > PHOTO_SHARE:
        table = _table()
        weights = np.array([entry["weight"] for entry in table.values()])
        name, values = list(table)[rng.choice(len(table), p=weights / weights.sum())], at_rest
        strength, lopsided = rng.uniform(*STRENGTHS), rng.uniform(-ASYMMETRY, ASYMMETRY)
        # The table has no sides. Of these three names, the head has the first or the other two.
        for key, value in table[name]["keys"].items():
            for side, share in (("", 1), ("Left", 1 + lopsided), ("Right", 1 - lopsided)):
                changes[key + side] = value * strength * share
    changes |= _gaze(yaw, pitch, rng)
    return name, {key: min(changes[key], 1.0) if key in changes else values[key] for key in values}


def _gaze(yaw: float, pitch: float, rng: np.random.Generator) -> dict[str, float]:
    degrees = rng.normal(0, GAZE_SPREAD)
    if rng.random() < EYE_CONTACT and abs(yaw) < EYE_CONTACT_YAW:
        degrees = degrees * EYE_CONTACT_WANDER - (yaw, pitch)
    left, up = np.clip(degrees / GAZE_REACH, -GAZE_LIMITS, GAZE_LIMITS).tolist()
    turns = {"OutLeft": left, "InRight": left, "InLeft": -left, "OutRight": -left}
    turns |= {"UpLeft": up, "UpRight": up, "DownLeft": -up, "DownRight": -up}
    return {f"eyeLook{name}": max(turn, 0.0) for name, turn in turns.items()}


@cache
def _table() -> dict[str, Any]:
    return json.loads((DATA / "expressions.json").read_bytes())
