"""Hair: a mass fitted to the photos' outlines, guide strands through it, and cards along them."""

from .piece import hair_pieces
from .style import is_shaved

__all__ = ["hair_pieces", "is_shaved"]
