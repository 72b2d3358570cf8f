"""Finished views with their labels, and the folder that holds them."""
