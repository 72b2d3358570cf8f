"""Measure a recogniser's rate by rank, on FOLDER/<person>/<image>.

Every image counts, whether a face is found or not, and the "unknown" threshold plays no part.
"""

import argparse
import json
import sys
from pathlib import Path

from ..core.errors import InputError
from .messages import UsageError, report
from .progress import ProgressBar, add_jobs_argument

PLOTS = (".png", ".jpg", ".jpeg", ".webp", ".pdf")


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
    if arguments.plot and arguments.plot.suffix.lower() not in PLOTS:
        raise UsageError(f"--plot must end in one of {', '.join(PLOTS)}")

    from .. import api
    from ..core.outputs import check_outputs

    check_outputs([arguments.plot] if arguments.plot else [], arguments.overwrite)
    model = api.load_model(arguments.model)
    with ProgressBar(sys.stderr) as bar:
        result = api.evaluate(model, arguments.folder, jobs=arguments.jobs, watch=bar.show)
    for cause in result.failures:
        report(InputError(cause))
    for note in result.notes:
        print(f"note: {note}", file=sys.stderr)
    if arguments.json:
        print(json.dumps({"probes": result.probes, "rank": result.rank}))
    else:
        print("\n".join(result.summary))
    if arguments.plot:
        result.plot(arguments.plot)
    return 1 if result.failures else 0
