"""Importing what a head and its sliders will need, a piece at a time, while a photo is chosen.

Imported all at once, at the first touch of a slider, it would hold Blender up for about a second.
"""

import sys
from importlib import import_module
from importlib.util import resolve_name

import bpy

PAUSE_SECONDS = 0.1
MODULES = (
    "numpy cv2 ...scene.placement scipy.sparse scipy.linalg scipy.spatial scipy.optimize "
    "scipy.ndimage ...core.vision.photo ...scene.refitting ...api"
).split()


def begin() -> None:
    if not bpy.app.timers.is_registered(_import_next):
        bpy.app.timers.register(_import_next, first_interval=PAUSE_SECONDS)


def stop() -> None:
    if bpy.app.timers.is_registered(_import_next):
        bpy.app.timers.unregister(_import_next)


def _import_next() -> float | None:
    for name in (resolve_name(name, __package__) for name in MODULES):
        if name not in sys.modules:
            try:
                import_module(name)
            except ImportError:  # the button that needs it will say what is missing
                return None
            return PAUSE_SECONDS
    return None
