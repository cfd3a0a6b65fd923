"""Models on this PC and on the hub: their quants, how they would run, and their downloads."""
