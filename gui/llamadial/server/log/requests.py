"""Log lines about a server at work: readiness, sleep, slots and speeds."""

from dataclasses import replace

from llamadial.fit.memory.shape import MAX_SLOTS
from llamadial.server.facts import Request, Slot
from llamadial.server.log.rules import INT, NUMBER, LineRules, Reading
from llamadial.server.log.trouble import outlived

RULES = LineRules()
_SLOT = rf"id +{INT} \| task +-?\d+ \| "
_KEYED_SLOT = rf"\bid_slot={INT}"  # as ik_llama.cpp and builds of 2024 name it


def _slot(reading: Reading, number: str) -> Slot:
    reading.slot = min(int(number), MAX_SLOTS - 1)
    return reading.facts.slots.setdefault(reading.slot, Slot())


@RULES.on("listening on ", r"listening on (\S+)")
def _listens(reading: Reading, address: str) -> None:
    reading.facts.address = address
    _ready(reading)


@RULES.on("HTTP server listening", r'^(?=.* hostname="([^"]*)")(?=.* port="(\d+)")')
def _listens_keyed(reading: Reading, host: str, port: str) -> None:
    _listens(reading, f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}")


@RULES.on("all slots are idle")
def _ready(reading: Reading) -> None:
    facts = reading.facts
    if facts.loading or not facts.ready:
        facts.load.shortage = facts.load.shortage and replace(facts.load.shortage, survived=True)
        outlived(reading)
    facts.ready, facts.loading = True, False


@RULES.on("router mode")
@RULES.on("router server")
def _router(reading: Reading) -> None:
    reading.facts.router = True


@RULES.on(" sleeping state", r"server is (entering|exiting) sleeping")
def _sleep(reading: Reading, way: str) -> None:
    reading.facts.sleeping = way == "entering"
    reading.facts.slots.clear()


@RULES.on("cleaning up before exit")
def _ends(reading: Reading) -> None:
    reading.facts.ended = True


@RULES.on("cache state: ", rf"prompts, {NUMBER} MiB")
def _prompt_cache(reading: Reading, mib: str) -> None:
    reading.facts.prompt_cache_mib = float(mib)


@RULES.on("| processing task", _SLOT)
@RULES.on("slot is processing task", _KEYED_SLOT)
def _task_starts(reading: Reading, number: str) -> None:
    slot = _slot(reading, number)
    _ready(reading)
    reading.explained = False
    reading.timed.pop(reading.slot, None)
    slots, reading.facts.last_slot = reading.facts.slots, reading.slot
    others = [other for other in slots.values() if other.busy and other is not slot]
    slots[reading.slot] = Slot(busy=True, tokens=slot.tokens, progress=0, alone=not others)
    for other in others:
        other.alone = False


@RULES.on("| new prompt", rf"{_SLOT}.*(?:task\.n_tokens|n_prompt_tokens) = {INT}")
def _prompt(reading: Reading, number: str, tokens: str) -> None:
    slot = _slot(reading, number)
    slot.prompt = slot.tokens = int(tokens)


@RULES.on("forcing full prompt re-processing", rf"(?:{_SLOT})?forcing")
def _rereads(reading: Reading, number: str | None) -> None:
    """A quiet log tells the prompt's length only with the timings."""
    reading.facts.rereads.append(_slot(reading, number).prompt if number else None)


@RULES.on("progress = ", rf"{_SLOT}prompt processing.*progress = {NUMBER}")
def _progress(reading: Reading, number: str, fraction: str) -> None:
    _slot(reading, number).progress = min(float(fraction), 1)


@RULES.on(" tg = ", rf"{_SLOT}n_\w+ = +{INT}, tg = +{NUMBER} t/s(?:, tg_3s = +{NUMBER})?")
def _generating(reading: Reading, number: str, tokens: str, overall: str, lately: str | None) -> None:
    slot = _slot(reading, number)
    slot.generated(int(tokens))
    slot.decode_tps = float(lately or overall)


@RULES.on("print_timing: id", _SLOT)
def _timings_follow(reading: Reading, number: str) -> None:
    _slot(reading, number)


@RULES.on("eval time = ", rf"(prompt )?eval time = +[\d.]+ ms / +{INT} (?:tokens|runs).*, +(?:{NUMBER}|\S+) tokens per")
def _timing(reading: Reading, prompt: str | None, count: str, rate: str | None) -> None:
    facts, tokens = reading.facts, int(count)
    speed = float(rate) if rate and tokens > 1 else None
    if prompt:
        slot = facts.slots.get(reading.slot, Slot())
        depth = None if slot.busy else slot.tokens  # old builds release the slot first
        request = reading.timed[reading.slot] = Request(depth, tokens, speed, alone=slot.alone)
        facts.requests.append(request)
        facts.request_count += 1
        if facts.rereads and facts.rereads[-1] is None:
            facts.rereads[-1] = tokens
    elif facts.requests:
        facts.requests[-1].decode_tokens, facts.requests[-1].decode_tps = tokens, speed


@RULES.on("draft acceptance", rf"\( *{INT} accepted / *{INT} generated")
def _acceptance(reading: Reading, accepted: str, drafted: str) -> None:
    if requests := reading.facts.requests:
        requests[-1].accepted, requests[-1].drafted = int(accepted), int(drafted)


@RULES.on("| stop processing", rf"{_SLOT}stop processing: n_(?:tokens|past) = {INT}")
@RULES.on("slot released", rf"{_KEYED_SLOT}.* n_past={INT}")
def _task_ends(reading: Reading, number: str, tokens: str) -> None:
    alone = _slot(reading, number).alone
    reading.facts.slots[reading.slot] = Slot(tokens=int(tokens), alone=alone)
    if request := reading.timed.pop(reading.slot, None):
        request.depth = int(tokens)
