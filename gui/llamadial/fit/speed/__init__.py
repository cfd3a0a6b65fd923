"""Predicted speeds. docs/speed.md gives the method and its error."""

from llamadial.fit.speed.decode import decode_speed

__all__ = ["decode_speed"]
