"""Time every feature through the command line, the API and the panel, with peak memory.

    python scripts/benchmarks/speed.py PHOTOS [--people N] [GROUP ...]

PHOTOS is a folder of front photos, one a person; they are repeated to make up --people. The groups
are api, commands, panel, batches and libraries. Each row is a process of its own, or a step in
one, and its memory is that of the largest process. It needs Linux.
"""

import argparse
import itertools
import os
import resource
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

SIZES = ("92 px", "photo", "48 MP")
FORMATS = ("glb", "obj", "fbx", "usdz", "blend")
LIBRARIES = (100, 2000, 20000)
MESHES = 100
VIEWS = 200
say = partial(print, file=sys.stderr, flush=True)  # Blender fills standard output


def report(name: str, seconds: float, kilobytes: int, target: float | None) -> None:
    ratio = f"{target / seconds:.1f}" if target else ""
    say(f"| {name} | {seconds:.3g} | {kilobytes / 1024:.0f} | {target or ''} | {ratio} |")


def step(name: str, work: Callable[[], object], target: float | None = None, runs: int = 1) -> None:
    """Time work in this process: the median of `runs`."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    report(name, median(times), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, target)


def command(name: str, words: str, target: float | None = None, count: int = 1) -> None:
    """Time a whole process, over `count` things. A ~ in the words stands for a space."""
    arguments = [word.replace("~", " ") for word in words.split()]
    start = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "face_from_photo", *arguments], stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    seconds = (time.perf_counter() - start) / count
    report(name + " (failed)" * bool(status), seconds, usage.ru_maxrss, target)


def prepare(photos: Path, people: int) -> None:
    import numpy as np
    from PIL import Image

    from face_from_photo import api
    from face_from_photo.core.vision.faces import choose_face
    from face_from_photo.core.vision.photo import read_photo

    sources = [person.photos[0] for person in api.find_people(photos)]
    for count in {1, 50, people}:
        Path(f"people{count}").mkdir()
        for number, source in zip(range(count), itertools.cycle(sources)):
            shutil.copy(source, f"people{count}/{number}{source.suffix}")
    photo = read_photo(sources[-1])
    picture, window = Image.fromarray(photo.pixels), choose_face(photo).window
    half = np.array([0.37, 0.45]) * window.side
    box = np.tile([window.x, window.y], 2) + np.r_[-half, half]
    picture.crop(tuple(box)).resize((92, 112)).save("92 px.jpg")
    picture.save("photo.jpg", quality=92)
    zoom = np.sqrt(48e6 / picture.width / picture.height)
    picture.resize((round(picture.width * zoom), round(picture.height * zoom))).save("48 MP.jpg")


def api_steps() -> None:
    from face_from_photo import api

    photo = [Path("photo.jpg")]
    step("API: the first head", lambda: api.reconstruct(photo))
    many = iter(api.find_people(Path("people50")))
    step("API: a head, warm", lambda: api.reconstruct(next(many).photos), 0.7, runs=25)
    for size in SIZES[::2]:
        step(f"API: a head from {size}", partial(api.reconstruct, [Path(f"{size}.jpg")]), runs=3)
    large = api.HeadOptions(atlas_size=4096)
    step("API: a head with a 4,096 px atlas", lambda: api.reconstruct(photo, large), runs=3)
    head, views = api.reconstruct(photo), api.ViewOptions(views=VIEWS, engine="raster")
    step("API: save a glTF", lambda: api.save_head(head, Path("api.glb")))
    step(f"API: {VIEWS} raster views", lambda: list(api.render_samples(head, "a", views)))
    step("API: train on 50 photos", lambda: api.train(Path("people50")))
    model = api.train(Path("people50")).model
    step("API: identify", lambda: api.identify(model, photo[0]), 0.03, runs=9)


def panel_steps() -> None:
    import bpy

    import face_from_photo

    operators, manager = bpy.ops.face_from_photo, bpy.context.window_manager
    step("Panel: enable", face_from_photo.register, 0.05)
    for number, size in enumerate(("photo", *SIZES[::2])):
        path = str(Path(f"{size}.jpg").absolute())
        step(f"Panel: choose {size}", partial(operators.choose_photos, filepath=path))
        step(f"Panel: Create Head at once, {size}", operators.create_head, None if number else 2)
    from face_from_photo.core.vision.faces import choose_face
    from face_from_photo.core.vision.photo import read_photo

    x, y = choose_face(read_photo(Path("48 MP.jpg"))).points[152, :2].tolist()
    chins = ((x, y + 5 * move) for move in itertools.count())
    step(
        "Panel: a step of a pin",
        lambda: operators.edit_pins(landmark=152, position=next(chins)),
        0.1,
        9,
    )
    step("Panel: export a glTF", partial(operators.export_head, filepath=str(Path.cwd() / "p.glb")))
    views = manager.face_from_photo_views
    views.count, views.engine, views.folder = VIEWS, "raster", str(Path.cwd() / "panel")
    step("Panel: contact sheet", operators.contact_sheet)
    step(f"Panel: {VIEWS} raster views", operators.render_views)
    recognition = manager.face_from_photo_recognition
    recognition.dataset, recognition.model = views.folder, str(Path.cwd() / "panel.npz")
    step(f"Panel: train on {VIEWS} views", operators.train)
    step("Panel: identify", partial(operators.identify, filepath=str(Path.cwd() / "photo.jpg")))
    face_from_photo.unregister()


def commands(_: int) -> None:
    command("--help", "--help")
    for kind in FORMATS:
        target = 3 if kind == "glb" else None
        command(f"reconstruct to {kind}", f"reconstruct photo.jpg -o head.{kind}", target)
    for size in ("92~px", "48~MP"):
        command(
            f"reconstruct {size} to glb".replace("~", " "), f"reconstruct {size}.jpg -o {size}.glb"
        )
    for engine in ("raster", "cycles"):
        words = f"render photo.jpg -o {engine} --views {VIEWS} --engine {engine}"
        command(f"render {VIEWS} views, {engine}", words)


def batches(people: int) -> None:
    for count, kind in ((1, "obj"), (50, "glb"), (50, "obj"), (people, "obj")):
        words = f"reconstruct people{count} -o heads --format {kind}"
        command(f"reconstruct {count} to {kind}, a head", words, 0.35 if count > 1 else None, count)
        shutil.rmtree("heads")
    command("render 50 people x 50 views, raster", "render people50 -o set --engine raster")
    command("train on them", "train set -o model.npz")
    command("identify", "identify model.npz photo.jpg")
    command("evaluate 50 photos", "evaluate model.npz people50")


def write_libraries() -> None:
    """Libraries of heads drawn like the built-in ones, and a folder of some as meshes."""
    from dataclasses import replace

    import numpy as np

    from face_from_photo.core.library.format import load_library, save_library
    from face_from_photo.core.manifold.lle import embed
    from face_from_photo.core.manifold.neighbourhoods import Adaptive

    library, rule = load_library(), Adaptive()
    for count in LIBRARIES:
        samples = np.random.default_rng(0).normal(size=(count, len(library.basis)))
        start = time.perf_counter()
        embedding = embed(samples, rule.dimensions, rule)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        report(f"API: embed {count} heads", time.perf_counter() - start, peak, None)
        save_library(replace(library, samples=samples, embedding=embedding), Path(f"{count}.npz"))
    Path("meshes").mkdir()
    for number, sample in enumerate(library.samples[:MESHES]):
        with Path(f"meshes/{number}.obj").open("w") as file:
            np.savetxt(file, library.head(sample), "v %.6f %.6f %.6f")
            np.savetxt(file, library.topology.corners.reshape(-1, 4) + 1, "f %d %d %d %d")


def libraries(_: int) -> None:
    apart("write_libraries")
    command(f"library build, {MESHES} meshes", "library build meshes -o built.npz")
    for count in LIBRARIES:
        words = f"reconstruct photo.jpg -o {count}.glb --library {count}.npz"
        command(f"reconstruct to glb, {count} sample heads", words)


def apart(function: str, *arguments: object) -> None:
    """Call one of this file's functions in a fresh process, so that this one stays small."""
    code = f"from pathlib import *; import speed; speed.{function}(*{arguments!r})"
    paths = os.pathsep.join([str(Path(__file__).resolve().parent), *sys.path])
    environment = os.environ | {"PYTHONPATH": paths}
    subprocess.run(
        [sys.executable, "-c", code], env=environment, stdout=subprocess.DEVNULL, check=True
    )


GROUPS: dict[str, Callable[[int], None]] = {
    "api": lambda _: apart("api_steps"),
    "commands": commands,
    "panel": lambda _: apart("panel_steps"),
    "batches": batches,
    "libraries": libraries,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("groups", nargs="*", default=list(GROUPS))
    parser.add_argument("--people", type=int, default=500)
    arguments = parser.parse_intermixed_args()
    photos = arguments.photos.resolve()
    say("| | Seconds | MB | Target | Target / time |\n| --- | --- | --- | --- | --- |")
    with TemporaryDirectory() as folder:
        os.chdir(folder)
        apart("prepare", photos, arguments.people)
        for name in arguments.groups:
            GROUPS[name](arguments.people)


if __name__ == "__main__":
    main()
