"""Exposure and white balance: corrected from a photo's own evidence, and then graded by hand."""
