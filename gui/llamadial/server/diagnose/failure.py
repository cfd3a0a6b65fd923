"""Why a server ended, in a sentence."""

from collections.abc import Sequence

from llamadial.fit.findings import Finding
from llamadial.server.facts import Facts
from llamadial.server.log.failure import logged_failure
from llamadial.server.log.patterns import errors_text
from llamadial.server.process.exits import exit_cause

_SIGKILL = -9


def failure_of(facts: Facts, status: int, last_lines: Sequence[str]) -> Finding:
    """Return why a process exited unasked, from its log or else from its exit status."""
    if finding := logged_failure(facts, certain=status == _SIGKILL or status == 0):
        return finding
    if status == 0 and facts.ready:
        return Finding("ended", "error", "llama-server shut down because another program told it to.")
    when = "" if facts.ready else " before it was ready"
    message = f"llama-server ended{when}: {exit_cause(status, [] if facts.errors else last_lines)}"
    message += "" if status == _SIGKILL else errors_text(facts)
    return Finding("killed" if status == _SIGKILL else "crash", "error", message)
