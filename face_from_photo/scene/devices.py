"""What Cycles renders on: chosen where the user's preferences are, and switched on in a worker."""

import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

BACKENDS = ("OPTIX", "CUDA", "HIP", "METAL", "ONEAPI")  # the fastest first


@dataclass(frozen=True)
class Devices:
    backends: tuple[str, ...] = ()  # the first that has a GPU is taken; none means the CPU
    ids: frozenset[str] | None = None  # of the devices to use; None is every GPU of that backend
    expected: bool = False  # the user asked for a GPU, and is told if there is none


def chosen_devices(device: str) -> Devices:
    """For "cpu", "gpu" or "auto". In Blender, "auto" is Preferences > System > Cycles."""
    bpy: Any = sys.modules.get("bpy")
    if device == "cpu":
        return Devices()
    addon = bpy and bpy.context.preferences.addons.get("cycles")
    if addon and (backend := addon.preferences.compute_device_type) != "NONE":
        own = (one for one in addon.preferences.devices if one.type in (backend, "CPU"))
        return Devices((backend,), frozenset(one.id for one in own if one.use), expected=True)
    # The bpy module has no program, and so nobody has had a window in which to choose.
    has_chosen_none = bool(bpy and bpy.app.binary_path) and device == "auto"
    return Devices() if has_chosen_none else Devices(BACKENDS, expected=device == "gpu")


@contextmanager
def switched_on(preferences: Any, offered: set[str], devices: Devices) -> Iterator[bool]:
    """Set Cycles' preferences to these devices for a block, and say whether a GPU is among them."""
    for backend in filter(offered.__contains__, devices.backends):
        found = preferences.get_devices_for_type(backend)
        gpus = {one.id for one in found if one.type == backend}
        wanted = gpus if devices.ids is None else devices.ids
        if gpus & wanted:
            before = preferences.compute_device_type, {one.id for one in found if one.use}
            _use(preferences, found, backend, wanted)
            try:
                yield True
            finally:  # in a script's own Blender, they are the user's
                _use(preferences, found, *before)
            return
    yield False


def _use(preferences: Any, found: Iterable[Any], backend: str, ids: Collection[str]) -> None:
    preferences.compute_device_type = backend
    for one in found:
        one.use = one.id in ids
