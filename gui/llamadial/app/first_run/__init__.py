"""From an empty PC to a running model."""
