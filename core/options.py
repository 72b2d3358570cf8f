"""What a user can choose about a reconstruction. Light to import, for the panel and `--help`."""

from dataclasses import dataclass
from pathlib import Path

from .errors import InputError

METHODS = ("alle", "paper", "pca")
ATLAS_SIZES = (256, 512, 1024, 2048, 4096)


@dataclass(frozen=True)
class HeadOptions:
    method: str = "alle"
    library: Path | None = None  # None: the built-in sample heads
    face: int | None = None  # counted from 1, largest first; None: the largest
    unattended: bool = False  # refuse a photo where it is not obvious which face is meant
    neutral: bool = False  # leave the photo's expression off
    hair: float = 1.0  # the value of the hair's shape key
    atlas_size: int = 2048

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise InputError(f"the method must be one of {', '.join(METHODS)}, not {self.method}")
        if self.face is not None and self.face < 1:
            raise InputError(f"faces count from 1, so there is no face {self.face}")
        if not 0 <= self.hair <= 1:
            raise InputError(f"hair must be from 0 to 1, not {self.hair}")
        if self.atlas_size not in ATLAS_SIZES:
            sizes = ", ".join(map(str, ATLAS_SIZES))
            raise InputError(f"the atlas size must be one of {sizes}, not {self.atlas_size}")
