"""The table of log lines that mean trouble, from `resources/log_signs.yaml`."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Literal

import msgspec

from llamadial.base.stored import resource
from llamadial.fit.compat.spelling import nearest_flag
from llamadial.fit.compat.unknown_flag import unknown_flag
from llamadial.fit.findings import Finding, Fix, Place
from llamadial.server.facts import Facts, Seen

ENDING = ("fatal", "refusal", "suspect", "vague")  # the severities that can explain a server's end
_FIELD = re.compile(r"\{(\w*)(?::([^{}]*))?\}")
_DEFAULT_BATCH = 2048


class _Fix(msgspec.Struct, forbid_unknown_fields=True):
    label: str
    changes: dict[str, str | int | bool | None] = {}
    opens: Place | None = None


class Sign(msgspec.Struct, forbid_unknown_fields=True, rename={"beside": "with"}):
    id: str
    severity: Literal["fatal", "refusal", "suspect", "vague", "error", "warning", "info"]
    lines: list[str]
    message: str
    beside: list[str] = []
    unless: list[str] = []
    fix: _Fix | None = None
    routine: bool = False

    @property
    def ends(self) -> bool:
        return self.severity in ENDING


@cache
def signs() -> list[Sign]:
    return resource("log_signs.yaml", list[Sign])


def text_and_pattern(template: str) -> tuple[str, str]:
    """Return the longest fixed text in one of a row's lines, and a regular expression for all of it."""
    parts = _FIELD.split(template)
    texts, pattern = parts[::3], re.escape(parts[0])
    for name, regex, after in zip(parts[1::3], parts[2::3], texts[1:], strict=True):
        rest = regex is None and template.endswith(f"{{{name}}}")
        pattern += f"({f'?P<{name}>' if name else '?:'}{regex or ('.+' if rest else '.{0,400}?')}){re.escape(after)}"
    return max(texts, key=len), pattern


def field_names(template: str) -> list[str]:
    return [name for name, _ in _FIELD.findall(template) if name]


def seen(facts: Facts) -> Iterator[tuple[Sign, Seen]]:
    """Yield the rows that apply to a log, in the table's order, each with its line."""
    met = facts.signs
    for sign in signs() if met else ():
        line = next((met[template] for template in sign.lines if template in met), None)
        if line and not (sign.ends and line.survived) and met.keys().isdisjoint(sign.unless):
            beside = next((met[template] for template in sign.beside if template in met), None)
            if beside or not sign.beside:
                yield sign, Seen((beside.fields if beside else {}) | line.fields, line.count, line.in_trial)


def finding_of(sign: Sign, line: Seen, facts: Facts) -> Finding:
    if sign.id == "unknown-flag":
        return unknown_flag(line.fields["word"].strip())
    fields = _fields(line, facts)
    message = sign.message.format_map(fields)
    message += f" This happened {line.count:,} times." if line.count > 3 and not sign.ends and facts.ready else ""
    fix = None
    if sign.fix:
        changes = {name: v.format_map(fields) if isinstance(v, str) else v for name, v in sign.fix.changes.items()}
        fix = Fix(sign.fix.label.format_map(fields), changes, sign.fix.opens)
    severity = sign.severity if sign.severity in ("warning", "info") else "error"
    return Finding(sign.id, severity, message, fix)


def errors_text(facts: Facts) -> str:
    """Return the error lines that no row explains, worded to follow a sentence."""
    return "".join(f"\n{line}" for line in ["The lines that matter:", *facts.errors]) if facts.errors else ""


class _Text(str):
    """A field that should have been a number, and is shown as it is."""

    def __format__(self, _: str) -> str:
        return str(self)


def _fields(line: Seen, facts: Facts) -> dict[str, object]:
    fields: dict[str, object] = {
        name: int(text) if re.fullmatch("[0-9]{1,10}", text) else _Text(text.rstrip(".")[:300])
        for name, text in line.fields.items()
    }
    tokens, names = fields.get("tokens"), {card.name for card in facts.cards.values() if card.name}
    ubatch = 1 << (tokens - 1).bit_length() if isinstance(tokens, int) and tokens < 2**20 else _DEFAULT_BATCH
    meant = nearest_flag(line.fields["key"]) if "key" in line.fields else None
    return fields | {
        "card": f"the {names.pop()}" if len(names) == 1 else "one of the cards" if names else "this card",
        "errors": errors_text(facts),
        "nearest": f" The nearest is {meant.lstrip('-')}." if meant else "",
        "ubatch": ubatch,
        "batch": max(ubatch, facts.shape.n_batch or _DEFAULT_BATCH),
    }
