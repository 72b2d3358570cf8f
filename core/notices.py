"""What a run that went on has to tell its user."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Notice:
    text: str  # one line that starts with the file or the person
    # True where an input that the user meant could not be used, which makes the exit status 1.
    # False for a choice that the product made, such as the largest of several faces.
    failed: bool = False


Tell = Callable[[Notice], object]
