"""Correcting a fit on its photo: pins, the five clicks, and the new texture."""
