"""The state behind the window: the configuration that is being tuned, its undo, and what a user can do with it."""
