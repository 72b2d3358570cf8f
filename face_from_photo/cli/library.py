"""Make a library of your own sample heads, to use with --library.

The folder holds meshes on one topology (.obj, .fbx, .glb, .gltf, .ply), and optionally
expressions that are named as in ARKit. A checkout of ICT-FaceKit works as it is.
"""

import argparse
from pathlib import Path

from .messages import note


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(title="actions", dest="action", required=True)
    build = actions.add_parser("build", help="a folder of meshes to a library", description=__doc__)
    build.add_argument("folder", type=Path, metavar="FOLDER")
    build.add_argument("-o", "--output", type=Path, required=True, metavar="FILE")
    build.add_argument("--overwrite", action="store_true", help="replace a file that exists")


def run(arguments: argparse.Namespace) -> int:
    from ..libraries import build_library

    library = build_library(
        arguments.folder, arguments.output, arguments.overwrite, lambda notice: note(notice.text)
    )
    counts = len(library.samples), len(library.mean), len(library.expressions)
    print(arguments.output, "({} heads, {} vertices, {} expressions)".format(*counts))
    return 0
