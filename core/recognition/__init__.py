"""Recognising people in photos from their rendered views, after Bai et al. and beyond.

photo -> `locate` -> placement -> crop -> `matcher` or `subspaces` -> a score for each person
"""
