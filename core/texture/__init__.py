"""From the photos and the fitted shape to the head's textures."""
