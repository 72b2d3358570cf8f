"""Drawing a scene, and making a photograph of the drawing."""
