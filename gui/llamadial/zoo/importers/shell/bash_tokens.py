"""Cuts a shell script into words and operators, without its comments and redirections."""

import re

from llamadial.zoo.importers.scope import Budget
from llamadial.zoo.importers.shell.bash_words import construct_end
from llamadial.zoo.importers.values import unknown

HERE_DOCUMENT = "<<"  # begins a token that holds one
OPERATORS = {"\n", ";", "&", ";;", "&&", "||", "|", "(", ")"}

_BLANK = re.compile(r"(?:[ \t]|\\[ \t]*+\n|\\[ \t]++(?:#.*\n|(?=-))|#.*)*+")
_OPERATOR = re.compile(r";;|&&|\|\||[\n;&|()]")
_REDIRECTION = re.compile(r"[0-9]?(?:>>|>&|<<<|<<-?|[<>])|&>>?")
_PLACEHOLDER = re.compile(r"<\w[\w ./:-]{0,80}(?<! )>")
_PLAIN = re.compile(r"""(?:[^ \t\n;&|()<>\\$"'`]|\\(?![ \t]++\n)(?s:.)|\$(?![({']))++""")
_OPENER = re.compile(r"""\$[({']|["'`]""")
_BARE_GROUP = re.compile(r"\([^\s()]++\)")


def tokens_of(text: str, budget: Budget) -> list[str]:
    tokens: list[str] = []
    awaited: list[tuple[int, str]] = []  # here-documents: their place among the tokens, and their last line
    position = _skip(text, 0)
    while position < len(text):
        budget.spend()
        if text.startswith("((", position) and (end := construct_end(text, position + 1, "(", budget)):
            tokens.append("$" + text[position:end])
        elif not _PLACEHOLDER.match(text, position) and (arrow := _REDIRECTION.match(text, position)):
            start = _skip(text, arrow.end())
            end = _word_end(text, start, budget)
            if arrow[0] in ("<<", "<<-"):
                awaited.append((len(tokens), re.sub(r"""["'\\]""", "", text[start:end])))
                tokens.append(HERE_DOCUMENT + ("'" if re.match(r"""["'\\]""", text[start:end]) else '"'))
        elif operator := _OPERATOR.match(text, position):
            tokens.append(operator[0])
            end = operator.end()
            while operator[0] == "\n" and awaited:
                index, last_line = awaited.pop(0)
                body, end = _lines_until(text, end, last_line)
                tokens[index] += body
        else:
            end = max(_word_end(text, position, budget), position + 1)
            word = text[position:end]
            tokens.append(word if re.search("['\"]", word) else _PLACEHOLDER.sub(lambda m: unknown(m[0]), word))
        position = _skip(text, end)
    return tokens


def _skip(text: str, position: int) -> int:
    blank = _BLANK.match(text, position)
    return blank.end() if blank else position


def _word_end(text: str, start: int, budget: Budget) -> int:
    position = start
    while True:
        budget.spend()
        if found := _PLAIN.match(text, position) or _PLACEHOLDER.match(text, position):
            position = found.end()
        elif found := _OPENER.match(text, position):
            position = construct_end(text, found.end(), found[0], budget) or found.end()
        elif position > start and text[position - 1] in "._" and (found := _BARE_GROUP.match(text, position)):
            position = found.end()  # a regex that was posted without its quotes
        else:
            return position


def _lines_until(text: str, start: int, last_line: str) -> tuple[str, int]:
    position = start
    while position < len(text):
        end = text.find("\n", position) + 1 or len(text)
        if text[position:end].strip() == last_line:
            return text[start:position], end
        position = end
    return text[start:], len(text)
