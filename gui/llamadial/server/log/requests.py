"""Log lines about a server at work: readiness, sleep, slots and speeds."""

from dataclasses import replace

from llamadial.fit.memory.shape import MAX_SLOTS
from llamadial.server.facts import Request, Slot, Timeline
from llamadial.server.log.rules import INT, NUMBER, LineRules, Reading
from llamadial.server.log.trouble import mark_survived

RULES = LineRules()
_SLOT = rf"id +{INT} \| task +(-?\d{{1,12}}) \| "
_KEYED_SLOT = rf"\bid_slot={INT}(?: id_task={INT})?"  # as ik_llama.cpp and builds of 2024 name it


def _slot(reading: Reading, number: str, task: str | None) -> Slot:
    """Return the slot that a line names, and remember it for the lines that name none."""
    facts = reading.facts
    if facts.loading or not facts.ready:
        _ready(reading)
    reading.slot, reading.task = min(int(number), MAX_SLOTS - 1), int(task) if task and task != "-1" else None
    return facts.slots.get(reading.slot) or facts.slots.setdefault(reading.slot, Slot())


def _timeline(reading: Reading) -> Timeline:
    return reading.tracker.of(reading.slot, reading.task)


@RULES.on("listening on ", r"listening on (\S+)")
def _listens(reading: Reading, address: str) -> None:
    reading.facts.address, reading.tracker.loaded = address, reading.clock()
    _ready(reading)


@RULES.on("HTTP server listening", r'^(?=.* hostname="([^"]*)")(?=.* port="(\d+)")')
def _listens_keyed(reading: Reading, host: str, port: str) -> None:
    _listens(reading, f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}")


@RULES.on("all slots are idle")
@RULES.on("request: POST ", r" 200$")
@RULES.on("Chat format: ")
@RULES.on("send_error: task id")
@RULES.on("Final estimate: ")  # llama.cpp's other programs end with this or the next two
@RULES.on("llama_perf_")
@RULES.on("llama_print_timings")
def _ready(reading: Reading) -> None:
    """Note that the load is over. An excerpt that shows no load keeps its errors, which are then about requests."""
    facts = reading.facts
    if facts.loading or not facts.ready:
        facts.load.shortage = facts.load.shortage and replace(facts.load.shortage, survived=True)
        if facts.load.model or facts.address:
            mark_survived(reading)
    facts.ready, facts.loading = True, False


@RULES.on("got exception: {")
@RULES.on("cancel task")
def _has_requests(reading: Reading) -> None:
    """Note that an excerpt is of a working server. One that is waking from sleep can print these lines too."""
    if not reading.facts.loading:
        reading.facts.ready = True


@RULES.on("router mode")
@RULES.on("router server")
def _router(reading: Reading) -> None:
    reading.facts.router = True


@RULES.on(" sleeping state", r"server is (entering|exiting) sleeping")
def _sleep(reading: Reading, way: str) -> None:
    reading.facts.sleeping = way == "entering"
    reading.facts.slots.clear()
    reading.tracker.woken = reading.clock() if way == "exiting" else None


@RULES.on("n_slots")
def _slots_made(reading: Reading) -> None:
    reading.tracker.loaded = reading.clock()


@RULES.on("cleaning up before exit")
def _ends(reading: Reading) -> None:
    reading.facts.ended = True


@RULES.on("cache state: ", rf"prompts, {NUMBER} MiB")
def _prompt_cache(reading: Reading, mib: str) -> None:
    reading.facts.prompt_cache_mib = float(mib)


@RULES.on("removing oldest entry", rf"oldest entry(?: \(size = {NUMBER} MiB)?")
@RULES.on("exceeds cache size limit", rf"state size {NUMBER} MiB")
def _prompt_evicted(reading: Reading, mib: str | None) -> None:
    reading.tracker.evictions += 1
    reading.facts.evicted_mib = max(reading.facts.evicted_mib, float(mib or 0))


@RULES.on("selected slot by ", rf"by (?:LRU|.*sim(?:_best|ilarity) = {NUMBER})")
def _slot_chosen(reading: Reading, likeness: str | None) -> None:
    reading.tracker.select(reading.clock(), min(float(likeness or 0), 1))


@RULES.on("found better prompt", rf"sim = {NUMBER}")
def _prompt_restored(reading: Reading, likeness: str) -> None:
    reading.tracker.likeness = min(float(likeness), 1)


@RULES.on("| processing task", _SLOT)
@RULES.on("slot is processing task", _KEYED_SLOT)
def _task_starts(reading: Reading, number: str, task: str | None) -> None:
    slot = _slot(reading, number, task)
    reading.explained = False
    reading.timed.pop(reading.slot, None)
    reading.tracker.launch(reading.slot, reading.task, reading.clock())
    slots, reading.facts.last_slot = reading.facts.slots, reading.slot
    others = [other for other in slots.values() if other.busy and other is not slot]
    slots[reading.slot] = Slot(busy=True, tokens=slot.tokens, progress=0, alone=not others)
    for other in others:
        other.alone = False


@RULES.on("| new prompt", rf"{_SLOT}.*(?:task\.n_tokens|n_prompt_tokens) = {INT}")
def _prompt(reading: Reading, number: str, task: str, tokens: str) -> None:
    slot = _slot(reading, number, task)
    slot.prompt = slot.tokens = _timeline(reading).prompt_tokens = int(tokens)


@RULES.on("slot.prompt.tokens.size() = ", rf"{_SLOT}n_past = {INT}")
def _common_prefix(reading: Reading, number: str, task: str, tokens: str) -> None:
    if prompt := _slot(reading, number, task).prompt:
        _timeline(reading).likeness = min(int(tokens) / prompt, 1)


@RULES.on("forcing full prompt re-processing", rf"(?:{_SLOT})?forcing")
def _no_checkpoint(reading: Reading, number: str | None, task: str | None) -> None:
    if number:
        _slot(reading, number, task)
    _timeline(reading).no_checkpoint = True


@RULES.on("progress = ", rf"{_SLOT}prompt processing.*n_tokens = +{INT}, progress = {NUMBER}(?:, t = +{NUMBER} s)?")
def _progress(reading: Reading, number: str, task: str, tokens: str, fraction: str, seconds: str | None) -> None:
    slot = _slot(reading, number, task)
    timeline = _timeline(reading)
    slot.progress = timeline.progress = min(float(fraction), 1)
    if seconds:  # without it, the count is that of one batch
        timeline.read_tokens, timeline.reading_s = int(tokens), float(seconds)


@RULES.on(" tg = ", rf"{_SLOT}n_\w+ = +{INT}, tg = +{NUMBER} t/s(?:, tg_3s = +{NUMBER})?")
def _generating(reading: Reading, number: str, task: str, tokens: str, overall: str, lately: str | None) -> None:
    slot = _slot(reading, number, task)
    slot.generated(int(tokens))
    slot.decode_tps = float(lately or overall)
    timeline = _timeline(reading)
    timeline.progress, timeline.written_tokens = 1, int(tokens)
    timeline.writing_s = int(tokens) / float(overall) if float(overall) else None
    if timeline.started is not None and timeline.writing_s and (now := reading.clock()):
        timeline.reading_s = max(now - timeline.started - timeline.writing_s, 0)


@RULES.on("activated, budget=")
@RULES.on("re-activated on new start tag")
def _thinking_starts(reading: Reading) -> None:
    reading.tracker.think(True, None)


@RULES.on("deactivated (natural end)")
@RULES.on("forced sequence complete")
def _thinking_ends(reading: Reading) -> None:
    reading.tracker.think(False, reading.clock())


@RULES.on("print_timing: id", rf"{_SLOT[:-1]}(?:$| prompt eval)")
def _timings_follow(reading: Reading, number: str, task: str) -> None:
    _slot(reading, number, task)
    reading.timed_at = reading.clock()


@RULES.on(
    "eval time = ", rf"(prompt )?eval time = +{NUMBER} ms / +{INT} (?:tokens|runs).*, +(?:{NUMBER}|\S+) tokens per"
)
def _timing(reading: Reading, prompt: str | None, milliseconds: str, count: str, rate: str | None) -> None:
    facts, tokens, seconds = reading.facts, int(count), float(milliseconds) / 1000
    speed = float(rate) if rate and tokens > 1 else None
    if prompt:
        _ready(reading)
        slot = facts.slots.get(reading.slot) or Slot()
        depth = None if slot.busy else slot.tokens  # old builds release the slot first
        request = reading.timed[reading.slot] = Request(depth, tokens, speed, alone=slot.alone)
        facts.requests.append(request)
        facts.request_count += 1
        reading.tracker.read(reading.slot, reading.task, tokens, seconds, slot.alone)
    elif facts.requests:
        facts.requests[-1].decode_tokens, facts.requests[-1].decode_tps = tokens, speed
        reading.tracker.wrote(reading.slot, tokens, seconds, reading.timed_at)


@RULES.on("draft acceptance", rf"\( *{INT} accepted / *{INT} generated")
def _acceptance(reading: Reading, accepted: str, drafted: str) -> None:
    if requests := reading.facts.requests:
        requests[-1].accepted, requests[-1].drafted = int(accepted), int(drafted)


@RULES.on("slot context shift", rf"(?:{_SLOT})?slot context shift(?:.*{_KEYED_SLOT})?")
@RULES.on("input truncated", rf"(?:{_SLOT})?input truncated(?:.*{_KEYED_SLOT})?")
def _context_shifts(reading: Reading, *names: str | None) -> None:
    number, task = names[:2] if names[0] else names[2:]
    if number:
        _slot(reading, number, task)
    _timeline(reading).shifted = True


@RULES.on("send_error: task id", rf"task id = {INT}")
def _task_fails(reading: Reading, task: str) -> None:
    if timeline := reading.tracker.running(int(task)):
        timeline.outcome = "failed"


@RULES.on("cancel task", rf"id_task ?= ?{INT}")
def _task_cancelled(reading: Reading, task: str) -> None:
    """Note that a client left. The server also cancels a task that has just failed, but that is not running."""
    if timeline := reading.tracker.running(int(task)):
        timeline.outcome = "cancelled"
        if (now := reading.clock()) is not None and timeline.started is not None:
            timeline.cancelled_after_s = max(now - timeline.started, 0)


@RULES.on("| stop processing", rf"{_SLOT}stop processing: n_(?:tokens|past) = {INT}(?:, truncated = (1))?")
@RULES.on("slot released", rf"{_KEYED_SLOT}.* n_past={INT}(?:.* truncated=(true))?")
def _task_ends(reading: Reading, number: str, task: str | None, tokens: str, truncated: str | None) -> None:
    facts, alone = reading.facts, _slot(reading, number, task).alone
    facts.slots[reading.slot] = Slot(tokens=int(tokens), alone=alone)
    if request := reading.timed.pop(reading.slot, None):
        request.depth = int(tokens)
    timeline = _timeline(reading)
    reading.tracker.release(
        timeline, int(tokens), reading.clock(), facts.shape.n_batch, request.accepted if request else 0
    )
    timeline.alone = alone
    if truncated and not timeline.shifted and timeline.outcome == "finished":
        timeline.outcome = "cut"
