"""Predicted speeds. docs/speed.md gives the method and its error."""

from llamadial.fit.speed.decode import Speed, decode_speed
from llamadial.fit.speed.prefill import prefill_speed

__all__ = ["Speed", "decode_speed", "prefill_speed"]
