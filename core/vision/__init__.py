"""From a file to a photo, its faces' landmarks and its people's outlines."""
