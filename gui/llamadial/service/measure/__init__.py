"""Measurements on this PC: the benchmark, auto-tune, the speed probe, and the comparisons of quality and of builds."""
