"""A build's flags and behaviour, from its `--help` and `--version`."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from llamadial.config.options import OPTIONS
from llamadial.fit import features
from llamadial.fit.engine import Engine

_FLAG = r"--?[A-Za-z][\w.-]*"
_ENTRY = re.compile(rf" {{0,12}}((?:{_FLAG},? +(?=--?[A-Za-z]))*{_FLAG})(?: (\S.*?))??(?:  +(.*))?")
_SECTION = re.compile(r"-{3,} (.+) -{3,}|([a-z][\w /-]*):")


@dataclass(frozen=True)
class HelpEntry:
    spellings: tuple[str, ...]
    value: str  # its placeholder, such as `N`; empty for a switch
    text: str
    section: str


def read_help(lines: Iterable[str]) -> tuple[HelpEntry, ...]:
    entries: list[HelpEntry] = []
    section = ""
    for line in lines:
        if match := _SECTION.fullmatch(line):
            section = (match[1] or match[2]).removesuffix(" params")
        elif match := _ENTRY.fullmatch(line):
            spellings = tuple(match[1].replace(",", " ").split())
            entries.append(HelpEntry(spellings, match[2] or "", match[3] or "", section))
        elif entries and line.startswith(" " * 13) and (more := line.strip()):
            joint = "\n" if more.startswith(("- ", "(env:")) else " "
            entries[-1] = replace(entries[-1], text=(entries[-1].text + joint + more).strip())
    return tuple(entries)


def read_version(lines: Iterable[str]) -> tuple[int | None, str]:
    """Return the build number that `--version` states, or None if it is not believable, and the commit."""
    for line in lines:
        if match := re.match(r"version: (?:\S+ \(build )?(\d{1,6})\b(?:, commit | \()?([0-9a-f]{7,40})?", line):
            return int(match[1]) if int(match[1]) >= 1000 else None, match[2] or ""  # shallow clones count from 1
    return None, ""


def engine_of(entries: Sequence[HelpEntry], claimed: int | None, fork: str | None = None) -> Engine:
    """Return the engine that a build's help describes.

    The fork is recognised by its flags. So is the build number, if none is `claimed` or the fork numbers its own
    builds.
    """
    by_flag = {flag: entry for entry in entries for flag in entry.spellings}
    text = "\n".join(f"{' '.join(entry.spellings)} {entry.value} {entry.text}" for entry in entries)
    fork = fork or next((name for name, known in features.FORKS.items() if re.search(known.in_help, text)), None)
    least = max(
        (number for number, has, lacks in features.AGES if has in by_flag and lacks not in by_flag), default=None
    )
    number = least if Engine(fork=fork).has(features.OWN_BUILD_NUMBERS) or not claimed else claimed
    cache_types = spec_types = frozenset[str]()
    if (entry := by_flag.get("--cache-type-k")) and (match := re.search(r"allowed values: ([\w, ]+)", entry.text)):
        cache_types = frozenset(re.findall(r"\w+", match[1]))
    if entry := by_flag.get("--spec-type"):
        spec_types = _spec_types(entry)
    return Engine(number, fork, frozenset(by_flag), cache_types, spec_types, choices=_choices(by_flag))


def _spec_types(entry: HelpEntry) -> frozenset[str]:
    """Return the values of --spec-type, which upstream lists in the placeholder and ik_llama.cpp in the text."""
    if listed := re.search(r"\btypes: ((?:[\w-]+, )+[\w-]+)", entry.text):
        return frozenset(listed[1].split(", "))
    is_list = re.search(r"[,|]", entry.value) and "=" not in entry.value
    return frozenset(re.findall(r"[\w-]+", entry.value) if is_list else ())


def _choices(by_flag: Mapping[str, HelpEntry]) -> dict[str, frozenset[str]]:
    """Return, for each flag that takes one of a few values, the words of its help if they name two or more of them."""
    found = {}
    for name, option in OPTIONS.items():
        if option.choices and (entry := next((by_flag[flag] for flag in option.flags if flag in by_flag), None)):
            words = frozenset(re.findall(r"[\w+-]+", f"{entry.value} {entry.text}"))
            if len(words.intersection(option.choices)) > 1:
                found[name] = words
    return found
