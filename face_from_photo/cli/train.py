"""Train a recogniser on a rendered dataset, or on any folder of people.

In a folder, each photo is one person, and so is each subfolder of photos. One photo a person is
enough, but views rendered from it recognise far more.
"""

import argparse
import sys
from pathlib import Path

from ..core.errors import InputError
from ..core.recognition.methods import METHODS
from .messages import report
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
    add_jobs_argument(parser)


def run(arguments: argparse.Namespace) -> int:
    from .. import api
    from ..core.outputs import check_outputs

    check_outputs([arguments.output], arguments.overwrite)
    with ProgressBar(sys.stderr) as bar:
        done = api.train(arguments.dataset, arguments.method, jobs=arguments.jobs, watch=bar.show)
    for cause in done.failures:
        report(InputError(cause))
    api.save_model(done.model, arguments.output)
    print(f"{arguments.output}: {done.summary}")
    return 1 if done.failures else 0
