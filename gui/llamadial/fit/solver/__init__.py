"""Searches over configurations: the goals of "Fit it for me", and the verdicts along the sliders."""

from llamadial.fit.solver.goals import fastest_placement, longest_context

__all__ = ["fastest_placement", "longest_context"]
