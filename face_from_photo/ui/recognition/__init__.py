"""The Recognition sub-panel."""
