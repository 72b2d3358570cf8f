"""Measure the speed, quality and scaling of `render`, on a folder of people's photos.

    python scripts/benchmarks/render_speed.py PHOTOS [speed] [quality] [memory] [people]

Speed is in rounds that take turns, on the clock and in CPU time, so that other load cancels out.
It needs Linux or macOS, which tell a parent what its workers used.
"""

import argparse
import os
import resource
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from face_from_photo import api
from face_from_photo.core.arrays import Floats
from face_from_photo.core.head import Head
from face_from_photo.core.notices import Tell
from face_from_photo.core.views.dataset.samples import render_samples
from face_from_photo.core.views.plan.view import plan_view
from face_from_photo.core.views.render.batch import batch_of, vertices_of
from face_from_photo.core.views.render.engine import Draw, Drawing, Engine
from face_from_photo.core.views.render.gbuffer import GBuffer
from face_from_photo.core.views.render.scene import Objects, resting_objects, scene_of
from face_from_photo.engines import choose_engine

NAME = "person"
ATLAS = api.HeadOptions(atlas_size=1024)  # what `render` takes at 112 px
say = partial(print, file=sys.stderr, flush=True)  # Blender fills standard output


def plain_loop(head: Head, options: api.ViewOptions, tuned: bool) -> None:
    """What one would write by hand: pose, render, save. No background and no labels."""
    from face_from_photo.scene.cycles import open_stage, trace

    with open_stage(resting_objects(head)) as stage:
        # Left on, Blender would spend a second a view on a map of our changing sky.
        stage.scene.world.cycles.sampling_method = "NONE"
        if tuned:
            stage.scene.render.use_persistent_data = True
            cycles = stage.scene.cycles
            cycles.samples, cycles.max_bounces, cycles.use_denoising = 16, 1, False
        for index in range(options.views):
            trace(stage, scene_of(head, plan_view(head, NAME, options, index)))


def product(head: Head, options: api.ViewOptions) -> None:
    """All that the product does after reconstruction, from starting its workers to the sheet."""
    with TemporaryDirectory() as folder:
        assert api.render_dataset({NAME: head}, Path(folder), options).done == options.views


def timed(work: Callable[[], object]) -> Floats:
    """Seconds on the clock, and of CPU in this process and its workers."""
    before = time.perf_counter(), sum(os.times()[:4])
    work()
    return np.subtract((time.perf_counter(), sum(os.times()[:4])), before)


def speed(heads: list[Head]) -> None:
    runs: dict[str, tuple[Callable[[Head, api.ViewOptions], None], int, str]] = {
        "default loop": (partial(plain_loop, tuned=False), 12, "cycles"),
        "cycles": (product, 500, "cycles"),
        "16-sample loop": (partial(plain_loop, tuned=True), 40, "cycles"),
        "raster": (product, 800, "raster"),
    }
    rounds: dict[str, list[Floats]] = {name: [] for name in runs}
    for seed, head in enumerate(heads):
        for name, (run, views, engine) in runs.items():
            options = api.ViewOptions(views=views, engine=engine, seed=seed)
            rounds[name].append(timed(partial(run, head, options)) / views)
    for name, times in rounds.items():
        say("{:15} {:7.1f} ms a view, {:7.1f} ms of CPU".format(name, *np.mean(times, 0) * 1e3))
    for name, baseline in (("cycles", "default loop"), ("raster", "16-sample loop")):
        clock, cpu = np.sum(rounds[baseline], 0) / np.sum(rounds[name], 0)
        each = np.divide(rounds[baseline], rounds[name]).T.round(1)
        say(f"{name} over the {baseline}: {clock:.1f}x {each[0]}, in CPU time {cpu:.1f}x {each[1]}")


class Reference:
    """Cycles' own bounces and light sampling at 1,024 samples, with no denoising of any kind."""

    needs_blender = True

    @contextmanager
    def open(self, objects: Objects, threads: int, tell: Tell) -> Iterator[Draw]:
        from face_from_photo.scene.cycles import open_stage, trace

        with open_stage(objects) as stage:
            cycles, batch = stage.scene.cycles, batch_of(objects)
            cycles.samples, cycles.use_denoising, cycles.use_adaptive_sampling = 1024, False, False
            yield lambda scene: Drawing(
                trace(stage, scene), GBuffer(batch, vertices_of(scene.objects), scene.camera)
            )


def quality(heads: list[Head], views: int = 5) -> None:
    def pictures(engine: Engine) -> Floats:
        options = api.ViewOptions(views=views)
        samples = (
            sample
            for seed, head in enumerate(heads)
            for sample in render_samples(head, NAME, replace(options, seed=seed), engine=engine)
        )
        return np.array([sample.pixels for sample in samples], float)

    truth = pictures(Reference())
    for engine in ("cycles", "raster"):
        errors = ((pictures(choose_engine(api.ViewOptions(engine=engine))) - truth) ** 2).mean(
            (1, 2, 3)
        )
        whole, worst = 10 * np.log10(255**2 / np.array([errors.mean(), errors.max()]))
        say(f"{engine}: {whole:.1f} dB over {len(errors)} views, the worst {worst:.1f} dB")


def cost_of(*words: object) -> tuple[float, float, float]:
    """Clock and CPU seconds of a real command, and the megabytes of its largest process."""
    code = "import sys; from face_from_photo.cli import main; sys.exit(main())"
    line = [sys.executable, "-c", code, *map(str, words)]
    started = time.perf_counter()
    process = subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    used: resource.struct_rusage
    _, status, used = os.wait4(process.pid, 0)
    assert status == 0, line
    unit = 1e6 if sys.platform == "darwin" else 1e6 / 1024
    return time.perf_counter() - started, used.ru_utime + used.ru_stime, used.ru_maxrss / unit


def command(photos: Path, *words: str) -> tuple[float, float, float]:
    with TemporaryDirectory() as folder:
        return cost_of("render", photos, "-o", folder, *words)


def memory(photo: Path, engine: str, counts: list[int]) -> None:
    for views in counts:
        *_, peak = command(photo, f"--views={views}", f"--engine={engine}", "--jobs=1")
        say(f"{engine}, {views} views in one worker: {peak:.0f} MB at the peak")


def people(photos: list[Path], engine: str, counts: list[int]) -> None:
    for count in counts:
        with TemporaryDirectory() as folder:
            for number in range(count):
                photo = photos[number % len(photos)]
                shutil.copy(photo, Path(folder, f"{number}{photo.suffix}"))
            clock, cpu, peak = command(Path(folder), "--views=10", f"--engine={engine}")
        each = f"{clock / count:.2f} s and {cpu / count:.2f} s of CPU each"
        say(f"{engine}, {count} people of 10 views: {each}, {peak:.0f} MB at the peak")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("parts", nargs="*", default=["speed", "quality", "memory", "people"])
    parser.add_argument("--rounds", type=int, default=3, help="each with another head")
    parser.add_argument("--engine", default="raster", help="for memory and people")
    parser.add_argument("--views", type=int, nargs="+", default=[1000, 20000], help="for memory")
    parser.add_argument("--people", type=int, nargs="+", default=[50, 500])
    arguments = parser.parse_args()
    photos = [person.photos[0] for person in api.find_people(arguments.photos)]
    # These two come first, because a child's peak starts from its parent's size.
    if "memory" in arguments.parts:
        memory(photos[0], arguments.engine, arguments.views)
    if "people" in arguments.parts:
        people(photos, arguments.engine, arguments.people)
    for part in (speed, quality):
        if part.__name__ in arguments.parts:
            part([api.reconstruct([photo], ATLAS) for photo in photos[: arguments.rounds]])


if __name__ == "__main__":
    main()
