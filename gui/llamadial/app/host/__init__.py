"""This PC: its cards, settings, builds, models and workers, and what has been measured on it."""
