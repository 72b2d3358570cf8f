"""Running tasks in other processes, from plain Python and from inside Blender alike."""
