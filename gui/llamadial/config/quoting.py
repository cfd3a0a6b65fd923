"""Quoting a word so that a shell hands it to the program as it is."""

import re
import shlex

VARIABLE_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
NOT_UNICODE = r"[\udc80-\udcff]"  # how Python holds a byte of a file's name that is not UTF-8
_UNPRINTABLE = re.compile(rf"[\x00-\x1f\x7f]|{NOT_UNICODE}")


def c_escaped(text: str, quote: str) -> str:
    """Return the text with C's backslash escapes, which bash's $'…' and systemd share."""
    text = text.replace("\\", "\\\\").replace(quote, "\\" + quote).replace("\n", "\\n")
    return _UNPRINTABLE.sub(lambda found: f"\\x{ord(found[0]) & 0xFF:02x}", text)


def sh_word(word: str) -> str:
    """Quote a word for a POSIX shell, on one line. `=word` is quoted too, which zsh would take for a program."""
    if _UNPRINTABLE.search(word):
        return "$'" + c_escaped(word, "'") + "'"
    return f"'{word}'" if re.fullmatch(r"=[\w@%+=:,./-]*", word, re.ASCII) else shlex.quote(word)


def systemd_word(word: str) -> str:
    word = word.replace("%", "%%")
    return word if re.fullmatch(r"[A-Za-z0-9_.,:+=/-]+", word) else '"' + c_escaped(word, '"') + '"'


def windows_word(word: str) -> str:
    """Quote a word for the way that a Windows program splits its command line."""
    if re.fullmatch(r"[A-Za-z0-9_.,:+=/\\-]*[A-Za-z0-9_.]", word):
        return word
    return '"' + re.sub(r'(\\*)("|\Z)|\\+', _double_backslashes, word) + '"'


def cmd_word(word: str, typed: bool = False) -> str:
    """Quote a word for the program, and then for cmd, which does not know that a quote can be escaped.

    A .bat file must still double every `%`; at the prompt, where a word is `typed`, a caret hides it.
    """
    quoted = windows_word(word)
    exposed = '"' in word and (word.count('"') % 2 or re.search(r"[\^&|<>()]", word))
    return _carets(quoted, typed) if exposed or (typed and "%" in word) else quoted


def cmd_set(name: str, value: str, typed: bool = False) -> str:
    """Return the cmd command that sets a variable. What follows it on the line must not begin with a space."""
    both = f"{name}={value}"
    return f"set {_carets(both, typed)}" if '"' in both or (typed and "%" in both) else f'set "{both}"'


def _carets(text: str, typed: bool) -> str:
    """Escape cmd's special characters. Curly quotes and odd spaces get a caret too, so that an import keeps them."""
    return re.sub(rf'[\^&|<>()"{"%" * typed}\xa0\xad\u2002-\u203a\u3000\ufeff]', r"^\g<0>", text)


def _double_backslashes(match: re.Match[str]) -> str:
    return match[0] if match[1] is None else match[1] * 2 + ('\\"' if match[2] else "")
