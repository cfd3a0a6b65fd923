"""The failure that a log itself states."""

from llamadial.fit.findings import Finding
from llamadial.server.facts import Facts
from llamadial.server.log.patterns import ENDING, finding_of, seen
from llamadial.server.log.shortage import shortage_finding


def logged_failure(facts: Facts, certain: bool = False) -> Finding | None:
    """Return the failure that the log states. With `certain`, only a line that always ends the server counts."""
    if (shortage := facts.load.shortage) and not shortage.survived:
        return shortage_finding(facts, shortage)
    possible = ("fatal", "vague") if facts.ready and not facts.loading else ENDING
    ending = [(sign, line) for sign, line in seen(facts) if sign.severity in possible]
    sure = [(sign, line) for sign, line in ending if sign.severity in ("fatal", "refusal") and not line.in_trial]
    blamed = sure if sure or certain else ending
    return finding_of(*blamed[0], facts) if blamed else None
