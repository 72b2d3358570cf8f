"""Making the network that reads turned faces. `scripts/train_turned_faces.py` runs the steps."""
