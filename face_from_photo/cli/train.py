"""Train a recogniser on a rendered dataset, or on any folder of people.

In a folder, each photo is one person, and so is each subfolder of photos. One photo a person is
enough, but views rendered from it recognise far more. A photo with two faces of about one size is
left out: crop it to one.
"""

import argparse
import sys
from pathlib import Path

from ..core.recognition.methods import METHODS
from .messages import tell
from .progress import ProgressBar, add_jobs_argument


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dataset", type=Path, metavar="DATASET")
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="MODEL", help="such as model.npz"
    )
    parser.add_argument(
        "--method",
        choices=METHODS,
        default="default",
        help="; ".join(f"{name}: {what[0].lower()}{what[1:]}" for name, what in METHODS.items()),
    )
    parser.add_argument("--overwrite", action="store_true", help="replace a file that exists")
    parser.add_argument(
        "--same-person",
        action="store_true",
        help="take each subfolder's photos for one person, however unlike they look",
    )
    add_jobs_argument(parser)


def run(arguments: argparse.Namespace) -> int:
    from .. import api

    with ProgressBar(sys.stderr) as bar:
        done = api.train(
            arguments.dataset,
            arguments.method,
            output=arguments.output,
            overwrite=arguments.overwrite,
            same_person=arguments.same_person,
            jobs=arguments.jobs,
            watch=bar.show,
        )
    status = tell(done.notices)
    print(f"{arguments.output}: {done.summary}")
    return status
