"""Measure the time and memory of `train` as the people grow, and the time of `identify`.

    python scripts/benchmarks/recognition_speed.py PHOTOS [--people 100 1000] [--methods ...]

Rendering 1,000 heads takes long, and the cost of training does not depend on who is shown. So ten
of the photos are rendered, and each further person is a copy of one with other tints and blotches.
"""

import argparse
import json
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from render_speed import cost_of

from face_from_photo import api
from face_from_photo.core.recognition.methods import METHODS
from face_from_photo.core.views.dataset.store import MANIFEST, METADATA


def multiply(source: Path, target: Path, people: int) -> None:
    views = [json.loads(line) for line in (source / METADATA).read_text().splitlines()]
    originals = sorted({view["person"] for view in views})
    pictures = {v["file_name"]: cv2.imread(str(source / "images" / v["file_name"])) for v in views}
    random = np.random.default_rng(0)
    (target / "images").mkdir(parents=True)
    (target / MANIFEST).write_bytes((source / MANIFEST).read_bytes())
    with (target / METADATA).open("w") as listing:
        for number in range(people):
            (target / "images" / str(number)).mkdir()
            gain = cv2.resize(random.uniform(0.8, 1.1, (12, 12, 3)).astype(np.float32), (112, 112))
            for view in (v for v in views if v["person"] == originals[number % len(originals)]):
                name = f"{number}/{view['view']:05}.png"
                tinted = cv2.convertScaleAbs(pictures[view["file_name"]] * gain)
                cv2.imwrite(str(target / "images" / name), tinted)
                print(json.dumps(view | {"file_name": name, "person": str(number)}), file=listing)


def identify(model: api.Model, photos: list[Path]) -> str:
    api.identify(model, photos[0])
    times = []
    for photo in photos:
        before = time.perf_counter(), time.process_time()
        api.identify(model, photo)
        times.append(np.subtract((time.perf_counter(), time.process_time()), before) * 1e3)
    (clock, cpu), slow = np.mean(times, axis=0), np.quantile(times, 0.95, axis=0)[0]
    return f"identify {clock:.1f} ms ({cpu:.1f} of CPU; 95% within {slow:.1f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="a folder of people; all their photos are timed")
    parser.add_argument("--people", type=int, nargs="+", default=[100, 1000])
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--unlabelled", action="store_true", help="as a folder of real photos")
    arguments = parser.parse_args()
    people = api.find_people(arguments.photos)[:10]
    with TemporaryDirectory() as scratch:
        home, options = Path(scratch), api.ViewOptions(engine="raster")
        firsts = [api.Person(person.name, person.photos[:1]) for person in people]
        api.render_dataset(firsts, home / "rendered", options, jobs=arguments.jobs)
        for count in arguments.people:
            multiply(home / "rendered", home / str(count), count)
            if arguments.unlabelled:
                (home / str(count) / MANIFEST).unlink()
            for method in arguments.methods:
                path = home / f"{method}-{count}.npz"
                folder = home / str(count) / "images"
                words = [f"--method={method}", f"--jobs={arguments.jobs}"]
                clock, cpu, peak = cost_of("train", folder, "-o", path, *words)
                print(
                    f"{method}, {count} people: train {clock:.1f} s ({cpu:.1f} of CPU),",
                    f"{peak:.0f} MB; file {path.stat().st_size / 1e6:.0f} MB;",
                    identify(api.load_model(path), [p for one in people for p in one.photos]),
                    flush=True,
                )


if __name__ == "__main__":
    main()
