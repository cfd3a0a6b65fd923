"""Taking what is personal out of text that is about to leave this PC."""

import contextlib
import getpass
import linecache
import os
import re
import socket
import traceback
from collections.abc import Iterable
from pathlib import Path

from llamadial.base import host

REMOVED = "(removed)"
_HOMES = r"(?:/var)?/home/[^/\s]+|(?:[A-Z]:|/mnt/[a-z])?[\\/]+Users[\\/]+(?:[^\\/\n,;\"']{1,64}(?=[\\/])|[^\\/\s]+)"
SHORT_SECRET = 8  # one with fewer characters may also be an ordinary word
_TOKENS = re.compile(r"\b(?:hf_|sk-|gh[pousr]_|github_pat_|glpat-)[\w-]{8,}|(?<=://)[^/@\s]{1,300}(?=@)", re.IGNORECASE)
_LABELLED = re.compile(
    r"""(?P<label>
        \bbearer[ ]+
      | (?:api[-_]?key | secret | password | (?P<token>(?<![\w.-])[\w.-]*[-_]token | (?<=[?&"'])token))
        \\?["']?[ ]{0,2}[=:][ ]{0,2}
      | (?:--(?:api[-_]?key | (?:(?:hf|api|access|auth)[-_])?token | password) | (?<![\w-])-hft)
        (?:["'],[ ]* | [ \t]+(?:[\\^`]\r?\n[ \t]*)?)  # in a list of words, or in a command
    )
    (?P<quote>\\?"|'{1,2})?+
    (?P<value>
        (?(quote)[^\s"'][^\n"']{0,300}?(?=(?P=quote)) | (?!))
      | [^\s"'&,]+(?:,[^\s"'&,=:]++(?![=:]))*  # a server takes a list of keys
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_NO_KEY = re.compile(r"(?:str:)?<|(?:bool|int|float):|(?:true|false)$")
# Words that tell which kind of token a name means.
_OF_ACCOUNTS = {"api", "access", "auth", "bearer", "refresh", "hf", "hub", "github"}
_OF_MODELS = {"tokens", "tokenizer", "bos", "eos", "eot", "eom", "pad", "unk", "sep", "cls", "mask", "stop", "embd"}
_OF_MODELS |= {"n", "max", "min", "per", "first", "count", "limit", "budget"}
# Account and machine names that identify nobody, and that ordinary text is full of.
_ORDINARY = {"root", "user", "admin", "home", "localhost", "ubuntu", "fedora", "linux", "server", "desktop", "laptop"}
_ORDINARY |= {"llama", "qwen", "gemma", "model", "max", "dev", "gpu", "cpu", "cuda", "llm", "strix", "halo", "test"}
_ORDINARY |= {"box"}
# The messages of these errors hold only names from the code. Any other may quote what the user typed.
_ABOUT_CODE = (AttributeError, NameError, IndexError, ZeroDivisionError, RecursionError)


def scrubbed(text: str, secrets: Iterable[str] = (), names: bool = True) -> str:
    """Return the text without home folders, `secrets` and tokens, and with `names`, the user's and the PC's name."""
    for secret in sorted((secret for secret in secrets if len(secret) > 3), key=len, reverse=True):
        text = _without_word(text, secret, REMOVED) if len(secret) < SHORT_SECRET else text.replace(secret, REMOVED)
    text = _TOKENS.sub(REMOVED, _LABELLED.sub(_without_value, text))
    home = Path.home()
    own = r"[\\/]+".join(map(re.escape, re.split(r"[\\/]", str(home)))) + r"(?![\w.-])|" if home.name else ""
    text = re.sub(rf"(?i)(?<![\w.])(?:{own}{_HOMES})", "~", text)
    for name in _own_names() if names else ():
        text = _without_word(text, name, "user")
    return text


def public_traceback(error: BaseException) -> str:
    """Return a traceback that is safe to publish: each error's type and lines of code, but none of the user's data."""
    chain: list[BaseException] = []
    cause: BaseException | None = error
    while cause is not None and cause not in chain:
        chain.append(cause)
        cause = cause.exceptions[0] if isinstance(cause, BaseExceptionGroup) else cause.__cause__ or cause.__context__
    return "\nwhich led to\n".join(map(_public_lines, reversed(chain)))


def _public_lines(error: BaseException) -> str:
    lines = []
    for frame, number in list(traceback.walk_tb(error.__traceback__))[-40:]:
        lines.append(f"  {frame.f_globals.get('__name__')}, line {number}, in {frame.f_code.co_name}")
        lines.append(f"    {linecache.getline(frame.f_code.co_filename, number).strip()}")
    said = scrubbed(str(error), names=False) if isinstance(error, _ABOUT_CODE) else "(its message is left out)"
    if isinstance(error, OSError) and isinstance(error.errno, int):
        said = os.strerror(error.errno)
    return "\n".join([*filter(str.strip, lines), f"{type(error).__name__}: {said}"])


def means_model_tokens(name: str) -> bool:
    """Return whether “token” in a name means a piece of text, as in `bos_token`, and not a key."""
    words = set(re.split(r"[-_.]", name.lower()))
    return bool(words & _OF_MODELS) and not words & _OF_ACCOUNTS


def _without_value(match: re.Match[str]) -> str:
    if match["token"] and (means_model_tokens(match["token"]) or _NO_KEY.match(match["value"])):
        return match[0]
    return match["label"] + (match["quote"] or "") + REMOVED


def _own_names() -> set[str]:
    names = {Path.home().name, socket.gethostname().partition(".")[0]}
    names.update(other.personal_words if (other := host.other()) else ())
    with contextlib.suppress(OSError, KeyError, ImportError):
        names.add(getpass.getuser())
    return {name for name in names if len(name) > 2 and name.lower() not in _ORDINARY}


def _without_word(text: str, word: str, instead: str) -> str:
    return re.sub(rf"(?i)(?<![^\W_]){re.escape(word)}(?![^\W_])", instead, text)
