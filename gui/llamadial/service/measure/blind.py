"""The user's own prompts through two presets, with the answers unnamed until the user has chosen."""

import contextlib
import random
import re
import time
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, field
from functools import partial

import msgspec

from llamadial.app.host.kept import StartRequest
from llamadial.app.launch import Launch
from llamadial.errors import UserError
from llamadial.fit.speed.turn import Turn, seconds_text
from llamadial.link.messages import operation
from llamadial.server.api.benchmark import figure
from llamadial.server.api.chat import Chat, Reply, chat_message
from llamadial.server.api.client import Rejected
from llamadial.service.measure.progress import Progress, Report, duration_text, total
from llamadial.service.measure.site import Running, Site, run_measurement, seconds_for
from llamadial.service.servers.session import Session

MOST_PROMPTS, USUAL_TOKENS = 50, 4096
_LIKELY_TOKENS = 600  # the assumed length of an answer, for the forecast and the progress


class BlindRequest(msgspec.Struct, frozen=True):
    first: StartRequest
    second: StartRequest
    prompts: tuple[str, ...]
    most_tokens: int = USUAL_TOKENS  # the limit of an answer, including its reasoning


class Answer(msgspec.Struct, frozen=True):
    side: int  # 0 for the first preset, 1 for the second
    text: str
    reasoning: str
    cut_short: bool
    seconds: float
    first_token_seconds: float | None
    tokens: int
    decode_tps: float | None

    @property
    def shown(self) -> str:
        """Return the text to show: the answer, or the reasoning of a model that never reached one."""
        text = self.text.strip() or self.reasoning.strip()
        return f"{text}\n\n[Cut off at the limit of tokens.]" if self.cut_short else text or "[No answer.]"

    @property
    def timing(self) -> str:
        first = f", the first after {seconds_text(self.first_token_seconds)}" if self.first_token_seconds else ""
        speed = f", at {figure(self.decode_tps)} a second" if self.decode_tps else ""
        return f"{seconds_text(self.seconds)} for {self.tokens:,} tokens{first}{speed}"


class Pair(msgspec.Struct, frozen=True):
    prompt: str
    answers: tuple[Answer, Answer]  # in a random order


class Answers(msgspec.Struct, frozen=True):
    titles: tuple[str, str]  # by side
    builds: tuple[str, str]
    pairs: tuple[Pair, ...]


@dataclass
class Ballot:
    """The user's choices.

    The presets are named only after the last one, since a style once named would be recognised.
    """

    answers: Answers
    choices: dict[int, int | None] = field(default_factory=dict)  # by pair: its better answer, or None for a tie

    @property
    def complete(self) -> bool:
        return len(self.choices) == len(self.answers.pairs)

    def heading(self, pair: int, place: int) -> str:
        name = self.answers.titles[self.answers.pairs[pair].answers[place].side]
        return f"Answer {'AB'[place]}" + (f": {name}" if self.complete else "")

    def summary(self) -> str:
        pairs, parts = self.answers.pairs, []
        won = [pairs[pair].answers[place].side for pair, place in self.choices.items() if place is not None]
        for side, title in enumerate(self.answers.titles):
            seconds = sum(answer.seconds for pair in pairs for answer in pair.answers if answer.side == side)
            parts.append(f"“{title}” won {won.count(side)} of {len(pairs)}, and took {seconds_text(seconds)} in all.")
        return " ".join(parts)


def split_prompts(text: str) -> tuple[str, ...]:
    """Return the prompts in a text that separates them with lines of `---`."""
    return tuple(filter(None, map(str.strip, re.split(r"(?m)^[ \t]*-{3,}[ \t]*$", text))))


@operation
async def blind(request: BlindRequest, running: Running, start: bool) -> AsyncIterator[Progress[Answers]]:
    async with contextlib.aclosing(run_measurement(partial(_prepare, request), running, start)) as steps:
        async for step in steps:
            yield step


@dataclass(frozen=True)
class _Trial:
    """The comparison. The presets answer one after the other, so they need not fit together and neither slows the
    other.
    """

    request: BlindRequest
    site: Site
    launches: tuple[Launch, Launch]
    title = "the comparison of answers"

    @property
    def fits(self) -> bool:
        return all(self._running(launch) or launch.estimate.verdict == "fits" for launch in self.launches)

    @property
    def forecast(self) -> str:
        prompts = self.request.prompts
        turn = Turn(sum(map(len, prompts)) // 4 // len(prompts), min(_LIKELY_TOKENS, self.request.most_tokens), 0)
        seconds = total(*(seconds_for(launch, turn, len(prompts)) for launch in self.launches))
        asked = f"{len(prompts)} prompts" if prompts[1:] else "the prompt"
        return f"Each answers {asked} in its turn. {duration_text(seconds)} Long answers take longer."

    async def run(self, report: Report) -> Answers:
        titles, prompts = (self.request.first.name, self.request.second.name), self.request.prompts
        if titles[0] == titles[1]:
            titles = f"{titles[0]} (first)", f"{titles[1]} (second)"
        answers: list[Answer] = []
        for side, (title, launch) in enumerate(zip(titles, self.launches, strict=True)):
            report(f"Loading {title}", side / 2)
            running = self._running(launch)
            async with contextlib.nullcontext(running) if running else self.site.serving(launch, title) as session:
                if (client := await session.connect()) is None:
                    raise UserError(f"“{title}” has stopped.")
                chat = Chat(client)
                await self._warm_up(chat)
                for number, prompt in enumerate(prompts, 1):
                    stage = f"{title} answers prompt {number} of {len(prompts)}"
                    answers.append(
                        await self._ask(chat, side, prompt, partial(self._follow, report, stage, len(answers)))
                    )
        pairs = []
        for prompt, one, other in zip(prompts, answers, answers[len(prompts) :], strict=False):
            pairs.append(Pair(prompt, random.choice([(one, other), (other, one)])))
        first, second = (launch.build.version if launch.build else "" for launch in self.launches)
        return Answers(titles, (first, second), tuple(pairs))

    async def _warm_up(self, chat: Chat) -> None:
        with contextlib.suppress(Rejected):
            await chat.ask([chat_message("Hello")], max_tokens=2)

    async def _ask(self, chat: Chat, side: int, prompt: str, listener: Callable[[Reply], object]) -> Answer:
        listener(reply := Reply())
        try:
            reply = await chat.ask(
                [chat_message(prompt)], listener, max_tokens=self.request.most_tokens, cache_prompt=False
            )
        except Rejected as error:  # such as for a prompt that is too long for one side; the other answers still count
            reply.text = f"[{error}]"
        return Answer(
            side=side,
            text=reply.text,
            reasoning=reply.reasoning,
            cut_short=reply.finish == "length",
            seconds=time.monotonic() - reply.began,
            first_token_seconds=next(iter(reply.arrivals), None),
            tokens=reply.timings.predicted_n,
            decode_tps=reply.timings.predicted_per_second,
        )

    def _follow(self, report: Report, stage: str, answered: int, reply: Reply) -> None:
        written = len(reply.arrivals) / (len(reply.arrivals) + _LIKELY_TOKENS)  # its length is unknown until it ends
        report(stage, (answered + written) / (2 * len(self.request.prompts)))

    def _running(self, launch: Launch) -> Session | None:
        """Return a ready server that already runs this launch, so that it can answer instead of a second copy."""
        for session in self.site.staying:
            ours, its = launch.build, session.launch and session.launch.build
            same_build = ours and its and (ours.name, ours.version) == (its.name, its.version)
            if same_build and session.state == "ready" and session.runs(launch.asked):
                return session
        return None


async def _prepare(request: BlindRequest, site: Site) -> _Trial:
    if not 1 <= len(request.prompts) <= MOST_PROMPTS:
        raise UserError(f"Give between 1 and {MOST_PROMPTS} prompts.")
    if not 1 <= request.most_tokens <= 65536:
        raise UserError("An answer’s limit is between 1 and 65,536 tokens.")
    return _Trial(request, site, (await site.launch(request.first), await site.launch(request.second)))
