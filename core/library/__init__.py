"""The sample heads that a reconstruction is mixed from."""
