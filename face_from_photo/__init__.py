"""Face from Photo: a textured 3D head from one photo."""
