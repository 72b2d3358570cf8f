"""Make a textured 3D head from a photo.

Several photos are taken for one person. In a folder, each photo is one person, and so is each
subfolder of photos.
"""

import argparse
from pathlib import Path

from ..core.errors import InputError
from ..core.formats.names import FORMATS, files_of, format_of
from ..core.material import DEFAULT_LOOK, TEXTURES, Look
from ..core.options import HeadOptions
from ..core.outputs import check_outputs
from ..redrawing import all_files, redrawn_files, write_redrawn
from .head_options import add_head_arguments, head_options
from .messages import UsageError, checking_usage, report, tell

FOLDER_FORMAT = "glb"
PREVIEW_SUFFIXES = (".png", ".jpg", ".jpeg")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "photos", type=Path, nargs="+", metavar="PHOTO", help="photos of one person, or one folder"
    )
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        required=True,
        help=f"the head's file (.{', .'.join(FORMATS)}), or for a folder of photos, a folder",
    )
    parser.add_argument(
        "--format", choices=FORMATS, help=f"for a folder of photos (default: {FOLDER_FORMAT})"
    )
    parser.add_argument(
        "--texture",
        choices=TEXTURES,
        default=DEFAULT_LOOK.texture,
        help="the atlas that covers the whole head, or the plain photo (default: %(default)s)",
    )
    parser.add_argument(
        "--delighting",
        type=float,
        default=DEFAULT_LOOK.delighting,
        metavar="0..1",
        help="how much of the photo's light to take out of the atlas (default: %(default)s)",
    )
    parser.add_argument("--preview", type=Path, metavar="SHEET.png", help="also a sheet of views")
    parser.add_argument(
        "--redraw",
        type=Path,
        metavar="FOLDER",
        help="also draw the head through each photo's camera, with a mask of its classes",
    )
    parser.add_argument("--overwrite", action="store_true", help="replace files that exist")
    add_head_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    options = head_options(arguments)
    with checking_usage():
        look = Look(arguments.texture, arguments.delighting)
    if any(photo.is_dir() for photo in arguments.photos):
        return _run_folder(arguments, options, look)
    return _run_person(arguments, options, look)


def _run_person(arguments: argparse.Namespace, options: HeadOptions, look: Look) -> int:
    photos, output, preview = arguments.photos, arguments.output, arguments.preview
    if not output.suffix[1:].isalpha() or output.is_dir():
        _require(photos)  # more likely a mistyped folder than a mistyped output
    with checking_usage():
        if arguments.format not in (None, format_of(output)):
            raise UsageError(f"--format {arguments.format} does not match {output}")
    if preview and preview.suffix.lower() not in PREVIEW_SUFFIXES:
        raise UsageError(f"{preview}: the name must end in {', '.join(PREVIEW_SUFFIXES)}")
    redrawn = redrawn_files(photos, arguments.redraw) if arguments.redraw else {}
    outputs = [*files_of(output, look), *all_files(redrawn), *filter(None, [preview])]
    claimed = {photo.resolve() for photo in photos}
    for path in outputs:
        if path.resolve() in claimed:
            raise UsageError(f"{path} would be written over a photo or another output")
        claimed.add(path.resolve())
    check_outputs(outputs, arguments.overwrite, [*photos, options.library])

    from ..saving import saving_to

    with saving_to(output, look, arguments.overwrite) as save:
        from .. import api

        head = api.reconstruct(photos, options)
        save(head)
    print(output)
    status = tell(head.notices)
    if preview:
        from ..core.formats.pictures import save_picture
        from ..core.views.dataset.sheet import preview_sheet

        save_picture(preview_sheet(head), preview)
        print(preview)
    if redrawn:
        print(*write_redrawn(head, redrawn, arguments.overwrite), sep="\n")
    return status


def _run_folder(arguments: argparse.Namespace, options: HeadOptions, look: Look) -> int:
    if len(arguments.photos) > 1:
        raise UsageError("give one folder, or photos of one person")
    if arguments.preview:
        raise UsageError("--preview shows one person, so it takes photos and not a folder")
    folder = arguments.output
    if folder.suffix[1:].lower() in FORMATS and not folder.is_dir():
        raise UsageError(
            "a folder of photos gives a folder of heads: use -o FOLDER --format FORMAT, "
            "or list the photos of one person"
        )
    if folder.is_file():
        raise InputError(f"{folder}: is a file, not a folder")

    from ..batches import save_people
    from ..core.people import read_roster

    roster, kind = read_roster(arguments.photos[0]), arguments.format or FOLDER_FORMAT
    statuses = [tell(roster.notices)]
    for path, error in save_people(
        roster.people,
        folder,
        kind,
        options,
        look,
        arguments.overwrite,
        tell=lambda notice: statuses.append(tell([notice])),
        redraw=arguments.redraw,
        root=arguments.photos[0],
    ):
        if error is None:
            print(path, flush=True)
        else:
            report(error if isinstance(error, InputError) else InputError(f"{path}: {error}"))
            statuses.append(1)
    return max(statuses)


def _require(photos: list[Path]) -> None:
    for photo in photos:
        if not photo.exists():
            raise InputError(f"{photo}: no such file or folder")
