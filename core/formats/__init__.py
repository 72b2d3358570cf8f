"""Mesh files, read and written without Blender."""
