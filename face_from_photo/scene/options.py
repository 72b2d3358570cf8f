"""How a head is dressed and saved. Light to import, for the panel and `--help`."""

from ..core.formats.names import FORMATS, files_of, format_of
from ..core.material import DEFAULT_LOOK, TEXTURES, Look

__all__ = ["DEFAULT_LOOK", "FORMATS", "TEXTURES", "Look", "files_of", "format_of"]
