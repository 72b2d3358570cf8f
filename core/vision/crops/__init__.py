"""Upright crops of a face at any turn: where they lie in a photo, and what is measured in them.

Recognition compares such crops.
"""
