"""The self-test on the real llama-server: with a trained model, with skeletons, and with set-ups that are broken."""

import asyncio
from pathlib import Path

import pytest

from llamadial.config.config import Config
from llamadial.server.api.chat import Reply
from llamadial.server.selftest import context, conversation
from llamadial.server.selftest.outcome import ServerUnderTest
from llamadial.service.servers.active_model import active_model_of
from llamadial.service.servers.selftest import CHECKS, SelfTest
from tests.support.serving import asynchronous, eventually, launch_of, serving

TRAINED = Path(__file__).parents[3] / ".cache/SmolLM2-135M-Instruct-Q8_0.gguf"
TINY = "tiny-dense-Q8_0"
EACH = "{% for m in messages %}"
pytestmark = pytest.mark.usefixtures("server_binary")


async def outcomes(model, flags, *only, depth=0):
    async with serving(await launch_of(model, flags)) as session:
        test = await SelfTest.prepare(await active_model_of(session), depth)
        if only:
            return {check.id: await check.run(test._server) for check in CHECKS if check.id in only}
        await test.run()
        return {check.id: outcome for check, outcome in test.outcomes.items()}


@pytest.mark.skipif(not TRAINED.exists(), reason="needs the model that tests/run.py downloads")
@asynchronous
async def test_a_trained_model_passes_all_but_the_tools_that_its_template_lacks():
    found = await outcomes(TRAINED, "-c 1024 -np 1", depth=512)
    assert {name for name, one in found.items() if one.status == "skip"} == {"reranking", "embeddings", "images"}
    assert {name: one.cause for name, one in found.items() if one.status == "fail"} == {"tools": "setup"}


@pytest.mark.parametrize(
    ("flags", "check", "fix"),
    [
        ("--no-cache-prompt", "cache", {"cache-prompt": None}),
        ("--no-jinja", "tools", {"jinja": True}),
        ("-ctk q4_0 -ctv q4_0", "answer", {"cache-type-k": None, "cache-type-v": None}),
        ("--embedding --pooling none", "embeddings", {"pooling": "mean"}),
    ],
)
@asynchronous
async def test_a_fault_of_the_set_up_comes_with_its_fix(skeleton, flags, check, fix):
    found = (await outcomes(skeleton(TINY), f"-c 512 {flags}", check))[check]
    assert (found.status, found.cause, found.fix.changes) == ("fail", "setup", fix)


@asynchronous
async def test_a_model_that_is_shown_a_tool_and_ignores_it_is_weak(skeleton):
    template = f"{{{{ tools | tojson if tools }}}}{EACH}{{{{ m.content }}}}{{% endfor %}}"
    found = await outcomes(skeleton(TINY), f"-c 1024 --chat-template '{template}'", "tools", "recall", depth=512)
    assert {name: one.cause for name, one in found.items()} == {"tools": "model", "recall": "model"}


@asynchronous
async def test_it_tells_the_deep_check_s_length_and_can_be_stopped(skeleton):
    async with serving(await launch_of(skeleton(TINY), "-c 4096 -np 1")) as session:
        test = await SelfTest.prepare(await active_model_of(session))
        assert test.forecast().startswith("The deep check reads 3,430 tokens, which takes about ")
        running = asyncio.create_task(test.run())
        await eventually(lambda: len(test.outcomes) > 1)
        running.cancel()
        await asyncio.wait([running])
        assert (test.current, test.summary()) == (None, "The self-test was stopped early.")
        await session.stop()
        await test.run()
    assert [one.status for one in test.outcomes.values()] == ["fail"] + ["skip"] * (len(CHECKS) - 1)


class Scripted(ServerUnderTest):
    """For answers that no model here gives."""

    def __init__(self, flags, *replies, **known):
        super().__init__(self, None, Config(flags), **known)
        self._replies = list(replies)

    async def ask(self, *_, **__):
        return self._replies.pop(0)

    async def post(self, path, **body):
        return {"prompt": str(body), "tokens": [0] * 100}


@pytest.mark.parametrize(
    ("flags", "trained", "cause", "fix"),
    [
        ({"cache-type-k": "q4_0"}, 8192, "setup", {"cache-type-k": "q8_0"}),
        ({}, 1024, "setup", {"ctx-size": 1024}),
        ({"cache-type-k": "q8_0"}, 8192, "model", None),
    ],
)
@asynchronous
async def test_a_fact_lost_only_at_depth_is_blamed_on_the_set_up_if_that_explains_it(flags, trained, cause, fix):
    found = await context.recalls(Scripted(flags, Reply("4817"), Reply("No"), n_ctx_train=trained, depth=2048))
    assert (found.cause, found.fix and found.fix.changes) == (cause, fix)


@asynchronous
async def test_a_tool_call_passes_only_if_it_comes_back_parsed():
    call = '{"name": "get_weather", "arguments": {"city": "Paris"}}'
    assert (await conversation.calls_tools(Scripted({}, Reply(f"<call>{call}</call>")))).cause == "setup"
    parsed = Reply()
    for piece in '"name": "get_weather", "arguments": "{\\"city\\""', '"arguments": ": \\"Paris\\"}"':
        parsed.feed('data: {"choices": [{"delta": {"tool_calls": [{"index": 0, "function": {' + piece + "}}]}}]}")
    assert (await conversation.calls_tools(Scripted({}, parsed))).status == "pass"


@asynchronous
async def test_a_template_that_drops_the_system_message_is_at_fault():
    server = Scripted({"chat-template-file": "mine.jinja"})
    server.post = lambda path, messages: asyncio.sleep(0, {"prompt": messages[-1]["content"]})
    assert (await conversation.takes_system_message(server)).fix.changes == {"chat-template-file": None}
