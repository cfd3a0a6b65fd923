"""Something that the user should know about a configuration or a running server."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal, get_args

from llamadial.config.config import Value

Severity = Literal["error", "warning", "info"]
Place = Literal["builds", "models", "rollback"]


@dataclass(frozen=True)
class Fix:
    label: str  # a button's text, such as "Share one cache"
    changes: Mapping[str, Value]  # for `Config.with_flags`
    opens: Place | None = None  # the page that the window opens, for a fix that no flag can make

    def as_json(self) -> dict[str, object]:
        return {"label": self.label, "flags": dict(self.changes)}


@dataclass(frozen=True)
class Finding:
    id: str  # stable, since scripts read it
    severity: Severity
    message: str
    fix: Fix | None = None

    def as_json(self) -> dict[str, object]:
        fix = self.fix.as_json() if self.fix and not self.fix.opens else None
        return {"id": self.id, "severity": self.severity, "message": self.message, "fix": fix}


def gravest_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: get_args(Severity).index(finding.severity))
