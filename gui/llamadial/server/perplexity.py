"""llama.cpp's perplexity tool, which saves one model's predictions for a text and compares another's with them.

After `perplexity` and `kl_divergence` in tools/perplexity/perplexity.cpp.
"""

import math
import re
import shutil
import statistics
import struct
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from llamadial.config.argv import to_args
from llamadial.config.config import Config
from llamadial.config.options import spellings_of
from llamadial.errors import UserError
from llamadial.server.builds.help import read_help
from llamadial.server.builds.probe import UNIFIED, Build
from llamadial.server.diagnose.failure import failure_of
from llamadial.server.dry_run import dry_run_config
from llamadial.server.log.parser import LogReader
from llamadial.server.process.child import Child, capture
from llamadial.server.rpc.client import stop_client

_NUMBER = r" *(-?[\d.]+|-?nan\S*|inf)"
_PAIR = rf"{_NUMBER} +\S+{_NUMBER}"  # a mean and its standard error; a console's code page may garble the sign between
_CHUNKS = re.compile(r"(?:calculating perplexity|computing) over (\d+) chunks")
_SAVED = re.compile(rf" *\d+ {_NUMBER} {_NUMBER} {_NUMBER}")
_COMPARED = re.compile(rf" *(\d+) {_PAIR} {_PAIR} {_PAIR} {_PAIR} % {_PAIR} %")
_MEAN = re.compile(rf"Mean +KLD:{_PAIR}")
_HEADER = struct.Struct("<8siii")  # a mark, the context, the vocabulary's size and the number of chunks
_ATTEMPTS = 5
Listener = Callable[[float], object]


class Divergence(NamedTuple):
    mean: float
    error: float  # the standard error of the mean
    same_top: float  # the share of tokens, from 0 to 1
    tokens: int  # that were compared


def compared_tokens(context: int) -> int:
    """Return how many tokens of a chunk count: those of its second half, which have some text before them."""
    return context - 1 - context // 2


def saved_bytes(n_vocab: int, context: int, chunks: int) -> int:
    """Return the size of the reference's predictions, which are two bytes for each token of the vocabulary."""
    return _HEADER.size + chunks * (4 * context + compared_tokens(context) * 2 * (n_vocab + n_vocab % 2 + 4))


@dataclass(frozen=True)
class Perplexity:
    """The tool of one build. `on_chunk` is called with the share that is done. Cancel a call to end the process."""

    command: tuple[str, ...]
    flags: frozenset[str]  # that it accepts

    @classmethod
    async def of(cls, build: Build) -> "Perplexity":
        """Find it as a program beside the build's server, or as a command of the unified `llama`."""
        folders = dict.fromkeys(str(path.parent) for path in (build.path, build.path.resolve()))
        commands: list[tuple[str, ...]] = [(str(build.path), "perplexity")] if build.unified else []
        for program, words in ("llama-perplexity", ()), (UNIFIED, ("perplexity",)):
            commands += [(found, *words) for folder in folders if (found := shutil.which(program, path=folder))]
        for command in commands:
            _, lines = await capture([*command, "--help"], build.env)
            if "--kl-divergence" in (
                flags := frozenset(flag for entry in read_help(lines) for flag in entry.spellings)
            ):
                return cls(command, flags)
        raise UserError(
            f"The build “{build.name}” has no llama-perplexity beside its server, and measuring quality needs that. "
            "Build that target too, or use a build from “llamadial engine install”, which has it."
        )

    async def save(self, config: Config, text: Path, chunks: int, saved: Path, on_chunk: Listener) -> int:
        """Write the predictions for at most so many chunks of the text, and return how many there were."""
        words = (
            "--file",
            str(text),
            "--chunks",
            str(chunks),
            "--ppl-output-type",
            "1",
            "--kl-divergence-base",
            str(saved),
        )
        await self._run(config, words, _SAVED, on_chunk)
        with saved.open("rb") as file:
            header = file.read(_HEADER.size)
        if len(header) < _HEADER.size:  # it stops there, and still exits with status 0
            raise too_short(config.integer("ctx-size", 0))
        _, context, n_vocab, chunks = _HEADER.unpack(header)
        if saved.stat().st_size < saved_bytes(n_vocab, context, chunks):
            raise UserError("The reference’s predictions were not saved whole. The disk or the memory may be full.")
        return int(chunks)

    async def compare(self, config: Config, saved: Path, chunks: int, on_chunk: Listener) -> Divergence:
        """Compare with the saved predictions. Build 9222 can exit before its last lines are out, and is then rerun."""
        words = "--kl-divergence", "--kl-divergence-base", str(saved)
        for _ in range(_ATTEMPTS):
            rows, last_lines = await self._run(config, words, _COMPARED, on_chunk)
            if len(rows) == chunks:
                break
        if not rows:
            raise UserError(f"llama-perplexity compared nothing. It last printed “{''.join(last_lines[-1:])[:200]}”.")
        means = [float(row[6]) for row in rows]  # each of all chunks so far
        exact = next(filter(None, map(_MEAN.search, last_lines)), None)  # with one digit more
        mean, error = map(float, exact.groups() if exact else rows[-1].group(6, 7))
        if not math.isfinite(mean + error):
            raise UserError("One side’s predictions are not numbers, so its file or its settings are broken.")
        # The tool takes all tokens as independent. Passages differ by more than that suggests.
        each = [(n + 1) * now - n * before for n, (before, now) in enumerate(zip([0, *means], means, strict=False))]
        error = max(error, statistics.stdev(each) / math.sqrt(len(each)) if each[1:] else 0)
        tokens = len(rows) * compared_tokens(config.integer("ctx-size", 0))
        return Divergence(max(mean, 0), error, float(rows[-1][10]) / 100, tokens)

    async def _run(
        self, config: Config, words: Sequence[str], row: re.Pattern[str], on_chunk: Listener
    ) -> tuple[list[re.Match[str]], list[str]]:
        """Return the row that it prints for each chunk, and its last lines."""
        reader, rows, chunks, last_lines = LogReader(), list[re.Match[str]](), 0, deque[str](maxlen=200)

        def listen(lines: list[str]) -> None:
            nonlocal chunks
            reader.feed(lines)
            last_lines.extend(filter(str.strip, lines))
            for line in lines:
                if found := _CHUNKS.search(line):
                    chunks = int(found[1])
                elif chunks and (found := row.fullmatch(line.rstrip())):
                    rows.append(found)
                    on_chunk(len(rows) / chunks)

        child = await Child.start([*self.command, *self._arguments(config), *words], config.env, listen)
        try:
            status = await child.wait()
        finally:
            await stop_client(child, config, grace=0)
        if status and not (rows and len(rows) == chunks):
            cause = failure_of(reader.facts, status, list(last_lines)[-20:]).message
            raise UserError(cause.replace("llama-server", "llama-perplexity").replace(" before it was ready", ""))
        return rows, list(last_lines)

    def _arguments(self, config: Config) -> list[str]:
        """Return the server's flags that the tool takes too."""
        config = dry_run_config(config).with_flags({"fit": "off"})
        taken = [name for name in config.flags if not self.flags.isdisjoint(spellings_of(name))]
        return to_args(config.only(taken), self.flags)


def too_short(context: int) -> UserError:
    return UserError(
        f"The text is too short: it needs {2 * context:,} tokens. Use a longer one, or a smaller --context."
    )
