"""Why llama-server refuses a word of its command, and what to write instead."""

import re

from llamadial.config import groups
from llamadial.config.argv import known_spelling, parse
from llamadial.config.options import BY_SPELLING, OPTIONS, truth
from llamadial.fit import features
from llamadial.fit.compat.spelling import nearest_flag
from llamadial.fit.compat.translate import translated
from llamadial.fit.engine import Engine
from llamadial.fit.findings import Finding, Fix


def unknown_flag(word: str) -> Finding:
    """Return the finding for a `word` that llama-server refused, when nothing else is known about the build."""
    word = word[:200]
    if joined := re.fullmatch(r"(--?[\w-]+)([= ]) *(.+)", word):
        flag, joint, value = joined.groups()
        name = BY_SPELLING.get(known_spelling(flag) or "")
        slip = "does not take flag=value" if joint == "=" else "got a flag and its value as one word"
        remedy = f"Write them as separate words, with a space: {flag} {value}"
        if name and OPTIONS[name].kind == "switch":
            remedy = f"{flag} takes no value, so write it alone or leave it out"
        return _finding(f"llama-server {slip}, as in “{word}”. {remedy}.")
    if not re.match(r"[-–—−]+[A-Za-z]", word):
        return _finding(_stray_word_message(word))
    lacks = f"This build of llama-server does not know “{word}”."
    if name := BY_SPELLING.get(word):
        return _of_another_build(word, name, lacks)
    if meant := nearest_flag(word):
        return _finding(f"{lacks} It may be a slip for {meant}; if not, update llama.cpp or remove it.")
    return _finding(f"{lacks} It is misspelt, or of a fork or another build. Remove it, or use that build.")


def _stray_word_message(word: str) -> str:
    if truth(word) is not None or word == "auto":
        return (
            f"The flag before “{word}” takes no value in this build, as -fa took none in older ones. "
            f"Remove “{word}”, or update llama.cpp."
        )
    if word in ("", "\\", "^", "`"):
        return (
            "The command holds an empty or stray word. Look for a variable that is empty, a space after a line’s "
            "continuation mark, or a mark of another shell: bash uses \\, cmd ^ and PowerShell `."
        )
    return (
        f"“{word}” is not a flag, and no flag takes it as a value. Put quotes around a value that has spaces, and "
        "check that the flag before it has its own value."
    )


def _of_another_build(word: str, name: str, lacks: str) -> Finding:
    if name in groups.LOAD_SWITCHES:
        mode = translated(parse([word]).config, Engine())[0].get("load-mode")
        message = (
            f"“{word}” has been replaced by --load-mode {mode}. Write that: only removing it may load differently."
        )
        return _finding(message, Fix(f"Use --load-mode {mode}", {name: None, "load-mode": mode}))
    remove = Fix(f"Remove {word}", {name: None})
    if fork := OPTIONS[name].fork:
        return _finding(f"{lacks} It belongs to the {features.fork_title(fork)} fork: use that, or remove it.", remove)
    return _finding(
        f"{lacks} The flag is newer than the build, or was dropped. Update llama.cpp, or remove it.", remove
    )


def _finding(message: str, fix: Fix | None = None) -> Finding:
    return Finding("unknown-flag", "error", message, fix)
