"""What each view shows: its camera, light and expression, drawn from presets."""
