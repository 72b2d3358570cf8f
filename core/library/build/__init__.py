"""Making a library from a folder of meshes."""
