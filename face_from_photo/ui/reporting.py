"""What every operator does with paths and with bad input."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import TypeVar

import bpy

from ..core.dependencies import explaining_imports
from ..core.errors import InputError

UNLISTED = {"HIDDEN", "SKIP_SAVE"}  # the options of a property that only carries an argument
RELATIVE = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()  # takes `//`
NO_HEAD = "Select a head made by Face from Photo"

# Patterns of the advice that messages give on the command line, and the same for the panel.
PANEL_WORDS: dict[str, str | Callable[[re.Match[str]], str]] = {
    r"use --same-person": "tick Same Person",
    r"use --accept-mismatch": "tick Accept Mismatch under Options",
    r"use --overwrite": "tick Overwrite",
    r"--face N takes another": "another can be chosen before Create Head",
    r"give --(\w+) ": lambda found: f"set {found[1].title()} to ",
    r"`face-from-photo remove`": "Remove Person (under Recognition)",
    r"the same command resumes": "Render Views then resumes",
}

Operator = TypeVar("Operator", bound=bpy.types.Operator)
Step = Callable[[Operator, bpy.types.Context], set[str]]


def in_panel_words(message: str) -> str:
    for pattern, words in PANEL_WORDS.items():
        message = re.sub(pattern, words, message)
    return message


@contextmanager
def as_input_errors() -> Iterator[None]:
    """An artist can mend a missing package or a full disk, but not from a traceback."""
    try:
        with explaining_imports():
            yield
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else str(error)
        raise InputError(cause) from error


def reports_errors(execute: Step[Operator]) -> Step[Operator]:
    """Turn bad input or a failing disk into Blender's one-line report, and cancel."""

    @wraps(execute)
    def guarded(self: Operator, context: bpy.types.Context) -> set[str]:
        try:
            with as_input_errors():
                return execute(self, context)
        except InputError as error:
            self.report({"ERROR"}, in_panel_words(str(error)))
            return {"CANCELLED"}

    return guarded


def refuse(operator: type[bpy.types.Operator], reason: str) -> bool:
    """Fail a poll, with the reason that the greyed-out button's tooltip gives."""
    operator.poll_message_set(reason)
    return False


def absolute_path(text: str) -> Path:
    """A path from Blender's interface, where `//` is the folder of the saved .blend file."""
    if text.startswith("//") and not bpy.data.filepath:
        raise InputError(f"{text}: save the .blend file before using a path relative to it")
    return Path(bpy.path.abspath(text)).absolute()
