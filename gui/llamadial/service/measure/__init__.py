"""Real speeds: benchmarks and auto-tune."""
