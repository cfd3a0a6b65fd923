"""Learns over HTTP what the log does not tell, without waking a server, keeping it awake or loading a model."""

import contextlib
import time
from dataclasses import replace
from typing import TypeVar

import msgspec

from llamadial.fit.memory.shape import MAX_SLOTS
from llamadial.server.api.client import Client, NoAnswer, Rejected
from llamadial.server.facts import Facts, Request, Slot

T = TypeVar("T")
_LONGEST_BATCH_SECONDS = 900


class _Defaults(msgspec.Struct):
    n_ctx: int | None = None


class _Props(msgspec.Struct):
    default_generation_settings: _Defaults
    total_slots: int | None = None
    model_path: str | None = None
    build_info: str | None = None
    is_sleeping: bool = False
    role: str = ""
    system_prompt: str | None = None  # only the older server, which ik_llama.cpp continues, has this


class _Next(msgspec.Struct):
    n_decoded: int = 0


class _Slot(msgspec.Struct):
    id: int
    is_processing: bool = False
    state: int | None = None  # the older server's: 1 once a slot has read its prompt, until it has replied
    n_prompt_tokens: int | None = None  # all that the slot holds, the reply too
    next_token: list[_Next] | _Next | None = None


class _Status(msgspec.Struct):
    value: str


class _Model(msgspec.Struct):
    id: str
    status: _Status


class _Models(msgspec.Struct):
    data: list[_Model]


class Poller:
    """Keeps `Facts` current from `/props`, `/models` and `/slots`.

    Each request for `/slots` wakes the server and restarts its wait for sleep.
    So with a log, it is made only while the log shows a slot at work. Without one, the pauses between them grow with
    the time that the server has been idle, until one is long enough for it to fall asleep.
    """

    def __init__(self, client: Client, facts: Facts, logged: bool) -> None:
        self._client, self._facts, self._logged = client, facts, logged
        self._counts: dict[tuple[int, int], tuple[float, int]] = {}  # by facts and slot: when, and tokens decoded
        self._active = time.monotonic()
        self._asked = 0.0
        # The older server answers /health and /slots only between batches, and a request that is given up holds one
        # of its few threads until then. So it is never asked for its health, and its slots are waited for.
        self._waits_for_batch = False

    def look_closely(self) -> None:
        """Return to the shortest pause between polls of `/slots`."""
        self._active = time.monotonic()

    async def check_alive(self) -> None:
        """Raise `NoAnswer` if the server is frozen or gone, but not if it is merely busy."""
        await (self._client.get("/health") if self._logged and not self._waits_for_batch else self.describe())

    async def describe(self) -> None:
        """Read `/props`. Raises `Rejected` while the server loads, or if it is not llama-server or wants a key."""
        props = await self._get(_Props, "/props")
        self._waits_for_batch = props.system_prompt is not None
        self._facts.router = props.role == "router"
        if not self._facts.router:
            _take_props(self._facts, props)
        elif not self._logged:
            await self._describe_children()

    async def poll_slots(self) -> None:
        now = time.monotonic()
        due = not self._logged and now - self._asked >= (now - self._active) / 2
        patience = _LONGEST_BATCH_SECONDS if self._waits_for_batch else None
        targets = [(child, _router_params(name)) for name, child in self._facts.children.items()]
        for facts, params in targets if self._facts.router else [(self._facts, {})]:
            if not (facts.sleeping or facts.ended) and (due or any(slot.busy for slot in facts.slots.values())):
                self._asked = now
                with contextlib.suppress(Rejected, NoAnswer):  # --no-slots, or in the midst of a long batch
                    for state in (await self._get(list[_Slot], "/slots", patience, **params))[:MAX_SLOTS]:
                        self._take_slot(facts, state)

    async def _describe_children(self) -> None:
        states = {model.id: model.status.value for model in (await self._get(_Models, "/models")).data}
        children = self._facts.children
        for name in list(children):
            if states.get(name) not in ("loaded", "sleeping"):
                del children[name]
        for name, state in states.items():
            if state == "loaded" and name not in children:
                with contextlib.suppress(Rejected):
                    props = await self._get(_Props, "/props", **_router_params(name))
                    _take_props(children.setdefault(name, Facts(ready=True)), props)
            if name in children:
                children[name].sleeping = state == "sleeping"

    def _take_slot(self, facts: Facts, state: _Slot) -> None:
        slot, key, now = facts.slots.setdefault(state.id, Slot()), (id(facts), state.id), time.monotonic()
        then, before = self._counts.pop(key, (now, 0))
        if state.state == 0 and self._logged:  # it may be reading a prompt, which only the log tells
            return
        if not (state.is_processing or state.state):
            if slot.decode_tps and not self._logged:
                facts.requests.append(
                    Request(slot.tokens, 0, None, slot.decoded or 0, slot.decode_tps, alone=slot.alone)
                )
                facts.request_count += 1
            if not self._logged or slot.busy:
                facts.slots[state.id] = Slot(tokens=state.n_prompt_tokens or slot.tokens)
            return
        if self._logged and not slot.busy:  # the reply is older than the log
            return
        following = state.next_token[0] if isinstance(state.next_token, list) and state.next_token else state.next_token
        decoded = following.n_decoded if isinstance(following, _Next) else 0
        slot.busy, self._active, self._counts[key] = True, now, (now, decoded)
        facts.last_slot = state.id
        slot.alone &= sum(other.busy for other in facts.slots.values()) == 1
        if decoded > before > 0 and now > then:  # while a prompt is read, the count is still the last task's
            slot.generated(decoded)
            slot.decode_tps = (decoded - before) / (now - then)
        slot.tokens = state.n_prompt_tokens or slot.tokens

    async def _get(self, kind: type[T], path: str, timeout: float | None = None, /, **params: str) -> T:
        try:
            return msgspec.convert(await self._client.get(path, timeout, **params), kind)
        except msgspec.ValidationError:
            raise Rejected(f"What answers at {self._client.url} is not llama-server.", 200) from None


def _router_params(model: str) -> dict[str, str]:
    return {"model": model, "autoload": "false"}


def _take_props(facts: Facts, props: _Props) -> None:
    load = facts.load
    load.model = load.model or props.model_path
    load.shape = replace(
        load.shape,
        n_ctx_slot=props.default_generation_settings.n_ctx or load.shape.n_ctx_slot,
        n_parallel=props.total_slots or load.shape.n_parallel,
    )
    facts.sleeping = props.is_sleeping
    number = (props.build_info or "").partition("-")[0]
    facts.version = facts.version or (number if len(number) > 4 else None)  # shallow clones count from 1
