"""Render a labelled training set from a photo, or from a folder of people.

In a folder, each photo is one person, and so is each subfolder of photos. After an interruption,
the same command resumes. A dataset that exists gains the people, and keeps those that it has.
"""

import argparse
import sys
from pathlib import Path

from ..core.progress import clock
from ..core.views import settings
from ..core.views.plan.presets import CameraPreset, LightPreset, built_in, load_preset
from ..core.views.settings import ViewOptions
from .head_options import add_head_arguments, head_options
from .messages import checking_usage
from .progress import ProgressBar, add_jobs_argument

DEFAULT = " (default: %(default)s)"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    def option(name: str, metavar: str, text: str, kind: type = str) -> None:
        default = getattr(ViewOptions, name)
        parser.add_argument(
            f"--{name}", type=kind, default=default, metavar=metavar, help=text + DEFAULT
        )

    def choice(name: str, choices: tuple[str, ...], text: str) -> None:
        default = getattr(ViewOptions, name)
        parser.add_argument(f"--{name}", choices=choices, default=default, help=text + DEFAULT)

    parser.add_argument("photos", type=Path, metavar="PHOTO_OR_FOLDER")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="DATASET",
        help="a new or empty folder, or a dataset to add to",
    )
    option("views", "N", "images of each person", int)
    option("size", "PIXELS", "the side, or WIDTHxHEIGHT")
    option("cameras", "PRESET", f"a preset file, or {', '.join(built_in(CameraPreset))}")
    option("lights", "PRESET", f"a preset file, or {', '.join(built_in(LightPreset))}")
    choice("engine", settings.ENGINES, "a fast rasteriser, or Blender's path tracer")
    option("samples", "N", "Cycles' samples per pixel", int)
    choice("device", settings.DEVICES, "where Cycles renders; auto follows Blender's preferences")
    choice("framing", settings.FRAMINGS, "the whole head, or ArcFace's five-point crop")
    choice("expressions", settings.EXPRESSIONS, "expression and gaze")
    option("background", "KIND", f"{', '.join(settings.BACKGROUNDS)}, '#rrggbb' or a folder")
    parser.add_argument(
        "--degrade",
        default="none",
        metavar="LIST",
        help=f"all, or some of {','.join(settings.DEGRADATIONS)}; "
        f"grey=0.5 sets the share of images{DEFAULT}",
    )
    parser.add_argument(
        "--passes", default="", metavar="LIST", help=f"also write {','.join(settings.PASSES)}"
    )
    option("seed", "N", "the same seed gives the same files", int)
    where = parser.add_mutually_exclusive_group()
    add_jobs_argument(where)
    where.add_argument("--cluster", metavar="ADDRESS", help="a Dask scheduler to render on")
    add_head_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    options, head = _view_options(arguments), head_options(arguments)

    from .. import api
    from ..core.views.dataset.layout import SHEET

    with ProgressBar(sys.stderr) as bar:
        result = api.render_dataset(
            arguments.photos,
            arguments.output,
            options,
            head,
            jobs=arguments.jobs,
            cluster=arguments.cluster,
            watch=bar.show,
        )
    if result.done:
        people = -(-result.done // options.views)
        who = "1 person" if people == 1 else f"{people} people"
        print(f"{arguments.output}: {result.done} images of {who} in {clock(result.seconds)}")
        if result.resumed:
            print(f"Already there: {result.resumed} images")
        if result.failures:
            print(f"Skipped: {len(result.failures)}, named above and in dataset.json")
        print(f"Contact sheet: {arguments.output / SHEET}")
    return int(any(notice.failed for notice in result.notices))


def _view_options(arguments: argparse.Namespace) -> ViewOptions:
    # A file that cannot be used is failed input; an unknown name is wrong usage, below.
    cameras, lights = arguments.cameras, arguments.lights
    if Path(cameras).suffix:
        cameras = load_preset(CameraPreset, cameras)
    if Path(lights).suffix:
        lights = load_preset(LightPreset, lights)
    with checking_usage():
        return ViewOptions(
            views=arguments.views,
            size=arguments.size,
            cameras=cameras,
            lights=lights,
            engine=arguments.engine,
            samples=arguments.samples,
            framing=arguments.framing,
            expressions=arguments.expressions,
            background=arguments.background,
            degrade=arguments.degrade,
            passes=arguments.passes,
            seed=arguments.seed,
            device=arguments.device,
        )
