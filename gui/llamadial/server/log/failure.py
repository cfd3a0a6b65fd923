"""The failure that a log itself states."""

from llamadial.base.units import size_text
from llamadial.fit.findings import Finding
from llamadial.server.facts import HOST_BUFFER, Facts, Shortage
from llamadial.server.log.patterns import seen


def logged_failure(facts: Facts) -> Finding | None:
    """What the log itself gives as the cause. A server that went on to work was not ended by what came before."""
    if (shortage := facts.load.shortage) and not shortage.survived:
        return Finding("out-of-memory", "error", shortage_text(facts, shortage))
    working = facts.ready and not facts.loading
    return next((finding for finding in seen(facts, fatal=True) if not working or finding.id == "crash"), None)


def shortage_text(facts: Facts, shortage: Shortage) -> str:
    devices = facts.devices()
    device = shortage.device or (devices[0] if len(devices) == 1 else None)
    where = "The system" if device == HOST_BUFFER else facts.card_text(device) if device else "A GPU"
    text = f"{where} ran out of {'RAM' if device == HOST_BUFFER else 'memory'}"
    if facts.ready and not facts.loading and not shortage.survived:
        text += " during a request"
    amount = " for ".join(filter(None, [size_text(shortage.mib) if shortage.mib else "", shortage.purpose]))
    return f"{text}: there was no room for {'another ' if shortage.mib else ''}{amount}." if amount else f"{text}."
