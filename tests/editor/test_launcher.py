"""Several servers at once: where a launch goes, what each counts for the others, and that none is ended for nothing."""

import contextlib
import os
import signal
import socket

import pytest

from llamadial.app.launch.dry_run import Unchecked, check
from llamadial.base.background import finish_all
from llamadial.editor.controller import Controller
from llamadial.editor.last_state import LastState
from llamadial.errors import UserError
from tests.support.running import small_config
from tests.support.serving import asynchronous, eventually

DENSE, MOE = "tiny-dense-Q8_0", "tiny-hybrid-moe-Q4_K_M"


@contextlib.asynccontextmanager
async def controller():
    app = Controller()
    await app.begin(LastState())
    try:
        yield app
    finally:
        await app.pool.release()
        await finish_all()


async def started(app, config, title, place=None):
    session = await app.start(config, title, place=place)
    assert await session.wait_ready(), session.failure
    return session


@asynchronous
async def test_a_neighbour_gets_its_own_port_is_counted_once_and_outlives_a_crash(server_binary, gpus, skeleton, port):
    gpus("NVIDIA GeForce RTX 4060 Ti:16380:600")
    async with controller() as app:
        chat = await started(app, small_config(skeleton(MOE), "--port", port), "Chat")
        await app.open(small_config(skeleton(DENSE), "--port", port), "Small")
        assert app.tuner.scenario.neighbours == () and app.tuner.launch.port == port  # it would replace Chat
        app.choose_place("beside")
        await app.computer.refresh_machine()
        shown, held = app.tuner.launch, chat.launch.estimate.gpus[0].need_mib
        assert [one.name for one in shown.scenario.neighbours] == ["Chat"] and shown.port == port + 1
        assert shown.estimate.spare_mib == pytest.approx(16380 - 600 - held - shown.estimate.gpus[0].need_mib, abs=17)
        assert (await check(shown)).estimate.corrected
        await app.start_tuned()
        small = app.session
        assert await small.wait_ready() and small.launch.argv == shown.argv
        assert app.pool.running == [chat, small] and app.launcher.place_of(app.tuner.config) is small
        os.kill(chat.pid, signal.SIGKILL)
        await eventually(lambda: chat.state == "failed")
        assert await (await small.connect()).get("/health") == {"status": "ok"} and app.tuner.scenario.neighbours == ()
        await app.start_again()
        assert await small.wait_ready()
        assert (app.session, small.port) == (small, port + 1)
        await app.pool.close(chat)
        assert app.pool.sessions == [small]


@asynchronous
async def test_no_dry_run_takes_the_last_of_a_running_servers_card(server_binary, gpus, skeleton):
    gpus("NVIDIA GeForce GTX 1650:4096:3400")
    async with controller() as app:
        session = await started(app, small_config(skeleton(DENSE)), "Chat")
        with pytest.raises(Unchecked, match="a running server needs"):
            await check(session.launch.with_flags({"ctx-size": 512}))


@asynchronous
async def test_a_running_server_is_ended_only_when_asked_and_when_the_next_can_start(server_binary, skeleton, port):
    async with controller() as app:
        first = await started(app, small_config(skeleton(DENSE), "--port", port), "First")
        pid, asked, answers = first.pid, [], [None, first]

        async def ask(clash):
            asked.append(clash)
            return answers.pop(0)

        app.launcher.ask = ask
        with socket.create_server(("127.0.0.1", 0)) as taken:
            for flags, why in [
                (("--port", taken.getsockname()[1]), "is in use"),
                (("--chat-template-file", "/gone.jinja"), "is missing"),
                (("-dev", "CUDA7"), "CUDA7"),
                (("--no-such-flag",), "no-such-flag"),
            ]:
                with pytest.raises(UserError, match=f"“First” keeps running.*{why}"):
                    await app.start(small_config(skeleton(MOE), *flags), "Second")
        second = small_config(skeleton(MOE), "--port", port)
        assert not asked and await app.start(second, "Second") is None
        assert (first.pid, first.state, asked[0].instead.port, asked[0].beside.port) == (pid, "ready", port, port + 1)
        assert await started(app, second, "Second") is first and app.pool.sessions == [first]
