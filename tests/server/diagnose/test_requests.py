"""What a working server's log tells of its requests. The logs in data/logs/requests are recordings of real servers."""

import pytest

from llamadial.server.diagnose.breakdown import breakdowns
from llamadial.server.diagnose.from_log import diagnose, unfinished
from llamadial.server.log.timelines import KEPT_TIMELINES
from tests.support.serving import LOGS, facts_of, ids

EVICTION = "srv alloc:  - making room for prompt cache entry, removing oldest entry (size = {} MiB)\n"
LOADED = "srv load_model: loading model 'm.gguf'\n"
ROUTER = "main: starting router server\nmain: router server is listening on http://127.0.0.1:8080\n"


def at(seconds):
    return f"{int(seconds // 60)}.{seconds % 60:06.3f}.000 I "


def turn(prompt, read=None, likeness=None, before="", written=100):
    """A request as a current build logs it by default."""
    chosen = f"LCP similarity, f_sim_best = {likeness} (> 0.100 thold)" if likeness else "LRU, t_last = 1"
    slot = f"slot x: id  0 | task {prompt} | "
    return (
        f"slot x: id  0 | task -1 | selected slot by {chosen}\n{before}{slot}processing task\n"
        f"{slot}prompt eval time = 9000.00 ms / {read or prompt} tokens (1 ms per token, 900.00 tokens per second)\n"
        f"{slot}eval time = 2000.00 ms / {written} tokens (1 ms per token, 50.00 tokens per second)\n"
        f"{slot}stop processing: n_tokens = {prompt + written - 1}, truncated = 0\n"
    )


def cancelled(task, start, after, line="prompt processing, n_tokens = 4096, progress = 0.40, t = 4.00 s"):
    slot = f"slot x: id  0 | task {task} | "
    return (
        f"{at(start)}{slot}processing task\n{at(start + 4)}{slot}{line}\n"
        f"{at(start + after)}srv stop: cancel task, id_task = {task}\n"
        f"{at(start + after)}{slot}stop processing: n_tokens = 4096, truncated = 0\n"
    )


def spawned(name, port, seconds=0):
    return (
        f"{at(seconds)}srv load: spawning server instance with name={name} on port {port}\n"
        f"[{port}] srv load_model: loading model '{name}.gguf'\n"
    )


def evicted(name, seconds=0):
    return (
        f"{at(seconds)}srv x: evicting idle LRU name={name} for a queued request\n"
        f"srv x: instance name={name} exited with status 1\n"
    )


def forced(prompt):
    """A request whose prompt the server says that it reads whole."""
    slot = f"slot x: id  0 | task {prompt} | "
    lines = f"{slot}new prompt, task.n_tokens = {prompt}\n{slot}forcing full prompt re-processing\n"
    return turn(prompt).replace("processing task\n", f"processing task\n{lines}")


WRITING = "n_gen = 120, tg = 30.00 t/s"
CASES = {
    "a healthy chat": (turn(9000) + turn(9400, 300, 0.968) + turn(9900, 400, 0.96), []),
    "a long new message": (turn(3000) + turn(9000, 5900, 0.344), []),
    "unrelated documents": ("".join(turn(size) for size in (5000, 5600, 4000, 9000, 4100, 4500, 3000)), []),
    "a benchmark's repeats": (turn(8192) * 3 + turn(16384) * 3, []),
    "a checkpoint far back": (turn(30000) + turn(30400, 21000, 0.99), [("prompt-reread", "warning")]),
    "a checkpoint nearby": (turn(30000) + turn(30400, 2500, 0.99), []),
    "a changing start": ("".join(turn(9000 + 400 * n) for n in range(4)), [("prompt-reread", "warning")]),
    "a new chat with a hybrid model": (turn(20000) + forced(5000), []),
    "a first long prompt to a hybrid model": (LOADED + turn(20) + forced(9000), []),
    "the same in an excerpt": (turn(20) + forced(9000), [("prompt-reread", "info")]),
    "a chat that its client trims": (
        LOADED + turn(46000) + forced(45800) + forced(46100) + forced(45900), [("prompt-reread", "warning")]
    ),
    "small old chats evicted": (turn(9000) + turn(3000, before=EVICTION.format(300.5)), []),
    "a chat too large to keep": (
        "srv alloc:  - prompt state size 9100.2 MiB exceeds cache size limit 8192.0 MiB, skipping\n",
        [("prompt-cache-full", "info")],
    ),
    "a template that is one word": (turn(3) + turn(3, 1, 1.0), [("template-is-name", "info")]),
    "one short prompt": (turn(3) + turn(40), []),
    "stopped by hand": (cancelled(1, 0, 9) + cancelled(9, 100, 41, WRITING), []),
    "a poll that gave up": (
        turn(900) + "srv next: stopping wait for next result due to should_stop\nstop: cancel task, id_task = 7",
        [],
    ),
    "left during a long prompt": (cancelled(1, 0, 47), [("client-timeout", "info")]),
    "a round timeout": (cancelled(1, 0, 120.4), [("client-timeout", "warning")]),
    "the same time twice": (cancelled(1, 0, 45, WRITING)
                            + cancelled(9, 99, 45.3, WRITING), [("client-timeout", "warning")]),
    "a prompt cut by an old build": (
        "slot update_slots: id  0 | task 3 | input truncated, n_ctx = 2048, n_keep = 0, n_left = 2048\n"
        "slot release: id  0 | task 3 | stop processing: n_past = 1500, truncated = 1\n",
        [("context-shifted", "warning")],
    ),
    "divided slots that have been filled": (
        "srv load_model: initializing, n_slots = 2, n_ctx_slot = 4096, kv_unified = 'false'\n"
        + turn(3997).replace("truncated = 0", "truncated = 1"),
        [("reply-cut", "warning"), ("context-divided", "warning")],
    ),
    "models changed after hours": (ROUTER + spawned("a", 41001) + evicted("a") + spawned("a", 41002, 9000), []),
    "a model that dies": (
        ROUTER + spawned("a", 41001) + "srv x: instance name=a exited with status 3\n"
        'srv x: got exception: {"error":{"code":500,"message":"model name=a failed to load"}}\n',
        [("crash", "error")],
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", CASES)
def test_findings_from_the_course_of_requests(name):
    text, expected = CASES[name]
    assert [(one.id, one.severity) for one in diagnose(facts_of(text))] == expected


@pytest.mark.parametrize(
    "text",
    [
        "prompt eval time = 91.00 ms / 9 tokens (10.1 ms per token, 99.00 tokens per second)",
        "slot print_timing: id  0 | task 7 | n_gen = 120, tg = 30.00 t/s",
        "[41001] 3.02.001.004 I slot release: id  0 | task 7 | stop processing: n_tokens = 90, truncated = 0",
        "srv    load_model: loading model 'm.gguf'\n...\nsrv  log_server_r: done request: POST /v1/messages ::1 200",
        "srv    load_model: loading model 'm.gguf'\nsrv load_model: initializing, n_slots = 1, n_ctx_slot = 512",
        "srv  params_from_: Chat format: peg-native",
        "print_info: file type = Q4_K - Medium",
    ],
)
def test_an_excerpt_from_a_working_server_is_read(text):
    facts = facts_of(text)
    assert facts.is_log
    assert [*diagnose(facts), *unfinished(facts)] == []


def test_an_excerpt_keeps_an_error_that_came_before_its_first_request():
    assert ids(diagnose(facts_of(f"0.00.100.200 E srv odd: the moon is full\n{turn(100)}"))) == ["unknown-error"]


@pytest.mark.parametrize(
    ("build", "waited", "woke", "thought"), [("b11434", 1.97, 3.43, 1.51), ("b9222", 3.54, 1.0, 1.2)]
)
def test_where_the_time_went(build, waited, woke, thought):
    """The second and third requests were sent together, and the fourth, which thinks, to a sleeping server."""
    recent = breakdowns(facts_of((LOGS / "requests" / f"{build}.log").read_text(encoding="utf-8")))
    cut, first, queued, woken, refused = ({phase.kind: phase.seconds for phase in one.phases} for one in recent[:5])
    assert cut.keys() == first.keys() == {"reading", "writing"}
    assert queued["waiting"] == pytest.approx(waited, abs=first["reading"])  # it came during that one batch
    assert (woken["waking"], woken["thinking"]) == pytest.approx((woke, thought), abs=0.1)
    assert not refused
    assert [one.outcome for one in recent[:5]] == ["cut", "finished", "finished", "finished", "failed"]
    assert "thinking" in " ".join(recent[0].unknown) and "thinking" not in " ".join(recent[3].unknown)


def test_one_prompt_that_is_longer_than_the_last_is_not_taken_for_the_same_chat():
    assert breakdowns(facts_of(LOADED + turn(5000) + turn(5600)))[-1].longest.kind == "reading"


def test_text_that_is_read_again_is_told_from_new_text():
    last = breakdowns(facts_of(turn(20000) + turn(21000, likeness=0.95)))[-1]
    assert [(one.kind, one.tokens) for one in last.phases] == [
        ("rereading", 19950),
        ("reading", 1050),
        ("writing", 100),
    ]
    assert "reading 19,950 tokens again" in last.summary
    assert any("waited" in sentence for sentence in last.unknown)  # these lines have no timestamps


@pytest.mark.parametrize("logged_first", [True, False])
def test_a_request_that_had_a_router_load_its_model_counts_the_load(logged_first):
    lines = ["srv x: waiting until model name=a is fully loaded...\n", spawned("a", 41001)]
    served = "".join(f"[41001] {at(7)}{line}\n" for line in ["listening on http://a", *turn(100).splitlines()])
    (request,) = breakdowns(facts_of(ROUTER + "".join(lines if logged_first else reversed(lines)) + served))
    assert (request.longest.kind, request.phases[0].kind, request.phases[0].seconds) == ("reading", "waking", 7)


def test_a_routers_requests_outlast_their_model_and_are_bounded():
    served = "".join(f"[41001] {line}\n" for line in turn(100).splitlines())
    facts = facts_of(ROUTER + spawned("a", 41001) + served * 70 + evicted("a") + spawned("a", 41002))
    assert [one.title for one in breakdowns(facts)] == [f"{n} (a)" for n in range(71 - KEPT_TIMELINES, 71)]
