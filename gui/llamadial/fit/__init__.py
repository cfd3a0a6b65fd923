"""Pure functions that estimate a configuration's shape, placement, memory and speed, and improve on it."""
