"""The table of log lines that mean trouble, from `resources/log_signs.yaml`."""

import re
from functools import cache
from typing import Literal

import msgspec

from llamadial.base.stored import resource
from llamadial.fit.findings import Finding, Fix
from llamadial.server.facts import Facts


class _Fix(msgspec.Struct, forbid_unknown_fields=True):
    label: str
    changes: dict[str, str | int | bool | None]


class Sign(msgspec.Struct, forbid_unknown_fields=True):
    id: str
    text: str
    severity: Literal["fatal", "error", "warning", "info"]
    message: str
    pattern: str = ""
    fix: _Fix | None = None


@cache
def signs() -> list[Sign]:
    return resource("log_signs.yaml", list[Sign])


def seen(facts: Facts, fatal: bool) -> list[Finding]:
    """The findings of one kind that the log has shown, in the table's order."""
    found = []
    for sign in signs():
        if sign.text in facts.signs and (sign.severity == "fatal") == fatal:
            groups, count = facts.signs[sign.text].groups, facts.signs[sign.text].count
            message = sign.message.format(*(int(g) if re.fullmatch("[0-9]{1,10}", g) else g[:300] for g in groups))
            message += f" This happened {count:,} times." if count > 3 and not fatal else ""
            fix = Fix(sign.fix.label, sign.fix.changes) if sign.fix else None
            found.append(Finding(sign.id, "error" if sign.severity == "fatal" else sign.severity, message, fix))
    return found
