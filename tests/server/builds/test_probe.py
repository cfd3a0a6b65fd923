import sys

import pytest

from llamadial.app.host.builds.discovery import build_for, known_builds, open_build
from llamadial.app.host.settings import SETTINGS, NamedBuild
from llamadial.errors import UserError
from llamadial.server.builds import probe as builds
from llamadial.server.builds.help import HelpEntry, engine_of, read_help, read_version
from llamadial.server.builds.probe import Device, probe
from tests.support.serving import asynchronous

UPSTREAM = """\
----- common params -----

-c,    --ctx-size N                     the first line,
                                        and the second
                                        (env: LLAMA_ARG_CTX_SIZE)
-kvo,  --kv-offload, -nkvo, --no-kv-offload
                                        on a line of its own
-ctk,  --cache-type-k TYPE              a type
                                        allowed values: f16, q8_0,
                                        {types}
                                        (default: f16)
--spec-type [none|mtp|ngram-mod]        a fork's form
--load-mode MODE                        replaced --mlock
"""
INDENTED = """\
usage: llama-server [options]

general:

  -c,    --ctx-size N             a size
         --run-time-repack        a switch
"""


def test_help_gives_spellings_values_and_text():
    entries = read_help(UPSTREAM.format(types="q4_0").splitlines())
    assert entries[:2] == (
        HelpEntry(("-c", "--ctx-size"), "N", "the first line, and the second\n(env: LLAMA_ARG_CTX_SIZE)", "common"),
        HelpEntry(("-kvo", "--kv-offload", "-nkvo", "--no-kv-offload"), "", "on a line of its own", "common"),
    )
    engine = engine_of(entries, None)
    assert (engine.number, engine.fork) == (10884, None)
    assert (engine.cache_types, engine.spec_types) == ({"f16", "q8_0", "q4_0"}, {"none", "mtp", "ngram-mod"})


def test_forks_show_in_the_help():
    assert engine_of(read_help(UPSTREAM.format(types="turbo3").splitlines()), 9100).fork == "turboquant"
    ik = engine_of(read_help(INDENTED.splitlines()), 4500)
    assert (ik.fork, ik.number, ik.flags) == ("ik_llama.cpp", 3000, {"-c", "--ctx-size", "--run-time-repack"})


@pytest.mark.parametrize(
    ("line", "number"),
    [
        ("version: 8871 (1a2b3c4d5)", 8871),
        ("version: 0.6.0-dev (build 11434, commit unknown)", 11434),
        ("version: 1 (3c585b3)", None),
    ],
)
def test_versions(line, number):
    assert read_version(["ggml_cuda_init: found 1 CUDA devices:", line])[0] == number


@asynchronous
async def test_the_real_build_is_known_by_its_features_and_its_help_is_kept(server_binary, gpus, monkeypatch):
    gpus("NVIDIA GeForce RTX 4090:24564:500", "Card (odd) name:8192")
    build = await open_build()
    assert (build.engine.number, build.engine.fork) == (9222, None)
    assert {"--fit", "-ncmoe", "--no-mmap"} <= build.engine.flags
    assert build.devices == (
        Device("Vulkan0", "NVIDIA GeForce RTX 4090", 24564, 24064),
        Device("Vulkan1", "Card (odd) name", 8192, 8192),
    )
    asked, capture = [], builds.capture
    monkeypatch.setattr(builds, "capture", lambda argv, env: asked.append(argv[-1]) or capture(argv, env))
    assert await open_build() == build
    assert asked == ["--list-devices"]


@asynchronous
async def test_named_builds_keep_their_own_variables_and_fork(server_binary, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(server_binary.parent))
    with SETTINGS.edit() as settings:
        settings.builds = [
            NamedBuild("gone", str(tmp_path / "gone")),
            NamedBuild("plain", str(server_binary)),
            NamedBuild("halo", str(server_binary), {"LLAMA_FLASHHEAD_PROBES": "256"}, "flashhead"),
        ]
    assert [build.name for build in known_builds()] == ["plain", "gone", "halo"]
    assert (await build_for("FlashHead")).env == {"LLAMA_FLASHHEAD_PROBES": "256"}
    assert await build_for("turboquant") is None
    with SETTINGS.edit() as settings:
        settings.default_build = "gone"
    with pytest.raises(UserError, match=r"Cannot start .*gone"):
        await open_build()
    with pytest.raises(UserError, match="No build is named “other”"):
        await open_build("other")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a shell script")
@asynchronous
async def test_a_build_that_changes_behind_a_wrapper_is_asked_again(tmp_path):
    wrapper, text = tmp_path / "llama-server", tmp_path / "help.txt"
    wrapper.write_text(f"#!/bin/sh\n# ggml\ncat '{text}'\n")
    wrapper.chmod(0o755)
    for flag in "--no-mmap", "--load-mode":
        text.write_text(f"--ctx-size N  a size\n--port N  a port\n{flag}  how to load\n")
        assert (await probe("wrapped", wrapper)).engine.flags == {"--ctx-size", "--port", flag}


@asynchronous
async def test_no_build_at_all(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert await open_build() is None


@asynchronous
async def test_another_program_is_refused():
    with pytest.raises(UserError, match="is not llama-server"):
        await probe("python", sys.executable)
