"""What reading a script keeps track of: its variables, and the commands that it would start. Nothing is run.

Every branch is read, so that every launch is found. Where paths meet again, the variables are those of the path that
a start with no arguments takes; if that cannot be told, whatever differs between the paths becomes unknown. Where
such paths each name a model, as in a menu, the script can be read again along each of them.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from llamadial.errors import UserError
from llamadial.zoo.importers.folders import joined
from llamadial.zoo.importers.values import Value, is_known, items, merged_value, unknown, unset

MAX_STEPS = 600_000
MAX_LINES = 200_000
_STEPS_PER_LINE = 24  # enough to read a short command once
QUOTED = re.compile(r"""(?<![^\s=])(?:"(?:\\"|[^"])*+"|'[^']*+')""")  # a value in quotes
FLAG = re.compile(r"(--?|[–—−]-?)[A-Za-z]")
FOLDERS = "the folder"  # a variable's key, so that branches merge it; the current one first, then those to go back to
_ABANDONED = 1000  # how much less likely the lines after an `exit` are than a branch that is not taken

Action = Callable[[], object]


class Budget:
    """Bounds the work on one text, however its variables, macros and loops multiply."""

    def __init__(self, lines: int = 0) -> None:
        self._left = MAX_STEPS + _STEPS_PER_LINE * min(lines, MAX_LINES)

    def spend(self, characters: int = 0) -> None:
        self._left -= 1 + characters // 32
        if self._left < 0:
            raise UserError(
                f"The text expands too far, or has more than {MAX_LINES:,} lines, to be a configuration. "
                "Paste only the command."
            )

    def enter(self, characters: int = 0) -> None:
        """Charge for entering a function, a loop or a macro, which takes far longer than reading a word."""
        self.spend(characters + 512)


@dataclass
class Invocation:
    words: list[str]
    env: dict[str, str] = field(default_factory=dict)
    name: str = ""
    repairs: list[str] = field(default_factory=list)
    unresolved: list[str] = field(default_factory=list)
    heading: str = ""  # the one that it stands under in a README
    in_prose: bool = False  # a sentence may go on after it
    likelihood: int = 0  # the higher, the nearer to the path that a start with no arguments takes
    is_fragment: bool = False  # flags with no program before them
    from_router: bool = False  # a section of models.ini, which the router's own flags override
    is_service: bool = False  # its variables were set for it alone, as in a unit or a llama-swap entry
    folder: str = ""  # where it starts, if the text says
    ports: list[str] = field(default_factory=list)  # that its container publishes, as Docker writes them
    mounts: dict[str, str] = field(default_factory=dict)  # the host's path for each path in its container


class Scope:
    def __init__(self, budget: Budget, env: dict[str, str] | None = None, pick: int | None = None) -> None:
        self.budget = budget
        self.models = 0  # how many paths the first open choice between models has
        self._pick = pick  # which of them to follow
        self._defaults: dict[str, str] = {}  # the variables that a branch not taken sets otherwise
        self.variables: dict[str, Value] = dict(env or {})
        self.exported = {name: name for name in self.variables}  # a variable's name in the environment, by its key
        self.used: set[str] = set()  # the variables that the script itself reads
        self.commands: list[Invocation] = []
        self.documents: list[str] = []  # files that the script would write
        self.repairs: list[str] = []  # these two hold for every later command
        self.unresolved: list[str] = []
        self.failures: list[str] = []  # why a part of the text could not be read
        self.last: Invocation | None = None  # what a line that begins with a flag belongs to
        self._likelihood = 0
        self._arrivals: dict[object, list[tuple[int, dict[str, Value]]]] = defaultdict(list)

    def get(self, key: str) -> Value | None:
        value = self.variables.get(key)
        self.used.add(self.exported.get(key, key))
        self.budget.spend(sum(len(item) + 8 for item in value) if isinstance(value, list) else len(value or ""))
        return value

    def export(self, key: str, name: str) -> None:
        self.exported.setdefault(key, name)

    def environment(self) -> dict[str, str]:
        self.budget.spend(8 * len(self.exported))
        return {name: text for key, name in self.exported.items() if isinstance(text := self.variables.get(key), str)}

    def repaired(self, note: str) -> None:
        if note not in self.repairs:
            self.repairs.append(note)

    def includes(self, file: str) -> None:
        note = f"The settings in {file} are not part of this text."
        if note not in self.unresolved and len(self.unresolved) < 20:
            self.unresolved.append(note)

    def start(self, words: list[str], env: dict[str, str] | None = None) -> None:
        """Note a command, with the environment that it would get."""
        if self.last and FLAG.match(words[0]):
            note = "Lines of flags that were cut off from the command were joined to it."
            if not FLAG.match(self.last.words[0]) and note not in self.last.repairs:
                self.last.repairs.append(note)
            self.last.words += words
            return
        self.last = Invocation(words, self.environment() | (env or {}), "", list(self.repairs), list(self.unresolved))
        self.last.likelihood, self.last.folder = self._likelihood, items(self.variables.get(FOLDERS, ""))[0]
        self.commands.append(self.last)
        self._note_other_branches(self.last)
        self._change_folder(words)

    def choose(self, branches: Iterable[tuple[Callable[[], bool | None], Action]]) -> None:
        """Read an if, its elifs and its else, given as (condition, body). A condition may be unknown."""
        end, decided = object(), False
        for condition, body in branches:
            truth = condition()
            before = self._likelihood, self._copy()
            self._likelihood -= truth is False
            body()
            self.leave(end)
            self._likelihood, self.variables = before
            self._likelihood -= bool(truth)
            if decided := condition is always:
                break
        if decided:
            self.stop()
        self.arrive(end)

    def maybe(self, truth: bool | None, body: Action) -> None:
        self.choose([(lambda: truth, body)])

    def leave(self, target: object) -> None:
        """Jump forward, as `goto`, `break` and `return` do."""
        self._arrivals[target].append((self._likelihood, self._copy()))
        self.stop()

    def stop(self) -> None:
        self._likelihood -= _ABANDONED

    def arrive(self, target: object) -> None:
        paths = [*self._arrivals.pop(target, []), (self._likelihood, self.variables)]
        self._likelihood = max(likelihood for likelihood, _ in paths)
        best = [variables for likelihood, variables in paths if likelihood == self._likelihood]
        if not self.models and len(best) > 1 and self._differ_in_model(best):
            self.models = len(best)
            best = best if self._pick is None else best[self._pick :][:1]
        if len(best) == 1:
            self.variables = best[0]
            for likelihood, variables in paths:
                if 0 < self._likelihood - likelihood < _ABANDONED // 2:
                    self._keep_defaults(variables)
            return
        keys = dict.fromkeys(key for variables in best for key in variables)
        self.budget.spend(32 * len(keys) * len(best))
        self.variables = {key: self._either(key, [variables.get(key) for variables in best]) for key in keys}

    def until(self, target: str, body: Action) -> None:
        """Read a function's or a loop's body, which `leave(target)` ends."""
        self.budget.enter()
        outer = self._arrivals.pop(target, [])
        body()
        self.arrive(target)
        self._arrivals[target] = outer

    def _differ_in_model(self, paths: list[dict[str, Value]]) -> bool:
        """Return whether some variable names a model file on every path, and not always the same one."""
        self.budget.spend(8 * len(paths) * len(paths[0]))
        for key, first in paths[0].items():
            if any(variables.get(key) is not first for variables in paths):
                lines = [self._line(variables.get(key, "")).lower() for variables in paths]
                if len(set(lines)) > 1 and all("gguf" in line for line in lines):
                    return True
        return False

    def _keep_defaults(self, other: dict[str, Value]) -> None:
        for key, value in other.items():
            if value is not (taken := self.variables.get(key, value)):
                ours, theirs = self._line(taken), self._line(value)
                if ours and ours != theirs and is_known(theirs) and key.isidentifier():
                    self._defaults[key] = ours

    def _note_other_branches(self, command: Invocation) -> None:
        line = self._line([*command.words, *command.env.values()]) if self._defaults else ""
        self.budget.spend(len(self._defaults) * (32 + len(line) // 32))
        if names := [key for key, value in self._defaults.items() if value in line][:10]:
            command.repairs.append(
                f"The script was read as if started with no arguments. Other branches change {', '.join(names)}."
            )

    def _change_folder(self, words: list[str]) -> None:
        program = words[0].lower()
        here, *earlier = items(self.variables.get(FOLDERS, ""))[:20]
        if program in ("popd", "pop-location"):
            self.variables[FOLDERS] = earlier or [unknown("the folder that popd returns to")]
        elif program in ("cd", "chdir", "set-location", "pushd", "push-location"):
            path = " ".join(word for word in words[1:] if not re.fullmatch(r"(?i)/d|--|-[a-z]+", word)) or "~"
            path = path.replace('"', "\\")  # cmd's own cd does not take \" for a quote
            there = joined(here, unknown("the folder of cd -") if path == "-" else path)
            self.budget.spend(len(there))
            self.variables[FOLDERS] = [there, *([here] if program.startswith("push") else []), *earlier]

    def _line(self, value: Value) -> str:
        line = " ".join(items(value))
        self.budget.spend(len(line))
        return line

    def _either(self, key: str, values: list[Value | None]) -> Value:
        if any(value is not values[0] for value in values):
            self.budget.spend(len(repr(values)))
        return merged_value(key, [unset("nothing") if value is None else value for value in values])

    def _copy(self) -> dict[str, Value]:
        self.budget.spend(len(self.variables))
        return dict(self.variables)


def always() -> bool:
    """Return True: this is the condition of an `else`."""
    return True
