"""Converts between a configuration and the words of a command line."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from llamadial.base import host
from llamadial.config.config import Config
from llamadial.config.options import BY_SPELLING, OPTIONS, SHORT_COUNT, checked, spellings_of, truth
from llamadial.config.quoting import VARIABLE_NAME, cmd_set, cmd_word, sh_word
from llamadial.errors import UserError

EXPERTS = r"\.ffn_(up|down|gate|gate_up)_(ch|)exps"  # what -cmoe and -ncmoe move: LLM_FFN_EXPS_REGEX in common/common.h
DENSE_FFN = r"\.ffn_(up|down|gate)\."  # those that -ncffn moves
_FLAG = re.compile(r"(?:--?|[–—−]-?)[A-Za-z][\w.-]*(=.*)?", re.DOTALL)


@dataclass
class Parsed:
    """What `parse` made of some words: `repairs` tells what it read differently, `problems` what it left out."""

    config: Config = field(default_factory=Config)
    repairs: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def add(self, name: str, value: str) -> None:
        """Add one occurrence of a flag, by llama.cpp's rules for repeats.

        After `common_params_parse_ex` in common/arg.cpp.
        """
        typed = value
        try:
            value = checked(name, value)
        except UserError as error:
            self.problems.append(str(error))
            return
        if name in OPTIONS and OPTIONS[name].tokens and SHORT_COUNT.fullmatch(typed):
            self.repairs.append(f"llama-server takes only digits, so --{name} {typed} became {value}.")
        flags = dict(self.config.flags)
        repeats = OPTIONS[name].repeats if name in OPTIONS else None
        if repeats == "words":
            value = value.replace("\n", "\\n")
        if name == "override-tensor" and name in flags and any(not r.endswith("=CPU") for r in value.split(",")):
            flags = dict(as_one_list(self.config).flags)
        if name in flags and repeats == "max":
            value = max(flags[name], value, key=int)
        elif name in flags and repeats:
            value = flags[name] + ("," if repeats == "commas" else "\n") + value
        self.config = Config(flags | {name: value}, self.config.env)


def parse(words: Sequence[str]) -> Parsed:
    """Read llama-server's arguments, forgiving the slips that it would reject. Unknown flags are kept."""
    parsed = Parsed()
    rest = list(reversed(words))
    while rest:
        word = rest.pop()
        if (joined := re.fullmatch(r"(-[\w-]+) +(\S.*)", word)) and joined[1] in BY_SPELLING:
            parsed.repairs.append(f"“{word}” was quoted as one word; it is a flag and its value.")
            rest += joined[2], joined[1]
        elif _FLAG.fullmatch(word):
            _take_flag(word, rest, parsed)
        else:
            parsed.problems.append(f"“{word[:80]}” is not a flag, and no flag takes it as a value.")
    return parsed


def from_args(words: Sequence[str]) -> Config:
    """Like `parse`, but anything left out is a `UserError`."""
    parsed = parse(words)
    if parsed.problems:
        raise UserError(" ".join(parsed.problems))
    return parsed.config


def to_args(config: Config, known: Collection[str] = ()) -> list[str]:
    """Return every argument but the binary. Of a flag's spellings, one in `known` (a build's flags) is preferred."""
    words: list[str] = []
    # A worker's devices exist only once --rpc has been read, so it goes before whatever could name them.
    for name, value in sorted(config.flags.items(), key=lambda flag: flag[0] != "rpc"):
        option = OPTIONS.get(name)
        if option is None:
            (flag,) = spellings_of(name)
            words += [flag] if value == "true" else [flag, "true" if value == "=true" else value]
            continue
        spellings = option.negated if option.kind == "switch" and value == "false" else option.flags
        if not spellings:  # a switch that is off unless given
            continue
        flag = next((spelling for spelling in spellings if spelling in known), spellings[0])
        if option.kind == "switch":
            words.append(flag)
        elif option.kind == "pair":
            words += [flag, *value.split()]
        elif name == "spec-type" and ":" in value:
            words += [word for stage in spec_stages(value) for word in (flag, stage)]
        else:
            for one in value.split("\n") if option.repeats == "words" else [value]:
                words += [flag, one]
    return words


def spec_stages(value: str) -> list[str]:
    """Split --spec-type into its methods. Those of ik_llama.cpp carry options, as in `mtp:n_max=2,p_min=0.5`."""
    return [stage for stage in re.split(r",(?=[\w-]*(?:[:,]|$))", value) if stage]


def command_text(words: Sequence[str], env: Mapping[str, str] = {}, windows: bool | None = None) -> str:
    """Return one line for the host's usual shell, sh or cmd, that sets the variables and runs the words."""
    if host.is_windows() if windows is None else windows:
        steps = [cmd_set(name, value, typed=True) for name, value in env.items()]
        line = "&& ".join([*steps, " ".join(cmd_word(word, typed=True) for word in words)])
        return re.sub(r"[\r\n]+", " ", line)  # cmd cannot pass a line break, and would run what follows one
    if all(map(VARIABLE_NAME.fullmatch, env)):
        settings = [f"{name}={sh_word(value)}" for name, value in env.items()]
    else:
        settings = ["env", "--", *(sh_word(f"{name}={value}") for name, value in env.items())]
    return " ".join([*settings, *map(sh_word, words)])


def _take_flag(word: str, rest: list[str], parsed: Parsed) -> None:
    """Add the flag `word`, taking its value off the end of `rest`."""
    typed, equals, attached = word.partition("=")
    flag = known_spelling(typed)
    if equals:
        parsed.repairs.append(f"llama-server rejects “{typed}=…”, so the flag and its value are separate words.")
    if flag and flag != typed.replace("_", "-"):
        parsed.repairs.append(f"{typed} is not a flag; it was read as {flag}.")
    following = rest[-1] if rest else None
    if flag is None:
        name = re.sub("^(--|[–—−]-?)", "", typed)
        value = attached if equals else None if following is None or _FLAG.fullmatch(following) else rest.pop()
        if name in OPTIONS:
            parsed.problems.append(f"{typed} is not a flag.")
        else:
            parsed.add(name, "true" if value is None else "=true" if value == "true" else value)
        return
    name = BY_SPELLING[flag]
    option = OPTIONS[name]
    if option.kind == "switch":
        if not equals and following is not None and truth(following) is not None:
            equals, attached = "=", rest.pop()
            parsed.repairs.append(f"{flag} takes no value; “{attached}” was read as whether it is wanted.")
        state = truth(attached) if equals else True
        parsed.add(name, attached if state is None else str(state != (flag in option.negated)))
    elif equals:
        parsed.add(name, attached)
    elif option.kind == "toggle" and (following is None or _FLAG.fullmatch(following)):
        parsed.repairs.append(f"{flag} needs a value in current builds; it was read as “{flag} on”.")
        parsed.add(name, "on")
    elif following is None or following in BY_SPELLING or (option.kind != "text" and _FLAG.fullmatch(following)):
        parsed.problems.append(f"{flag} needs a value.")
    else:
        parsed.add(name, f"{rest.pop()} {rest.pop()}" if option.kind == "pair" and len(rest) > 1 else rest.pop())


def known_spelling(typed: str) -> str | None:
    """Return the flag that was meant, despite underscores, capitals, typographic dashes or the number of dashes."""
    bare = typed.lstrip("-–—−").replace("_", "-")
    guesses = [typed.replace("_", "-"), f"--{bare.lower()}", f"-{bare}", *([f"-{bare.lower()}"] if bare[1:] else [])]
    return next((guess for guess in guesses if guess in BY_SPELLING), None)


def as_one_list(config: Config) -> Config:
    """Write the `-cmoe`, `-ncmoe` and `-ncffn` that follow `-ot` as the rules they stand for, to keep their order.

    After `llm_add_n_cpu_ffn_overrides` in common/common.h.
    """
    flags = dict(config.flags)
    names = list(flags)
    for name in names[names.index("override-tensor") :]:
        if name == "cpu-moe" and flags.pop(name) == "true":
            flags["override-tensor"] += f",{EXPERTS}=CPU"
        elif name in ("n-cpu-moe", "n-cpu-ffn") and (count := min(int(flags.pop(name)), 1000)) > 0:
            tensors = EXPERTS if name == "n-cpu-moe" else DENSE_FFN
            flags["override-tensor"] += rf",blk\.({'|'.join(map(str, range(count)))}){tensors}=CPU"
    return Config(flags, config.env)
