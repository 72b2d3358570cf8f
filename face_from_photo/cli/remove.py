"""Remove people from a dataset or from a model, with all that was made from their faces.

A model learns its other people again, from the folder that it was trained on.
"""

import argparse
import sys
from pathlib import Path

from .messages import UsageError, tell
from .progress import ProgressBar, add_jobs_argument


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", type=Path, metavar="DATASET_OR_MODEL")
    parser.add_argument("names", nargs="+", metavar="NAME")
    parser.add_argument(
        "--dataset", type=Path, metavar="FOLDER", help="for a model: the folder it was trained on"
    )
    add_jobs_argument(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.dataset and arguments.path.is_dir():
        raise UsageError(f"--dataset goes with a model, and {arguments.path} is a folder")

    from .. import api

    with ProgressBar(sys.stderr) as bar:
        removal = api.remove_people(
            arguments.path, arguments.names, arguments.dataset, jobs=arguments.jobs, watch=bar.show
        )
    print(removal.summary)
    return tell(removal.notices)
