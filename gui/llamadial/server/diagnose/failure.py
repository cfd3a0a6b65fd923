"""Why a server ended, in a sentence."""

from collections.abc import Sequence

from llamadial.fit.findings import Finding
from llamadial.server.facts import Facts
from llamadial.server.log.failure import logged_failure
from llamadial.server.process.exits import exit_cause

_SIGKILL = -9


def failure_of(facts: Facts, status: int, last_lines: Sequence[str]) -> Finding:
    """The cause for a process that has exited unasked."""
    if finding := logged_failure(facts):
        return finding
    if status == 0 and facts.ready:
        return Finding("ended", "error", "llama-server shut down because another program told it to.")
    when = "" if facts.ready else " before it was ready"
    message = f"llama-server ended{when}: {exit_cause(status, last_lines)}"
    return Finding("killed" if status == _SIGKILL else "crash", "error", message)
