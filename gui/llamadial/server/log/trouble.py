"""Records the lines that match `log_signs.yaml`, the error lines that do not, and which the server survived."""

import re
from functools import partial

from llamadial.server.facts import Seen
from llamadial.server.log.patterns import field_names, signs, text_and_pattern
from llamadial.server.log.rules import LineRule, LineRules, Reading

RULES = LineRules()
_KEPT_ERRORS = 5
_LEVEL = re.compile(r"(?:^|[0-9]\.[0-9]{3}\.[0-9]{3} )([IWE]) ")
_WRAPPER = re.compile(r"^(?:.{0,60}?\[[0-9]+\]: |[\w.-]+ +\| |> )")  # a journal's prefix, Compose's or a forum's
_ONLY_ECHOES = re.compile(
    r"exiting due to|failed to load model(?:,? '[^']*'| from .*)?$|failed to create.context with|warning is normal"
    r"|fit params|failed to measure|HEAD (?:failed|invalid)|Failed with result|^warning|^#[0-9]|\{[{%]|- kv +[0-9]"
    r"|Connection handling canceled|cancel task| ::= "
)


def sign_rules() -> list[LineRule]:
    troubles = {template for sign in signs() if not (sign.ends or sign.routine) for template in sign.lines}
    templates = dict.fromkeys(line for sign in signs() for line in (*sign.lines, *sign.beside, *sign.unless))
    return [LineRule(*text_and_pattern(line), partial(_sign, line, line in troubles)) for line in templates]


def _sign(template: str, explains: bool, reading: Reading, *groups: str) -> None:
    facts = reading.facts
    count = facts.signs[template].count if template in facts.signs else 0
    facts.signs[template] = Seen(dict(zip(field_names(template), groups, strict=True)), count + 1)
    if explains:
        facts.errors.clear()
        reading.explained = facts.ready


@RULES.on(" E ", r"^(?=.*\.\d{3} E )(.+)")
@RULES.on("rror", r"^(?=.*\b(?:[Ee]rror\b|\w+Error:))(.+)")
@RULES.on("ailed", r"^(?=.*\b[Ff]ailed\b)(.+)")
@RULES.on("what():", "(.+)")
@RULES.on("exception", r"^(?=.*(?:got|uncaught) exception)(.+)")
@RULES.on(".cpp:", r"^(?=(?:.* )?\S+\.cpp:\d+: )(.+)")
def _error(reading: Reading, line: str) -> None:
    """Keep a line that reports an error. Where no level is printed, its words decide. A refusal is only a warning."""
    errors, level = reading.facts.errors, _LEVEL.search(line)
    text = (line[level.end() :] if level else _WRAPPER.sub("", line)).strip()[:300]
    grave = not level or level[1] == "E" or "got exception" in text
    if grave and not (reading.explained or text in errors or _ONLY_ECHOES.search(text)):
        errors[_KEPT_ERRORS - 1 :] = [text]  # the first tell the cause, and the last the end


@RULES.on("while trying to fit params")
def _trial_failed(reading: Reading) -> None:
    """Mark the signs so far as those of --fit's trial. The real load follows, and may fail in another way."""
    for line in reading.facts.signs.values():
        line.in_trial = True


@RULES.on("failed to measure")
@RULES.on("warming up the model")
def mark_survived(reading: Reading) -> None:
    """Note that no line so far has ended the server."""
    for line in reading.facts.signs.values():
        line.survived = True
    reading.facts.errors.clear()
