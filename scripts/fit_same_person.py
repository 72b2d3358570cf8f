"""Fit the statistics by which photos are judged to be of one person.

    python -m scripts.fit_same_person DATA

DATA holds london/, orl/ and congress/. docs/several-photos.md describes them and the method.
"""

import argparse
from pathlib import Path

from face_from_photo.core.pipeline.photo_set.resemblance import FILE, save_person_statistics
from face_from_photo.core.threads import one_blas_thread

from .same_person.examples import read_examples
from .same_person.training import train


@one_blas_thread()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    save_person_statistics(train(*read_examples(parser.parse_args().data)))
    print(f"wrote {FILE}")


if __name__ == "__main__":
    main()
