"""The Training Views sub-panel."""
