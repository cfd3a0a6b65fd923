"""Finds the code in a forum post or a README, and undoes what publishing did to it."""

import html
import re
import textwrap
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field

from llamadial.config import groups
from llamadial.config.argv import parse
from llamadial.config.options import BY_SPELLING, OPTIONS
from llamadial.zoo.importers.launches import MODEL_FLAG, SERVER
from llamadial.zoo.importers.scope import FLAG, QUOTED, Budget

_FENCE = re.compile(r"(?i)[ \t]*+(?:(`{3,}+|~{3,}+)[^`]*|\[/?code(?:=\w+)?\][ \t]*)")
_PROMPT = re.compile(
    r"[ \t]*+(?:\([\w.-]++\) )?(?:\[?[\w.-]++@[\w.-]++[: ][^$#%\n]{0,200}[$#%] ?"
    r"|PS[^>\n]{0,200}> ?|[A-Za-z]:\\[^>\n]{0,200}> ?"
    r"|(?:~[\w/.-]*+ ?)?[$%❯➜] +)"
)
_CONTINUED = re.compile(r"(?:[\\^]|(?<!\S)`)[ \t]*+(?:#[^#]*)?$")
_LAUNCH = re.compile(
    rf"""(?i)(?<![\w-])(?:{SERVER}|llama(?:\.exe)? serve)["'”]?(?:\s++(?:[-–—−$%@"]|[\\^`]\s*$))"""
    r"|\b(?:docker|podman) run\b"
)
_CONTRACTION = re.compile(r"""(?<=[A-Za-z])(')(?=(?:s|t|m|d|re|ve|ll)(?:[ .,:!?]|$))|'[^']*+'?|"[^"]*+"?""")
_MARKDOWN_ESCAPE = re.compile(r"\\([\\_*~\[\]-])")
_TYPESET_FLAG = re.compile(r"(?<!\S)(?:[‐‑]{1,2}|[-–—]{1,2}(?=[a-z]++[‐‑–][a-z]))([a-z][a-z‐‑–-]*+)")
_REMARK = re.compile(r" ++(?:\([A-Za-z][\w ,.'’-]*+\)|(?:<-|<=|//|←|→|->) [^\"\\^`]*+)(?= *+[\\^`]? *+$)")
_FLATTENED = "The command's lines had been run together; their continuation marks and comments were taken out."
_BEFORE_FLAGS = re.compile(r"(?<!\S)[^\s`]++(?= ++--?[A-Za-z])")
_CODE = re.compile(
    r"""(?ix) [ \t] | [-–—−$%&@./~"'\\(){}\[\];:<\#] | [\w.-]++\s*+\+?=
    | ([\w./-]{1,80}|"[^"]{1,80}"|'[^']{1,80}'):(\s*$|\s++[^\s]++\s*$|\s++["'\[|>])
    | (set|export|local|env|arg|alias|readonly)\s++(/[ap]\s++)?"?\w++\s*+=
    | (echo|rem|printf|title|cd|sudo|exec|goto|call|cmd|tmux|function)\b:?\s
    | (if|elif|while)\s++(!\s|[\[("%$]|(not\s++)?(exist|defined|errorlevel|/i)\b|not\s++")
    | .*\b(then|do)$ | case\s.*\sin$
    | \w++-\w++\s++[-"'$] | (from|workdir|expose|copy)\s++\S++(\s++as\s++\w++)?\s*$
    | (?-i:[A-Z][a-z]++-[A-Z][a-z]\w++)\s | \S*+\s*$ | \S++\s++[-"'$%@/\\^`({\[]"""
)


@dataclass
class Piece:
    """A fenced block, or a run of lines that look like code."""

    lines: list[str] = field(default_factory=list)
    heading: str = ""
    fenced: bool = False
    repairs: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return textwrap.dedent("\n".join(self.lines)) + "\n"


def pieces(text: str, budget: Budget) -> Iterator[Piece]:
    text = re.sub(r"(?i)\[/?code\]", "\n```\n", _without_html(text))
    text = re.sub(r"```([^`\n]++)```", r"`\1`", text)
    piece, fence = Piece(), ""
    for line in _unquoted(text.split("\n")):
        budget.spend(256)
        line, was_flat = _without_line_marks(line)
        line = _TYPESET_FLAG.sub(lambda flag: "–" + re.sub("[‐‑–]", "-", flag[1]), line)
        mark = _FENCE.fullmatch(line)
        if mark and (mark[1] or "```").startswith(fence):
            yield piece
            fence = "" if fence else mark[1] or "```"
            piece = Piece(heading=piece.heading, fenced=bool(fence))
        elif fence:
            _add(_PROMPT.sub("", line, count=1) if _PROMPT.match(line) else line, piece)
        else:
            piece = yield from _take(line, piece, budget)
        piece.repairs += [_FLATTENED] * was_flat
    yield piece


def with_plain_quotes(text: str, repairs: list[str]) -> str:
    """Replace curly quotes and typographic spaces by plain ones, except inside straight quotes."""
    plain = {"“": '"', "”": '"', "„": '"', "″": '"', "‘": "'", "’": "'", "\u200b": "", "\ufeff": "", "\xad": ""}

    def mended(found: re.Match[str]) -> str:
        if found[1] is None:
            return found[0]
        repairs.append("Typographic quotes or spaces were read as plain ones.")
        return plain.get(found[1], " ")

    quoted = r"""[\\^].|\$'(?:\\.|[^'\\\n])*+'|"(?:\\.|[^"\\\n])*+"?|'[^'\n]*+'?"""
    return re.sub(rf"{quoted}|([“”„″‘\u200b\ufeff\xad\xa0\u2002-\u200a\u202f\u3000]|’(?!\w))", mended, text)


def _without_line_marks(line: str) -> tuple[str, bool]:
    """Remove the continuation marks and comments from a command whose lines were run together.

    Each comment ends at the next flag. Also return whether the line changed.
    """
    if not re.search(r"[\\^`#]", line):
        return line, False
    words = re.sub(f"({QUOTED.pattern})|\xa0 ?| ", lambda found: found[1] or "\n", line).split("\n")
    marks = [index for index, word in enumerate(words[:-1]) if word in ("\\", "^", "`") and words[index + 1]]
    comments = [index for index, word in enumerate(words) if word.startswith("#")]
    is_flat = len(marks) > 1 or len(comments) > 1 or any(FLAG.match(words[index + 1]) for index in marks)
    if not is_flat or line.lstrip().startswith("#") or sum(word in BY_SPELLING for word in words) < 2:
        return line, False
    kept, in_comment = [], False
    for index, word in enumerate(words):
        if word in BY_SPELLING or not in_comment:
            in_comment = word.startswith("#")
            if not in_comment and (word not in ("\\", "^", "`") or not "".join(words[index + 1 : index + 9])):
                kept.append(word)
    return " ".join(kept), kept != words


def _without_html(text: str) -> str:
    """Turn each <pre> into a fenced block, without the tags that colour it."""
    parts = re.split(r"(?i)</?pre\b[^<>]*+>", text)
    for index in range(1, len(parts), 2):
        code = re.sub(r"(?i)</?(?:code|span|div|a|b|i)\b[^<>]*+>", "", re.sub(r"(?i)<br ?/?>", "\n", parts[index]))
        parts[index] = _entities_read(code)
    return "\n```\n".join(parts)


def _entities_read(text: str) -> str:
    return re.sub(r"&(?:quot|amp|apos|lt|gt|nbsp|#x?[0-9A-Fa-f]{2,4});", lambda found: html.unescape(found[0]), text)


def _unquoted(lines: list[str]) -> Iterator[str]:
    """Yield the lines without the > of a quotation, or of a shell that waits for the rest of a command."""
    for line in lines:
        yield re.sub(r"^(?: ?>)+ ?|^More\? ", "", line)


def _take(line: str, piece: Piece, budget: Budget) -> Generator[Piece, None, Piece]:
    """Add a line of running text to the piece, or end the piece with it. Returns the piece that is then open."""
    last = next((line for line in reversed(piece.lines[-3:]) if line.strip()), "")
    continued, repairs = bool(_CONTINUED.search(last)), list[str]()
    line = _unescaped(line, repairs)
    if continued and (FLAG.match(line.lstrip()) or piece.lines[-1].strip()):
        while not piece.lines[-1].strip():
            piece.lines.pop()
        starts, codes = False, [line]
    elif (
        (heading := re.match(r"#{1,6} +(.{1,80}?)[ #]*$", line))
        and not any(map(str.strip, piece.lines[-1:]))
        and not _is_yaml(last)
    ):
        piece.lines.append(line)
        piece.heading = piece.heading if last else heading[1]
        return piece
    else:
        starts, codes = _code_in(line, last, after_gap=not any(map(str.strip, piece.lines[-1:])))
        if last and FLAG.match(line.lstrip()) and not piece.lines[-1].strip():
            budget.spend(sum(len(earlier) + 32 for earlier in piece.lines[-100:]))
            starts = _stands_apart(line, piece, starts)
    for code in codes or [""]:
        if starts:
            yield piece
            piece = Piece(heading=piece.heading)
        _add(_without_contraction(code), piece)
        piece.repairs += repairs
    return piece


def _stands_apart(line: str, piece: Piece, by_layout: bool) -> bool:
    """Return whether a paragraph of flags is separate from the command before it.

    It continues that command if it has only known flags, and overrides none.
    """
    before: set[str | None] = set()
    for earlier in reversed(piece.lines[-100:]):
        before |= {BY_SPELLING.get(word) for word in earlier[:2000].split()}
        if _LAUNCH.search(earlier[:2000]):
            break
    parsed = parse(re.findall(r"""(?:"[^"]*+"|'[^']*+'|\S)++""", line[:2000].rstrip(" \\^`")))
    names, models = parsed.config.flags.keys(), groups.MODEL
    if names & models:
        return by_layout or bool(before & models)
    is_plain = not parsed.problems and names <= OPTIONS.keys()
    return by_layout and not (is_plain and all(OPTIONS[name].repeats for name in names if name in before))


def _add(line: str, piece: Piece) -> None:
    """Append a line to the piece, or join it to the last one if that was wrapped between a flag and its value."""
    last = piece.lines[-1] if piece.lines else ""
    if FLAG.match(line.lstrip()) and len(line) < 300:
        line = re.sub(
            f"({QUOTED.pattern})|{_REMARK.pattern}", lambda found: found[1] or " ", line
        )  # as in `-c 4096 (context)`
    option = OPTIONS.get(BY_SPELLING.get(last.rstrip().rpartition(" ")[2], ""))
    awaited = option and option.kind not in ("switch", "toggle") and _LAUNCH.search(last[:2000]) and "#" not in last
    if awaited and line.strip() and not _LAUNCH.search(line) and len(last) < 2000:
        piece.lines[-1] += f" {line.strip()}"
        piece.repairs.append("A line that had been wrapped was joined again.")
    else:
        piece.lines.append(line)


def _without_contraction(line: str) -> str:
    """Remove the apostrophe of words like “it's”, which a shell would take for an opening quote."""
    return _CONTRACTION.sub(lambda found: "" if found[1] else found[0], line)


def _code_in(line: str, last: str, after_gap: bool) -> tuple[bool, list[str]]:
    """Return whether the line starts a new piece, and the code that it holds."""
    if prompt := _PROMPT.match(line):
        return False, [line[prompt.end() :]]
    if spans := [span for span in re.findall(r"`([^`]++)`", line) if _launch_in(span) and not _CONTINUED.search(line)]:
        return True, [_PROMPT.sub("", span, count=1) if _PROMPT.match(span) else span for span in spans]
    quoted = re.search(r'["“]([^"“”]++)["”]', line)
    if (
        quoted
        and _LAUNCH.search(quoted[1])
        and (quoted[0] == line.rstrip() or not _CODE.match(line))
        and not _is_yaml(last)
    ):
        return True, [quoted[1]]
    if whole := re.fullmatch(r"\s*+`([^`]++)`\s*", line):
        line = whole[1]
    if FLAG.match(line.lstrip()) and after_gap:  # a command whose every line became a paragraph has one flag in each
        return len(re.findall(r"(?<!\S)--?[A-Za-z]", last)) > 1, [line]
    launch = _launch_in(line)
    lead = re.match(
        r"(?:[-*•]|[0-9]+\.) +|\*{0,2}(?!(?i:echo|rem|cmd|command|entrypoint)\b)\w[\w ,'’()-]++:\*{0,2} +", line
    )
    if launch and lead and lead.end() <= launch.start() and not _is_yaml(last):
        return True, [line[lead.end() :]]
    if _CODE.match(line):
        return False, [line]
    if launch and not re.match(r"[a-z]+ (?:[^a-z]|run\b|llama)", line):
        words = re.search(
            r"""(?:\b[A-Z_]{4,}=\S+ +)*(?:"[^"]*|\S*)$""", line[max(launch.start() - 300, 0) : launch.start()]
        )
        return True, [(words[0] if words else "") + line[launch.start() :]]
    return not launch, [line] if launch else []


def _launch_in(line: str) -> re.Match[str] | None:
    """Find where a command begins: at the server's name or, if it has a model, at the word before its flags."""
    by_flags = not FLAG.match(line.lstrip()) and re.search(MODEL_FLAG, line[:5000])
    return _LAUNCH.search(line) or (_BEFORE_FLAGS.search(line) if by_flags else None)


def _is_yaml(line: str) -> bool:
    return bool(re.match(r"\s++(- |[\w\"'.-]++:)|(services|models|macros):", line))


def _unescaped(line: str, repairs: list[str]) -> str:
    """Undo Markdown's backslashes and HTML's entities, which show when a post is copied as its source."""
    plain = re.sub(r"(?<![^\s\\-])\\(?=-)|\\(?=_[A-Za-z0-9]{1,12}+(?:\\_|[.\s-]|$))|(?<= \\)\\[ \t]*$", "", line)
    if plain != line and "\\" not in _MARKDOWN_ESCAPE.sub("", line):  # every backslash is Markdown's
        plain = _MARKDOWN_ESCAPE.sub(r"\1", line)
    plain = plain.replace("\\_", "_") if plain != line and not re.search(r"[A-Za-z]:\\", line) else plain
    plain = _entities_read(plain)
    if plain != line:
        repairs.append("The escapes that the forum had added were taken out.")
    return plain
