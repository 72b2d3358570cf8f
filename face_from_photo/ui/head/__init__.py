"""From photos to a head in the scene, its sliders, and its export."""
