"""Tensor overrides: -ot, -cmoe, -ncmoe and -ncffn, of which the first to match a tensor decides where it goes."""

import math
import re
import time
from functools import lru_cache
from typing import NamedTuple

from llamadial.config.argv import DENSE_FFN, EXPERTS
from llamadial.config.config import Config
from llamadial.errors import UserError
from llamadial.fit.memory.devices import card_named, named_buffers
from llamadial.fit.result import HOST
from llamadial.hardware.machine import Machine
from llamadial.models.layout import Layout, kept_with_layout

MAX_RULES = 4096  # llama.cpp's own limit
MAX_PATTERN_LENGTH = 8192
MAX_REPEATS = 10_000  # the product of a pattern's {counts}
MATCH_SECONDS = 0.5  # for one pattern
LIST_SECONDS = 5  # for all the patterns of one configuration
_BUILT_IN = {"cpu-moe": EXPERTS, "n-cpu-moe": EXPERTS, "n-cpu-ffn": DENSE_FFN}


class Rule(NamedTuple):
    pattern: str
    device: int
    blocks: int | None = None  # the rule applies only to this many blocks, from the first; None for all


def rules_of(config: Config, machine: Machine) -> tuple[Rule, ...]:
    """Return the tensor overrides in the order of the command line, which is the order in which they are tried."""
    rules: list[Rule] = []
    for name, value in config.flags.items():
        if name == "override-tensor":
            rules += _typed_rules(value, tuple(named_buffers(machine, config).items()))
        elif name in _BUILT_IN and value not in ("false", "0"):
            if value.startswith("-"):
                raise UserError(f"--{name} cannot be negative.")
            rules.append(Rule(_BUILT_IN[name], HOST, None if value == "true" else int(value)))
    return tuple(rules)


@kept_with_layout
def beyond_experts(model: Layout, overrides: str) -> str | None:
    """Return the value of -ot without the rules that only send experts to RAM, or None if no rule is left."""
    if not overrides:
        return None
    rules = overrides.split(",")[:MAX_RULES]
    found = _first_matches(tuple(rule.partition("=")[0] for rule in rules), tuple(one.name for one in model.tensors))
    if isinstance(found, str):
        return overrides
    of_experts = set(found) - {index for index, one in zip(found, model.tensors, strict=True) if not one.is_expert}
    return ",".join(rule for at, rule in enumerate(rules) if at not in of_experts or not rule.endswith("=CPU")) or None


def first_matches(patterns: tuple[str, ...], names: tuple[str, ...]) -> tuple[int | None, ...]:
    """Return, for each name, the index of the first pattern that matches it. Raises `UserError` for a bad pattern."""
    found = _first_matches(patterns, names)
    if isinstance(found, str):
        raise UserError(found)
    return found


@lru_cache(maxsize=256)
def _typed_rules(text: str, named: tuple[tuple[str, int], ...]) -> tuple[Rule, ...]:
    if text.count(",") >= MAX_RULES:
        raise UserError(f"-ot has more than llama.cpp's limit of {MAX_RULES:,} rules.")
    rules, devices = [], ("CPU", *dict(named))
    for rule in text.split(","):
        pattern, equals, buffer = rule.partition("=")
        if not equals:
            raise UserError(f"-ot takes PATTERN=DEVICE, and every comma starts a new rule; “{rule[:80]}” has no “=”.")
        if meant := next((name for name in devices if name != buffer and name.lower() == buffer.lower()), None):
            raise UserError(f"-ot minds the letter case of a device: write {meant}, not “{buffer}”.")
        rules.append(Rule(pattern, HOST if buffer == "CPU" else card_named(buffer, dict(named), "-ot")))
    return tuple(rules)


@lru_cache(maxsize=64)
def _first_matches(patterns: tuple[str, ...], names: tuple[str, ...]) -> tuple[int | None, ...] | str:
    """Do the work of `first_matches`, but return a failure as its message, so that a timeout is cached too."""
    found: list[int | None] = [None] * len(names)
    deadline = time.thread_time() + LIST_SECONDS
    for index, pattern in enumerate(patterns):
        if time.thread_time() > deadline:
            return f"The {len(patterns):,} patterns of -ot take too long to match. Write fewer or simpler ones."
        try:
            for position in _match_positions(pattern, names):
                if found[position] is None:
                    found[position] = index
        except TimeoutError:
            return f"The -ot pattern “{pattern[:80]}” takes too long to match. Write it with fewer nested repeats."
        except ValueError as error:
            return f"The -ot pattern “{pattern[:80]}” is not valid: {error}."
    return tuple(found)


def _match_positions(pattern: str, names: tuple[str, ...]) -> list[int]:
    if pattern in _BUILT_IN.values():
        matches = re.compile(pattern).search
        return [position for position, name in enumerate(names) if matches(name)]
    import regex  # unlike `re` it can time out, but it is slow to import

    deadline = time.thread_time() + MATCH_SECONDS
    if len(pattern) > MAX_PATTERN_LENGTH:
        raise ValueError(f"it is longer than the limit of {MAX_PATTERN_LENGTH:,} characters")
    if math.prod(max(int(count[:9]), 1) for count in re.findall(r"\{0*([0-9]+)", pattern)) > MAX_REPEATS:
        raise ValueError(f"its counted repeats multiply to more than {MAX_REPEATS:,}")
    if re.search(r"(?<!\\)\((\?[^:=!]|\*)", pattern):
        raise ValueError("llama.cpp knows only the groups (…), (?:…), (?=…) and (?!…)")
    try:
        search = regex.compile(pattern).search
    except (regex.error, RecursionError) as error:
        raise ValueError(error) from error
    positions, needed = [], _literal_start(pattern)
    for position, name in [(position, name) for position, name in enumerate(names) if needed in name]:
        left = deadline - time.thread_time()
        if left <= 0:
            raise TimeoutError
        if search(name, timeout=left, concurrent=True):
            positions.append(position)
    return positions


def _literal_start(pattern: str) -> str:
    """Return the literal text at the start of a pattern, which every match must contain, or "".

    Names without it need no search, which saves most of the time when -ot has a rule for each tensor.
    """
    has_choice = "|" in re.sub(r"\([^()\[\]\\]*\)", "", pattern)
    start = re.match(r"\^?((?:(?:\w|\\\.)(?![*?{]))*)", pattern)
    return start[1].replace("\\", "") if start and not has_choice else ""
