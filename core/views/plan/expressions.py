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
        strength, lopsided = rng.uniform(0.6, 1), rng.uniform(-0.08, 0.08)
        for key, value in table[name]["keys"].items():
            for side, share in (("", 1), ("Left", 1 + lopsided), ("Right", 1 - lopsided)):
                changes[key + side] = value * strength * share
    changes |= _gaze(yaw, pitch, rng)
    return name, {key: min(changes[key], 1.0) if key in changes else values[key] for key in values}


def _gaze(yaw: float, pitch: float, rng: np.random.Generator) -> dict[str, float]:
    degrees = rng.normal(0, GAZE_SPREAD)
    if rng.random() < EYE_CONTACT and abs(yaw) < 60:
        degrees = degrees / 4 - (yaw, pitch)
    left, up = np.clip(degrees / GAZE_REACH, (-0.8, -0.5), (0.8, 0.5)).tolist()
    turns = {"OutLeft": left, "InRight": left, "InLeft": -left, "OutRight": -left}
    turns |= {"UpLeft": up, "UpRight": up, "DownLeft": -up, "DownRight": -up}
    return {f"eyeLook{name}": max(turn, 0.0) for name, turn in turns.items()}


@cache
def _table() -> dict[str, Any]:
    return json.loads((DATA / "expressions.json").read_bytes())
