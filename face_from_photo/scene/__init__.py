"""Heads as Blender data. Every module here imports bpy, except `devices` and `frames`."""
