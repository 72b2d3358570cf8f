"""Heads as Blender data. Every module here imports bpy, except `options` and `frames`."""
