"""Upstream's single `llama` program, as a script that answers like it and then becomes the real server."""

import asyncio
import os

import pytest

from llamadial.app.host.builds.discovery import open_build, server_in
from tests.support.releases import launcher

COMMANDS = """
case "$1" in
  serve) shift ;;
  --help) printf 'Available commands:\\n  serve           HTTP API server\\n'; exit ;;
  *) echo "error: unknown command '$1'"; exit 1 ;;
esac"""


@pytest.fixture
def llama(server_binary, tmp_path, monkeypatch):
    path = tmp_path / "llama"
    path.write_bytes(launcher(server_binary, COMMANDS))
    path.chmod(0o755)
    monkeypatch.delenv("LLAMADIAL_SERVER")
    monkeypatch.setenv("PATH", os.pathsep.join([str(tmp_path), os.defpath]))
    return path


def test_it_is_found_listed_dry_run_and_exported(llama, gpus, cli, skeleton):
    gpus("NVIDIA GeForce RTX 4060 Ti:16380")
    build = asyncio.run(open_build())
    assert (build.command, len(build.devices)) == ([str(llama), "serve"], 1)
    flags = "--", "-m", skeleton("tiny-dense-Q8_0"), "-c", "2048"
    assert cli("fit", "--check", "--json", *flags)["grade"] == "checked"
    for form in "bash", "systemd", "llama-swap":
        assert f"{llama} serve" in cli("export", "--format", form, *flags)
    assert "'serve'" in cli("export", "--format", "powershell", "--binary", r"C:\llama\llama.exe", *flags)


def test_metas_tool_of_that_name_is_passed_over(llama):
    llama.write_text("#!/usr/bin/python3\n")
    assert server_in(None) is None
