"""ik_llama.cpp, by stand-ins that answer as a CPU build of it did. The lines about cards follow its source."""

import sys

import pytest

from llamadial.app.launch import Target
from llamadial.app.presets.exporting import export
from llamadial.hardware.machine import Machine
from llamadial.server.api.poll import Poller
from llamadial.server.builds import asking
from llamadial.server.builds.probe import Device, probe
from llamadial.server.facts import Facts, Request
from tests.support.scenarios import flags
from tests.support.serving import asynchronous, facts_of

PROGRAM = """#!/bin/sh
case "$1 $2" in
"--version ") echo "version: 0 (unknown)" ;;
"--help " | "--help --alias" | "--help --n-gpu-layers" | "--help --draft-max") cat <<END
general:
  -c,    --ctx-size N             a size
         --port PORT              a port
         --api-key-file FNAME     a file
         --run-time-repack        a switch
  --spec-type SPEC[:k=v,...]      a stage
                                  types: none, draft, mtp, ngram-mod
                                  its keys: n_max,n_min
END
;;
--help*) echo "error: unknown argument: $2" ;;
*)  echo "  Device 0: NVIDIA GeForce RTX 3090, compute capability 8.6, VMM: yes, VRAM: 24135 MiB"
    echo "CUDA0: using device CUDA0 - 23000 MiB free" ;;
esac
exit 1
"""
LOG = """\
CPU: using device CPU - 0 MiB free
INFO [                    main] HTTP server listening | tid="1" timestamp=1 n_threads_http="3" port="81" hostname="::1"
INFO [   launch_slot_with_task] slot is processing task | tid="1" timestamp=1 id_slot=0 id_task=5
"""
REPLIED = """\
INFO [           release_slots] slot released | tid="1" timestamp=2 id_slot=0 id_task=5 n_ctx=8192 n_past=1390
slot print_timing: id  0 | task 5 |
prompt eval time =   11000.13 ms /  1351 tokens (    8.14 ms per token,   122.82 tokens per second)
       eval time =    1358.65 ms /    40 tokens (   33.97 ms per token,    29.44 tokens per second)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs a shell script")
@asynchronous
async def test_it_is_asked_once_about_unlisted_flags_and_tells_its_cards(tmp_path, monkeypatch):
    (program := tmp_path / "llama-server").write_text(PROGRAM)
    program.chmod(0o755)
    names = "alias", "n-gpu-layers", "kv-unified", "draft"
    monkeypatch.setattr(asking, "OPTIONS", {name: asking.OPTIONS[name] for name in names})
    build = await probe("ik", program)
    assert [build.engine.accepts(name) for name in names] == [True, True, False, False]
    assert build.engine.spec_types == {"none", "draft", "mtp", "ngram-mod"}
    assert build.devices == (Device("CUDA0", "NVIDIA GeForce RTX 3090", 24135, 23000),)
    monkeypatch.setattr(asking, "OPTIONS", {})
    assert await probe("ik", program) == build
    text = export("bash", "a", flags("-m a.gguf --api-key hush"), Target(Machine(), build)).text
    assert "hush" not in text and "/private/keys/" in text


def test_its_log_tells_of_busy_slots_and_requests_and_of_no_card():
    facts = facts_of(LOG)
    assert (facts.cards, facts.address, facts.slots[0].busy) == ({}, "http://[::1]:81", True)
    facts = facts_of(LOG + REPLIED)
    assert not facts.slots[0].busy and list(facts.requests) == [Request(1390, 1351, 122.82, 40, 29.44)]


class BusyServer:
    def __init__(self, state):
        self.state, self.asked = state, {}

    async def get(self, path, timeout=None):
        self.asked[path] = timeout
        if path == "/slots":
            return [{"id": 0, "state": self.state, "next_token": {"n_decoded": 3}}]
        return {"system_prompt": "", "default_generation_settings": {"n_ctx": 8192}}


@pytest.mark.parametrize(("state", "logged"), [(0, True), (1, False)], ids=["reading", "writing"])
@asynchronous
async def test_while_it_works_it_is_not_asked_for_its_health_and_its_slots_are_waited_for(state, logged):
    server, facts = BusyServer(state), facts_of(LOG) if logged else Facts()
    poller = Poller(server, facts, logged)
    await poller.describe()
    await poller.check_alive()
    await poller.poll_slots()
    assert "/health" not in server.asked and server.asked["/slots"] > 600 and facts.slots[0].busy
