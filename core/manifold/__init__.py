"""Adaptive locally linear embedding, after Zhang and Zhuang (2007). Needs numpy alone."""
