"""Meshes, cameras and the rasteriser, which every later stage uses."""
