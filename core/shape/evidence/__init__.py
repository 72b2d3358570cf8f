"""What the photos say of the shape. Each kind of evidence gives rows of one linear system."""
