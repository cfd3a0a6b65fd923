"""What is kept on this PC: the user's presets, their private parts, and where their models are."""
