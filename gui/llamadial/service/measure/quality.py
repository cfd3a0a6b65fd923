"""“Did it get dumber?”: measures how far one quant or preset of a model diverges from a reference."""

import asyncio
import contextlib
import math
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import msgspec

from llamadial import paths
from llamadial.app.host.benchmarks import save_uninterrupted
from llamadial.app.host.kept import StartRequest
from llamadial.app.host.models.quants import with_local_files
from llamadial.app.host.qualities import QualityResult, Side, keep_quality
from llamadial.app.launch import Launch, prepare
from llamadial.app.presets import library
from llamadial.base.files import read_text
from llamadial.base.scratch import free_scratch_bytes, scratch_file
from llamadial.base.units import MIB, size_text
from llamadial.config import groups
from llamadial.config.config import Value
from llamadial.errors import UserError
from llamadial.fit.quality import quality_of, word_for
from llamadial.fit.speed.turn import Turn, Use
from llamadial.link.messages import operation
from llamadial.models.vocabulary import same_vocabulary
from llamadial.server.perplexity import Perplexity, compared_tokens, saved_bytes, too_short
from llamadial.service.measure.progress import Progress, Report, duration_text, total
from llamadial.service.measure.site import Running, Site, run_measurement, seconds_for, with_placement_that_fits
from llamadial.zoo.store import user_presets

USUAL_CONTEXT, MOST_TOKENS = 512, 16384  # 512 is llama-perplexity's default, so figures compare with published ones
OUR_TEXTS: dict[Use, str] = {"chat": "conversations", "agent": "code and tool calls", "documents": "documents"}
_FEWEST_BYTES_A_TOKEN, _USUAL_BYTES_A_TOKEN = 2.5, 4
_SECONDS_A_LOGIT = 2e-8  # the softmax's time, since it runs on the CPU
_BLIND = "Compare their answers instead, with “llamadial blind” or under Measure → Answers."


class Text(msgspec.Struct, frozen=True):
    title: str
    content: str

    @classmethod
    def read(cls, path: Path) -> "Text":
        """Read the user's own file, on the client's PC. Blocks."""
        content = read_text(path, 16 * MIB, strict=True)
        if "\0" in content:
            raise UserError(f"{path.name} is not plain text.")
        return cls(path.name, content)

    @classmethod
    def ours(cls, use: Use) -> "Text":
        return cls(f"Llamadial’s {OUR_TEXTS[use]}", read_text(paths.RESOURCES / "texts" / f"{use}.txt"))


class QualityRequest(msgspec.Struct, frozen=True):
    reference: StartRequest
    other: StartRequest
    text: Text
    context: int = USUAL_CONTEXT  # the tokens in each chunk of the text
    most_tokens: int = MOST_TOKENS  # the most tokens of it to read


@operation
async def quality(request: QualityRequest, running: Running, start: bool) -> AsyncIterator[Progress[QualityResult]]:
    async with contextlib.aclosing(run_measurement(partial(_prepare, request), running, start)) as steps:
        async for step in steps:
            yield step


@dataclass(frozen=True)
class _Pass:
    """One side's reading of the text."""

    side: Side
    served: Launch  # as a server would run it
    launch: Launch  # cut down to one chunk, and placed so that it fits
    tool: Perplexity


@dataclass(frozen=True)
class _Comparison:
    request: QualityRequest
    reference: _Pass
    other: _Pass
    title = "the measurement of quality"

    @property
    def fits(self) -> bool:
        return all(one.launch.estimate.verdict == "fits" for one in (self.reference, self.other))

    @property
    def disk_bytes(self) -> int:
        return saved_bytes(self.other.launch.scenario.model.n_vocab, self.request.context, self._most_chunks)

    @property
    def forecast(self) -> str:
        context, chunks = self.request.context, self._chunks(_USUAL_BYTES_A_TOKEN)
        reading = (seconds_for(one.launch, Turn(context, 0, 0), chunks) for one in (self.reference, self.other))
        logits = 2 * chunks * compared_tokens(context) * self.other.launch.scenario.model.n_vocab
        return (
            f"Each side reads about {chunks * context:,} tokens of {self.request.text.title}. "
            f"{duration_text(total(*reading, logits * _SECONDS_A_LOGIT))} "
            f"It needs up to {size_text(self.disk_bytes / MIB)} of disk, which is freed afterwards."
        )

    async def run(self, report: Report) -> QualityResult:
        request, reference, other = self.request, self.reference, self.other
        with scratch_file() as (file, text), scratch_file() as (_, saved):
            file.write(request.text.content.encode(errors="replace"))
            file.flush()
            stage = f"Reading with the reference, {reference.side.title}"
            report(stage, 0)
            chunks = await reference.tool.save(
                reference.launch.config, text, self._most_chunks, saved, lambda done: report(stage, done / 2)
            )
            stage = f"Reading with {other.side.title}"
            report(stage, 0.5)
            found = await other.tool.compare(
                other.launch.config, saved, chunks, lambda done: report(stage, (1 + done) / 2)
            )
        result = QualityResult(
            time=time.time(),
            reference=reference.side,
            other=other.side,
            text=request.text.title,
            context=request.context,
            tokens=found.tokens,
            low=max(found.mean - 2 * found.error, 0),
            mid=found.mean,
            high=found.mean + 2 * found.error,
            same_top=found.same_top,
            word=word_for(other.launch.scenario.model, found.mean),
            preset=await asyncio.to_thread(_own_preset, request.other.name, other.served),
        )
        await save_uninterrupted(keep_quality, result)
        if result.preset:
            await save_uninterrupted(library.add_measurement, result.preset, result.measurement())
        return result

    @property
    def _most_chunks(self) -> int:
        """Return the limit on chunks.

        Only llama-perplexity can count the tokens, so this keeps it within the stated disk space.
        """
        return self._chunks(_FEWEST_BYTES_A_TOKEN)

    def _chunks(self, bytes_a_token: float) -> int:
        tokens = len(self.request.text.content.encode(errors="replace")) / bytes_a_token
        return max(math.floor(min(tokens, self.request.most_tokens) / self.request.context), 2)


async def _prepare(request: QualityRequest, site: Site) -> _Comparison:
    if not 128 <= request.context <= 131072:
        raise UserError("The context of a chunk is between 128 and 131,072 tokens.")
    if len(request.text.content.encode(errors="replace")) < 2 * request.context:
        raise too_short(request.context)
    launches = [await site.launch(side) for side in (request.reference, request.other)]
    await asyncio.to_thread(_check_alike, *launches)
    passes = []
    for side, launch in zip((request.reference, request.other), launches, strict=True):
        assert launch.build
        model = launch.scenario.model
        described = Side.of(
            side.name, model, launch.given, launch.build, quality_of(model, launch.estimate.cache_types).mid
        )
        cut_down = await asyncio.to_thread(_for_one_chunk, launch, request.context)
        passes.append(_Pass(described, launch, cut_down, await Perplexity.of(launch.build)))
    comparison = _Comparison(request, *passes)
    if comparison.disk_bytes > (free := await asyncio.to_thread(free_scratch_bytes)):
        raise UserError(
            f"This needs up to {size_text(comparison.disk_bytes / MIB)} of disk in {paths.cache()}, and "
            f"{size_text(free / MIB)} is free. Make room, or read less of the text (--tokens)."
        )
    return comparison


def _check_alike(reference: Launch, other: Launch) -> None:
    """Raise `UserError` unless both are files of one model. Blocks."""
    models = reference.scenario.model, other.scenario.model
    names, files = (
        " and ".join(model.name for model in models),
        (Path(one.config.get("model")) for one in (reference, other)),
    )
    sizes = {model.n_vocab for model in models}
    if len(sizes) > 1 or not same_vocabulary(*files):
        counts = f" ({models[0].n_vocab:,} and {models[1].n_vocab:,} tokens)" if len(sizes) > 1 else ""
        raise UserError(
            f"{names} have different vocabularies{counts}, so their predictions cannot be compared. {_BLIND}"
        )
    if len({(model.architecture, model.n_embd, model.n_blocks - model.n_mtp) for model in models}) > 1:
        raise UserError(f"{names} are different models, and a divergence would not say which is better. {_BLIND}")


def _for_one_chunk(launch: Launch, context: int) -> Launch:
    """Return the launch with one slot of this context, and without what cannot change a prediction. Blocks."""
    unneeded = groups.PROJECTOR | groups.DRAFT | {name for name in launch.given.flags if name.startswith("spec-")}
    ubatch = min(launch.estimate.shape.n_ubatch or context, context)
    batch = min(context, max(ubatch, USUAL_CONTEXT))  # the tool holds a batch's logits in RAM
    shape: dict[str, Value] = {
        "ctx-size": context,
        "batch-size": batch,
        "ubatch-size": ubatch,
        "parallel": 1,
        "fit": "off",
    }
    logits_mib = 4 * ubatch * launch.scenario.model.n_vocab / MIB  # a server computes the logits of only a few tokens
    scenario = replace(launch.scenario, projector=None, draft=None, margin_mib=launch.scenario.margin_mib + logits_mib)
    return with_placement_that_fits(prepare(scenario, launch.given.without(unneeded).with_flags(shape), launch.build))


def _own_preset(name: str, launch: Launch) -> str | None:
    """Return the name of the user's preset if it is what was measured. Blocks."""
    if (entry := user_presets.find(name)) is None:
        return None
    with contextlib.suppress(UserError):
        stored = with_local_files(library.config_of(entry.preset).effective())
        sides = {Side.of("", launch.scenario.model, config, launch.build).text for config in (stored, launch.asked)}
        if stored.get("model") == launch.config.get("model") and len(sides) == 1:
            return entry.preset.name
    return None
