"""Long work: in a worker process, with its progress in the panel, and Esc to stop it."""
