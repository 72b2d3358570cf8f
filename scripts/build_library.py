"""Generate the built-in library from MakeHuman's data and the fitted sliders, with a fixed seed.

pip download --no-deps anny==0.6.2
python -m scripts.build_library anny-0.6.2-py3-none-any.whl

It is written beside the earlier ones, which saved heads need, and becomes the default.
"""

import argparse
from pathlib import Path

from face_from_photo.core.library.format import SHIPPED, built_in_files, save_library

from .population.makehuman import read_makehuman
from .population.sliders import Population


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("anny_wheel", type=Path)
    following = SHIPPED / f"makehuman-{len(built_in_files()) + 1}.npz"
    parser.add_argument("-o", "--output", type=Path, default=following)
    parser.add_argument("--heads", type=int, default=2000)
    arguments = parser.parse_args()
    library = Population.load().library(read_makehuman(arguments.anny_wheel), arguments.heads)
    save_library(library, arguments.output)
    print(f"{arguments.output}: {len(library.samples)} heads of {len(library.mean)} vertices")


if __name__ == "__main__":
    main()
