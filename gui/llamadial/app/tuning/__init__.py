"""The configuration that is being tuned: its edits, its undo, its assessment and its solving."""
