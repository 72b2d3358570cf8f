"""Judging the photos that were given as one person: whom they show, and which to fuse."""
