"""Corrections to the estimates, from launches and benchmarks on this PC."""
