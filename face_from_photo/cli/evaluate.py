"""Measure a recogniser's rate by rank, on FOLDER/<person>/<image>.

Every image counts, whether a face is found or not, and the "unknown" threshold plays no part.
"""

import argparse
import json
import sys
from pathlib import Path

from ..core.recognition.methods import PLOT_SUFFIXES
from .messages import UsageError, tell
from .progress import ProgressBar, add_jobs_argument


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL")
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument(
        "--json", action="store_true", help='print {"probes": N, "rank": [shares from 0 to 1]}'
    )
    parser.add_argument("--plot", type=Path, metavar="cmc.png", help="draw the rank curve")
    parser.add_argument("--overwrite", action="store_true", help="replace a plot that exists")
    add_jobs_argument(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.plot and arguments.plot.suffix.lower() not in PLOT_SUFFIXES:
        raise UsageError(f"--plot must end in one of {', '.join(PLOT_SUFFIXES)}")

    from .. import api

    with ProgressBar(sys.stderr) as bar:
        result = api.evaluate(
            arguments.model,
            arguments.folder,
            plot=arguments.plot,
            overwrite=arguments.overwrite,
            jobs=arguments.jobs,
            watch=bar.show,
        )
    status = tell(result.notices)
    if arguments.json:
        print(json.dumps({"probes": result.probes, "rank": result.rank}))
    else:
        print("\n".join(result.summary))
    return status
