"""These need no llama-server, so they run on Windows too."""

import os
import subprocess
import sys

import psutil
import pytest

from llamadial.errors import UserError
from llamadial.server.process.child import Child, capture
from llamadial.server.process.exits import exit_cause
from tests.support.serving import asynchronous, eventually

# Prints its own id and its child's, and ignores polite requests to leave.
FAMILY = """
import os, signal, subprocess, sys, time
for name in "SIGTERM", "SIGINT", "SIGBREAK":
    if hasattr(signal, name):
        signal.signal(getattr(signal, name), signal.SIG_IGN)
child = subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(600)"])
print(os.getpid(), child.pid, flush=True)
time.sleep(600)
"""
APP = """
import asyncio, sys
from llamadial.server.process.child import Child

async def main():
    child = await Child.start(sys.argv[1:], {}, lambda lines: print(lines[0], flush=True))
    await child.wait()

asyncio.run(main())
"""


def python(script, *words):
    return [sys.executable, "-S", "-X", "utf8", "-c", script, *words]


def alive(pid):
    try:
        return psutil.pid_exists(pid) and (os.name == "nt" or psutil.Process(pid).status() != psutil.STATUS_ZOMBIE)
    except psutil.NoSuchProcess:
        return False


@asynchronous
async def test_arguments_and_variables_arrive_as_they_are():
    words = ["two words", "Modèle 模型", '{"a": "b"}', "$HOME %PATH% & | ;", ""]
    script = "import os, sys; print(*sys.argv[1:], os.environ['EXTRA'], 'end', sep='\\n'); sys.exit(3)"
    assert await capture(python(script, *words), {"EXTRA": "é"}) == (3, [*words, "é", "end"])


@asynchronous
async def test_inherited_variables_do_not_reach_it_unless_they_lock_it(monkeypatch):
    for name in "LLAMA_ARG_CTX_SIZE", "LLAMA_ARG_NO_MMAP", "LLAMA_LOG_FILE", "LLAMA_API_KEY", "LLAMA_CACHE":
        monkeypatch.setenv(name, "1")
    _, lines = await capture(python("import os; print(*sorted(n for n in os.environ if n[:6] == 'LLAMA_'))"), {})
    assert lines == ["LLAMA_API_KEY LLAMA_CACHE"]


@pytest.mark.skipif(os.name == "nt", reason="Wine delivers no console events")
@asynchronous
async def test_stop_asks_first():
    lines = []
    script = (
        "import signal, sys, time; signal.signal(15, lambda *_: sys.exit(7)); print('up', flush=True); time.sleep(600)"
    )
    child = await Child.start(python(script), {}, lines.extend)
    await eventually(lambda: lines)
    assert await child.stop() == 7


def wrapped(*wrappers):
    """As by a script with each of these commands, of which some leave the process group or the session."""
    scripts = [["sh", "-c", f'{one} "$@"; exit', "sh"] for one in wrappers if sys.platform == "linux"]
    return pytest.mark.parametrize("wrapper", [[], *scripts], ids=lambda words: "".join(words[2:3]))


@wrapped("timeout 600", "setsid -w", "setsid -w env -i")
@asynchronous
async def test_stop_is_firm_afterwards_and_takes_the_children(wrapper):
    lines = []
    child = await Child.start(wrapper + python(FAMILY), {}, lines.extend)
    await eventually(lambda: lines)
    assert await child.stop(grace=0.1) != 0
    await eventually(lambda: not any(alive(int(pid)) for pid in lines[0].split()))


@wrapped("timeout 600", "setsid -w")
@asynchronous
async def test_the_family_dies_with_an_app_that_is_killed(wrapper):
    with subprocess.Popen([sys.executable, "-c", APP, *wrapper, *python(FAMILY)], stdout=subprocess.PIPE) as app:
        pids = [int(pid) for pid in app.stdout.readline().split()]
        assert [alive(pid) for pid in pids] == [True, True]
        app.kill()
    await eventually(lambda: not any(map(alive, pids)))


@asynchronous
async def test_a_command_that_hangs_is_ended():
    with pytest.raises(UserError, match="did not answer --help"):
        await capture(python("import time; time.sleep(600)", "--help"), {}, seconds=0.1)


@asynchronous
async def test_a_missing_program_is_named(tmp_path):
    with pytest.raises(UserError, match=r"Cannot start .*gone"):
        await capture([str(tmp_path / "gone")], {})


@pytest.mark.parametrize(
    ("status", "lines", "words"),
    [
        (-11, [], "crashed with SIGSEGV"),
        (0xC0000135, [], "a DLL that it needs is missing"),
        (-1073741819, [], "access violation"),
        (127, ["x: error while loading shared libraries: libcudart.so.12: cannot open"], "libcudart.so.12 is missing"),
        (1, ["bad luck", ""], "status 1, after printing “bad luck”"),
    ],
)
def test_exit_statuses_in_words(status, lines, words):
    assert words in exit_cause(status, lines)
