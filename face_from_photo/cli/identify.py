"""Name the person in each photo, or say "unknown".

A score is about 0 for no likeness, and 1 for a picture just like those that were learnt. The face
is a stranger's when the best score is below the threshold.
"""

import argparse
import json
import math
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from .messages import UsageError, tell
from .progress import ProgressBar, add_jobs_argument

if TYPE_CHECKING:
    from ..recognition import Identification


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL")
    parser.add_argument(
        "photos",
        type=Path,
        nargs="+",
        metavar="PHOTO",
        help="or a folder, for all the photos under it",
    )
    parser.add_argument("--json", action="store_true", help="print a list, with an entry a photo")
    parser.add_argument(
        "--top", type=int, default=5, metavar="N", help="names to list (default: %(default)s)"
    )
    parser.add_argument(
        "--threshold", type=float, metavar="SCORE", help="in place of the model's own"
    )
    add_jobs_argument(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.top < 1:
        raise UsageError(f"--top must be 1 or more, not {arguments.top}")
    if not math.isfinite(arguments.threshold or 0):
        raise UsageError(f"--threshold must be a number, not {arguments.threshold}")

    from .. import api

    model = api.load_model(arguments.model)
    if arguments.threshold is not None:
        model = replace(model, threshold=arguments.threshold)
    with ProgressBar(sys.stderr) as bar:
        named = api.identify_all(
            model, arguments.photos, top=arguments.top, jobs=arguments.jobs, watch=bar.show
        )
    if arguments.json:
        print(json.dumps([_entry(who, model.threshold) for who in named]))
    else:
        for who in (who for who in named if not who.error):
            print(f"{who.photo}: {who.verdict}")
            for rank, (name, score) in enumerate(who.ranking, 1):
                print(f"{rank:4}. {score:6.3f}  {name}")
    return tell(named.notices)


def _entry(who: "Identification", threshold: float) -> dict[str, object]:
    if who.error:
        return {"photo": who.photo, "error": who.error}
    return {
        "photo": who.photo,
        "name": who.name or "unknown",
        "known": who.name is not None,
        "face_found": who.face_found,
        "threshold": round(threshold, 4),
        "ranking": [{"name": name, "score": round(score, 4)} for name, score in who.ranking],
        "notes": who.notes,
    }
