"""Hair: a mass fitted to the photos' outlines, guide strands through it, and cards along them."""

from .baldness import is_shaved
from .piece import hair_pieces

__all__ = ["hair_pieces", "is_shaved"]
