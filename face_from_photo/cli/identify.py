"""Name the person in each photo, or say "unknown".

A score is about 0 for no likeness, and 1 for a picture just like those that were learnt. The face
is a stranger's when the best score is below the threshold.
"""

import argparse
import json
import math
from dataclasses import replace
from pathlib import Path

from ..core.errors import InputError
from .messages import UsageError, report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL")
    parser.add_argument("photos", type=Path, nargs="+", metavar="PHOTO")
    parser.add_argument("--json", action="store_true", help="print a list, with an entry a photo")
    parser.add_argument(
        "--top", type=int, default=5, metavar="N", help="names to list (default: %(default)s)"
    )
    parser.add_argument(
        "--threshold", type=float, metavar="SCORE", help="in place of the model's own"
    )


def run(arguments: argparse.Namespace) -> int:
    if arguments.top < 1:
        raise UsageError(f"--top must be 1 or more, not {arguments.top}")
    if not math.isfinite(arguments.threshold or 0):
        raise UsageError(f"--threshold must be a number, not {arguments.threshold}")

    from .. import api

    model = api.load_model(arguments.model)
    if arguments.threshold is not None:
        model = replace(model, threshold=arguments.threshold)
    entries: list[dict[str, object]] = []
    status = 0
    for photo in arguments.photos:
        try:
            who = api.identify(model, photo)
        except InputError as error:
            report(error)
            entries.append({"photo": str(photo), "error": str(error)})
            status = 1
            continue
        ranking = who.ranking[: arguments.top]
        entry = {
            "photo": str(photo),
            "name": who.name or "unknown",
            "known": who.name is not None,
            "face_found": who.face_found,
            "threshold": round(model.threshold, 4),
            "ranking": [{"name": name, "score": round(score, 4)} for name, score in ranking],
        }
        entries.append(entry)
        if not arguments.json:
            print(f"{photo}: {who.verdict}")
            for rank, (name, score) in enumerate(ranking, 1):
                print(f"{rank:4}. {score:6.3f}  {name}")
    if arguments.json:
        print(json.dumps(entries))
    return status
