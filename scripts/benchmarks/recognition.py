"""Measure recognition from one photo a person, and print the tables of docs/recognition.md.

    python scripts/benchmarks/recognition.py DATA [--plot docs/recognition.png] [--skip PART ...]

DATA holds orl/ and umist/, each with a folder a person and an enrol.txt that names one image of
each, and london/, whose people enrol with neutral_front.jpg.
"""

import argparse
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from recognition_sets import TITLES, FaceSet, part_of

from face_from_photo import api
from face_from_photo.core.arrays import Floats
from face_from_photo.core.recognition import strangers
from face_from_photo.core.recognition.gallery import Crops, Gallery, gather, joined
from face_from_photo.core.recognition.model import fit_model
from face_from_photo.core.recognition.reading import read_person, read_probe
from face_from_photo.core.recognition.recognisers import RECOGNISERS
from face_from_photo.core.vision.crops.descriptors import gradients, grey, unit_rows
from face_from_photo.core.vision.crops.locate import locate
from face_from_photo.core.vision.crops.placement import MEAN_FACE, in_crop
from face_from_photo.core.vision.photo import read_photo
from face_from_photo.core.vision.windows import Pyramid

PARTS = ("strangers", "mean-head", "cycles", "dlib")
MOST, FEW = 200, api.ViewOptions.views
PAPER_VIEWS = {"orl": 20, "umist": 45}  # with the camera presets of the same names
TURNS = ((0, 25), (25, 55), (55, 101))  # degrees
RASTER = api.ViewOptions(engine="raster")

Runs = dict[tuple[FaceSet, str], list[Floats]]  # each seed's scores, by set and by what was tried


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(map(str, row)), "|")
    print(flush=True)


def spread(values: Sequence[float]) -> str:
    return f"{np.mean(values):.1f} ({min(values):.1f} to {max(values):.1f})"


def main_runs(sets: list[FaceSet], seeds: int) -> tuple[Runs, dict[FaceSet, Gallery]]:
    """Also gives each set's gallery at the first seed and the default number of views."""
    runs: Runs = defaultdict(list)
    galleries: dict[FaceSet, Gallery] = {}
    for one in sets:
        for seed in range(seeds):
            gallery = one.rendered(replace(RASTER, views=MOST, seed=seed))
            galleries.setdefault(one, part_of(gallery, FEW))
            for views in (MOST, FEW):
                runs[one, f"default, {views} views"].append(one.scores(part_of(gallery, views)))
            if views := PAPER_VIEWS.get(one.folder.name, 0):
                name = f"lle-lda, {views} views, default cameras"
                runs[one, name].append(one.scores(part_of(gallery, views), "lle-lda"))
                own = one.rendered(replace(RASTER, views=views, seed=seed, cameras=one.folder.name))
                for method in ("lle-lda", "fisherfaces"):
                    runs[one, f"{method}, {views} views"].append(one.scores(own, method))
                if not seed:
                    print(one.title, "k, d, r:", fit_model(own, "lle-lda").arrays["settings"], "\n")
    return runs, galleries


def print_runs(runs: Runs) -> None:
    rows = []
    for (one, name), seeds in runs.items():
        whole = np.array([one.rates(scores) for scores in seeds])
        held_out = [one.rates(scores, one.held_out)[0] for scores in seeds]
        by_turn = []
        for low, high in TURNS:
            which = (low <= one.probes.yaws) & (one.probes.yaws < high)
            rates = [one.rates(scores, which)[0] for scores in seeds if which.sum() >= 20]
            by_turn.append(f"{np.mean(rates):.0f}" if rates else "")
        rank_5 = f"{whole[:, 4].mean():.1f}"
        rows.append([one.title, name, spread(whole[:, 0]), spread(held_out), rank_5, *by_turn])
    turns = [f"{low}° on" for low, _ in TURNS]
    table(["Set", "Method", "Whole set", "Held-out half", "Rank 5", *turns], rows)


def in_grey(crops: Crops) -> Crops:
    return Crops((255 * grey(crops.pixels)).astype(np.uint8)[..., None].repeat(3, 3), crops.yaws)


def without_clothes(path: Path) -> Crops:
    """The probe, found anew after all from 2 cm below its chin is painted over."""
    photo = read_photo(path)
    placement = locate(photo, Pyramid(photo.pixels)).placement
    chin = placement.centre + placement.across * in_crop(MEAN_FACE[:1], placement.yaw)[0]
    pixels = photo.pixels.copy()
    pixels[max(0, int(chin.imag + 0.1 * abs(placement.across))) :] = 128
    return read_probe(replace(photo, pixels=pixels)).crop


def nearest_photo(photos: Crops, probes: Crops) -> Floats:
    """Plain cosines of the gradients: one picture a person gives nothing to whiten by."""
    known, seen = (gradients(c.pixels).reshape(len(c), -1) for c in (photos, probes))
    return unit_rows(seen - known.mean(0)) @ unit_rows(known - known.mean(0)).T


def ablations(one: FaceSet, gallery: Gallery, parts: set[str]) -> dict[str, Floats]:
    photos = gather({name: read_person([(p, None)])[0] for name, p in one.enrolled.items()})
    model = fit_model(gallery)
    scores = {
        "The photo alone": nearest_photo(part_of(photos, 1).crops, one.probes),
        "The photo and 2D copies of it": one.scores(photos),
        f"{FEW} views, raster": model.score(one.probes),
        "... the probes painted over from 2 cm below the chin": model.score(
            joined(map(without_clothes, one.photos))
        ),
        "... views and probes in grey": fit_model(
            replace(gallery, crops=in_grey(gallery.crops))
        ).score(in_grey(one.probes)),
    }
    if "mean-head" in parts:
        scores["... the mean head's shape"] = one.scores(one.rendered(RASTER, likeness=0))
    if "cycles" in parts:
        scores[f"{FEW} views, Cycles"] = one.scores(one.rendered(api.ViewOptions(engine="cycles")))
    return scores


def open_set(
    one: FaceSet, gallery: Gallery, method: str, size: int, half: int
) -> tuple[Floats, Floats]:
    """Best scores of one half's people: as strangers, and when enrolled (-inf if named wrongly)."""
    random, everybody = np.random.default_rng(size), np.arange(len(gallery.names))
    own, others = everybody[everybody % 2 == half], everybody[everybody % 2 != half]
    unknown, known = [], []
    for _ in range(6 if size < 8 else 2):
        count = min(size, len(own) // 2)
        enrolled = np.r_[
            random.permutation(own)[:count], random.permutation(others)[: size - count]
        ]
        scores = one.scores(part_of(gallery, people=enrolled), method)
        best, is_known = scores.max(1), np.isin(one.truth, enrolled)
        right = np.where(enrolled[scores.argmax(1)] == one.truth, best, -np.inf)
        unknown.append(best[np.isin(one.truth, own) & ~is_known])
        known.append(right[np.isin(one.truth, own) & is_known])
    return np.concatenate(unknown), np.concatenate(known)


def print_strangers(galleries: dict[FaceSet, Gallery]) -> None:
    """Thresholds as the tuning halves give them, and the product's own on the held-out halves."""
    for method, recogniser in RECOGNISERS.items():
        found = []
        for size in (n for n in strangers.GALLERY_SIZES if n >= recogniser.least_people):
            roomy = {one: own for one, own in galleries.items() if size <= 0.8 * len(own.names)}
            best = [open_set(one, own, method, size, 0)[0] for one, own in roomy.items()]
            found.append(round(float(np.quantile(np.concatenate(best), 1 - strangers.ADMITTED)), 2))
        print(f"Thresholds of {method}: {found}\n")
    rows = []
    for method, size in [("default", 1), ("default", 4), *((method, 15) for method in RECOGNISERS)]:
        row, threshold = (
            [method, str(size)],
            strangers.stranger_threshold(RECOGNISERS[method], size),
        )
        for one, gallery in galleries.items():
            unknown, known = open_set(one, gallery, method, size, 1)
            row.append(f"{np.mean(unknown < threshold):.0%}, {np.mean(known >= threshold):.0%}")
        rows.append(row)
    print("Strangers called unknown, and enrolled people named:\n")
    table(["Method", "People", *(one.title for one in galleries)], rows)


def plot(runs: Runs, sets: list[FaceSet], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(11, 3.8), layout="constrained")
    colours: dict[str, str] = {}
    for axes, one in zip(figure.subplots(1, len(sets), squeeze=False)[0], sets, strict=True):
        for (owner, name), seeds in runs.items():
            if owner is one and "cameras" not in name:
                rates = np.mean([one.rates(scores)[:10] for scores in seeds], axis=0)
                kind = name if name.startswith("default") else name.split(",")[0]
                colour = colours.setdefault(kind, f"C{len(colours)}")
                axes.plot(range(1, 11), rates, ".-", color=colour, label=name)
        axes.set(title=one.title, xlabel="Rank", ylabel="Recognised, %", xticks=range(1, 11))
        axes.grid(alpha=0.3)
        axes.legend(loc="lower right", fontsize=8)
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", nargs="+", choices=TITLES, default=list(TITLES))
    parser.add_argument("--skip", nargs="+", choices=PARTS, default=[])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--plot", type=Path)
    arguments = parser.parse_args()
    sets = [FaceSet(arguments.data / name, arguments.jobs) for name in arguments.sets]
    parts = set(PARTS) - set(arguments.skip)

    runs, galleries = main_runs(sets, arguments.seeds)
    print_runs(runs)
    if "strangers" in parts:
        print_strangers(galleries)
    tried = {one: ablations(one, galleries[one], parts) for one in sets}
    rows = [
        [name, *(f"{one.rates(tried[one][name])[0]:.1f}" for one in sets)]
        for name in tried[sets[0]]
    ]
    table(["Trained on", *(one.title for one in sets)], rows)
    if arguments.plot:
        for one in sets:
            runs[one, "the photo alone"] = [tried[one]["The photo alone"]]
        plot(runs, sets, arguments.plot)
    if "dlib" in parts:  # in a process of its own, because dlib has to be imported first
        script = Path(__file__).with_name("recognition_dlib.py")
        subprocess.run([sys.executable, script, arguments.data], check=True)


if __name__ == "__main__":
    main()
