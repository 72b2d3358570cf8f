"""What is particular to Cycles. tests/views holds what both engines must do."""

import sys
from contextlib import nullcontext
from types import SimpleNamespace

import bpy
import numpy as np
import pytest

from face_from_photo import api
from face_from_photo.core.views.plan.view import plan_view
from face_from_photo.core.views.render.scene import resting_objects, scene_of
from face_from_photo.engines import choose_engine
from face_from_photo.scene import cycles
from face_from_photo.scene.devices import BACKENDS, Devices, chosen_devices, switched_on

FRONTAL = {"engine": "cycles", "cameras": "frontal", "lights": "flat", "size": 64}


def drawn(head, before=lambda: None, **choices):
    options, notices = api.ViewOptions(**FRONTAL | choices), []
    with choose_engine(options).open(resting_objects(head), 1, notices.append) as draw:
        before()
        return draw(scene_of(head, plan_view(head, "a", options, 0))), notices


def preferences(backend="NONE"):
    devices = [
        SimpleNamespace(id=name, type=kind, use=use)
        for name, kind, use in [("a", "CUDA", False), ("b", "CUDA", True), ("c", "CPU", True)]
    ]
    return SimpleNamespace(
        compute_device_type=backend,
        devices=devices,
        get_devices_for_type=lambda kind: [one for one in devices if one.type in (kind, "CPU")],
    )


@pytest.mark.parametrize("samples", [2, 64])
def test_what_only_cycles_draws_keeps_its_coverage(astronaut_head, samples):
    def add_a_bar():
        bar = bpy.data.meshes.new("Bar")
        corners = [(-1, 0, 0.05), (1, 0, 0.05), (1, 0, 0.08), (-1, 0, 0.08)]
        bar.from_pydata(corners, [], [(0, 1, 2, 3)])
        bpy.data.scenes[cycles.NAME].collection.objects.link(bpy.data.objects.new("Bar", bar))

    bare, barred = (drawn(astronaut_head, add, samples=samples)[0] for add in (list, add_a_bar))
    assert not bare.colour[:, [0, -1], 3].any()
    added = (barred.colour - bare.colour)[..., 3]
    assert (added[:, [0, -1]] > 0.99).sum(0).min() >= 4
    # No seam where it meets the head's outline.
    assert barred.colour[..., 3].min(1).max() > 0.97


@pytest.mark.parametrize(
    ("program", "backend", "device", "expected"),
    [
        ("blender", "NONE", "auto", Devices()),
        ("blender", "CUDA", "auto", Devices(("CUDA",), frozenset("bc"), True)),
        ("blender", "CUDA", "cpu", Devices()),
        ("blender", "NONE", "gpu", Devices(BACKENDS, None, True)),
        ("", "NONE", "auto", Devices(BACKENDS, None, False)),
    ],
)
def test_the_devices_follow_the_preferences(monkeypatch, program, backend, device, expected):
    addons = {"cycles": SimpleNamespace(preferences=preferences(backend))}
    context = SimpleNamespace(preferences=SimpleNamespace(addons=addons))
    blender = SimpleNamespace(app=SimpleNamespace(binary_path=program), context=context)
    monkeypatch.setitem(sys.modules, "bpy", blender)
    assert chosen_devices(device) == expected


@pytest.mark.parametrize(
    ("devices", "used"),
    [
        (Devices(BACKENDS), "ab"),
        (Devices(("CUDA",), frozenset("a")), "a"),
        (Devices(("CUDA",), frozenset("c")), None),
        (Devices(("HIP",)), None),
        (Devices(), None),
    ],
)
def test_a_worker_switches_on_those_devices_alone(devices, used):
    own = preferences()

    def state():
        return own.compute_device_type, "".join(one.id for one in own.devices if one.use)

    with switched_on(own, {"CUDA", "OPTIX", "HIP"}, devices) as has_gpu:
        assert has_gpu == bool(used)
        assert state() == (("CUDA", used) if used else ("NONE", "bc"))
    assert state() == ("NONE", "bc")


def test_a_missing_or_failing_gpu_gives_the_cpus_picture_and_says_so(patch_head, monkeypatch):
    on_cpu, notices = drawn(patch_head, device="cpu")
    assert not notices
    trace = cycles.trace

    def out_of_memory(stage, scene):
        if stage.scene.cycles.device == "GPU":
            raise RuntimeError("Error: System is out of GPU memory\n")
        return trace(stage, scene)

    monkeypatch.setattr(cycles, "trace", out_of_memory)
    for has_gpu, cause in ((False, "finds no GPU"), (True, "out of GPU memory")):
        monkeypatch.setattr(cycles, "_gpu", lambda _, has_gpu=has_gpu: nullcontext(has_gpu))
        drawing, (notice,) = drawn(patch_head, device="gpu")
        assert (cause in notice.text, notice.failed) == (True, False)
        assert np.array_equal(drawing.colour, on_cpu.colour)
