"""The command line. Exit status: 0 done; 1 some input failed; 2 wrong usage.

A command is a module with `add_arguments(parser)` and `run(arguments) -> status`, whose docstring
is its help. It imports the API inside `run`, so that `--help` is quick and needs no Blender.
"""

import argparse
import io
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress

from ..core.claims import STOP_SIGNALS, handling_stops
from ..core.dependencies import explaining_imports
from ..core.errors import InputError
from ..core.files import clear_temporary_folder
from . import evaluate, identify, library, reconstruct, remove, render, train
from .messages import UsageError, report

COMMANDS = {
    "reconstruct": reconstruct,
    "render": render,
    "train": train,
    "identify": identify,
    "evaluate": evaluate,
    "remove": remove,
    "library": library,
}
SIGNALLED = 128  # plus the signal's number, as shells report a program that one has stopped


def main(argv: Sequence[str] | None = None, program: str = "face-from-photo") -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name that the terminal lacks letters for
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with handling_stops(_unwind), explaining_imports():
            return _run(argv, program)
    except SystemExit as stop:  # from argparse or a signal; Blender wants the status returned
        return int(stop.code or 0)
    except (InputError, OSError) as error:
        report(error)
        return 1
    except KeyboardInterrupt:
        return SIGNALLED + signal.SIGINT


def _unwind(number: int, _frame: object) -> None:
    """Stop as on Ctrl-C: workers end, temporary files go, and a dataset lists what it has."""
    for one in STOP_SIGNALS:  # a closed terminal signals twice, which would cut that short
        if signal.getsignal(one) is _unwind:
            signal.signal(one, signal.SIG_IGN)
    raise SystemExit(SIGNALLED + number)


def _run(argv: Sequence[str] | None, program: str) -> int:
    parser = argparse.ArgumentParser(
        program,
        description="A textured 3D head from one photo, and training sets rendered from it.",
    )
    commands = parser.add_subparsers(title="commands", dest="command", required=True)
    for name, module in COMMANDS.items():
        summary = (module.__doc__ or "").partition("\n")[0]
        module.add_arguments(commands.add_parser(name, help=summary, description=module.__doc__))
    arguments = parser.parse_args(argv)
    with suppress(InputError):  # a command that needs the folder says so itself
        clear_temporary_folder()
    try:
        return COMMANDS[arguments.command].run(arguments)
    except UsageError as error:
        commands.choices[arguments.command].error(str(error))
