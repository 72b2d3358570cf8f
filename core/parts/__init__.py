"""The parts of a head beside its skin: their shape, and their colours."""
