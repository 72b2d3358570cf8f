"""Fitting the statistics by which photos are judged to be of one person."""
