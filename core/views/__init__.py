"""From a head to a labelled training set.

settings and presets -> plan (one View each) -> an engine (raster here, Cycles in scene/)
-> sample (background, degradations, labels, passes) -> dataset (the folder) <- batch (many people).
"""
