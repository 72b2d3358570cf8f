"""Measure how well heads, drawn back over their photos, cover the parts that people outlined.

    python scripts/benchmarks/parts.py DATA SCORER [--every N] [--keep FOLDER]

DATA holds parts/photos and parts/labels. SCORER is a program that takes a folder that `--redraw`
wrote and `--labels FOLDER`, and prints each part's overlap. A photo that is refused scores nothing.
"""

import argparse
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from face_from_photo import api

OPTIONS = api.HeadOptions(atlas_size=1024)  # the photos have no more detail than this holds


def redraw_all(photos: list[Path], folder: Path) -> None:
    matches, seconds = [], time.process_time()
    for photo in photos:
        try:
            head = api.reconstruct(photo, OPTIONS)
        except api.InputError as error:
            print(error)
            continue
        api.save_redrawn(head, folder, overwrite=True)
        matches.append(head.match or 0.0)
    seconds = (time.process_time() - seconds) / len(photos)
    print(f"{len(matches)} heads of {len(photos)} photos, in {seconds:.2f} s of CPU each")
    print("match, the least, a tenth and the median:", np.quantile(matches, [0, 0.1, 0.5]).round(2))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("scorer", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take only every so many photos")
    parser.add_argument("--keep", type=Path, help="a folder to keep the redrawings in")
    arguments = parser.parse_args()
    photos = sorted((arguments.data / "parts/photos").iterdir())[:: arguments.every]
    with TemporaryDirectory() as scratch:
        labels, redrawn = Path(scratch, "labels"), arguments.keep or Path(scratch, "redrawn")
        labels.mkdir()
        for photo in photos:
            shutil.copy(arguments.data / "parts/labels" / f"{photo.stem}.png", labels)
        redraw_all(photos, redrawn)
        sys.stdout.flush()
        subprocess.run([sys.executable, arguments.scorer, redrawn, "--labels", labels], check=True)


if __name__ == "__main__":
    main()
