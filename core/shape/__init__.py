"""From the faces in one person's photos to their head's shape, expressions and cameras."""
