"""The population of MakeHuman sliders that the built-in library is drawn from."""
