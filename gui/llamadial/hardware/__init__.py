"""The machine's graphics cards and RAM, and live readings of them."""
