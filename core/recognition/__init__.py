"""Recognising people in photos from their rendered views, after Bai et al. and beyond.

`sources` lists a folder's people, and `reading` turns their pictures into a `gallery` of crops. A
recogniser (`matcher` or `subspaces`) fits a `model` to it, which gives a crop a score a person.
"""
