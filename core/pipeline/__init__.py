"""The stages in their order: photos to a head, a head to its refit, and the workers' tasks."""
