"""The parts of the Measure tab."""
