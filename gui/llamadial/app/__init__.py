"""The actions that need no running server: advice, presets, launches and this PC's state."""
