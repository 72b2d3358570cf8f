"""The flags of every command that reconstructs heads."""

import argparse
from pathlib import Path

from ..core.options import ATLAS_SIZES, METHODS, STRONGEST_EXPRESSION, WORN, HeadOptions
from .messages import checking_usage


def add_head_arguments(parser: argparse.ArgumentParser) -> None:
    defaults = HeadOptions()
    group = parser.add_argument_group("the head")
    group.add_argument("--neutral", action="store_true", help="leave the photo's expression off")
    group.add_argument(
        "--hair",
        type=float,
        default=defaults.hair,
        metavar="0..1",
        help="how much of the hair's volume to keep; 0 is a bald head (default: %(default)s)",
    )
    for name in ("glasses", "headwear"):
        group.add_argument(
            f"--{name}",
            choices=WORN,
            default=getattr(defaults, name),
            help=f"make a part of the photo's {name}, or leave it off (default: %(default)s)",
        )
    group.add_argument(
        "--likeness",
        type=float,
        default=defaults.likeness,
        metavar="0..1",
        help="from a smooth average head to all that the photo shows (default: %(default)s)",
    )
    group.add_argument(
        "--expression-strength",
        type=float,
        default=defaults.expression,
        metavar=f"0..{STRONGEST_EXPRESSION:g}",
        help="how strongly the head wears the photo's expression (default: %(default)s)",
    )
    group.add_argument(
        "--eye-distance",
        type=float,
        metavar="MM",
        help="the known distance between the pupils, for exact scale (default: an average size)",
    )
    group.add_argument(
        "--focal",
        type=float,
        metavar="MM",
        help="the lens's 35 mm equivalent for the picture as given (default: from its EXIF)",
    )
    group.add_argument(
        "--no-correct-colour",
        dest="correct_colour",
        action="store_false",
        help="keep the photo's own exposure and colour cast",
    )
    for flag, span, meaning in (
        ("--exposure", "STOPS", "make the colours brighter, or darker below 0"),
        ("--warmth", "-1..1", "make them bluer or yellower"),
        ("--tint", "-1..1", "make them greener or pinker"),
    ):
        group.add_argument(flag, type=float, default=0.0, metavar=span, help=meaning)
    group.add_argument(
        "--same-person",
        action="store_true",
        help="take the photos for one person, however unlike they look",
    )
    group.add_argument(
        "--accept-mismatch",
        action="store_true",
        help="make a head even if it does not match its photo",
    )
    group.add_argument(
        "--method",
        choices=METHODS,
        default=defaults.method,
        help="how the shape is found: our ALLE, ALLE as published, or PCA (default: %(default)s)",
    )
    group.add_argument(
        "--library", type=Path, metavar="FILE", help="sample heads to use in place of the built-in"
    )
    group.add_argument(
        "--face", type=int, metavar="N", help="which face of a photo, from 1, largest first"
    )
    group.add_argument(
        "--atlas-size",
        type=int,
        choices=ATLAS_SIZES,
        default=defaults.atlas_size,
        help="the texture's side in pixels (default: %(default)s)",
    )


def head_options(arguments: argparse.Namespace) -> HeadOptions:
    with checking_usage():
        return HeadOptions(
            method=arguments.method,
            library=arguments.library,
            face=arguments.face,
            neutral=arguments.neutral,
            hair=arguments.hair,
            glasses=arguments.glasses,
            headwear=arguments.headwear,
            atlas_size=arguments.atlas_size,
            likeness=arguments.likeness,
            expression=arguments.expression_strength,
            eye_distance=arguments.eye_distance,
            focal=arguments.focal,
            accept_mismatch=arguments.accept_mismatch,
            same_person=arguments.same_person,
            exposure=arguments.exposure,
            warmth=arguments.warmth,
            tint=arguments.tint,
            correct_colour=arguments.correct_colour,
        )
