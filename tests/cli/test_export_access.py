"""Who can reach an exported server, and who can read its keys."""

import contextlib
import stat
import sys

import pytest

from llamadial.app.host.settings import SETTINGS
from llamadial.app.launch import Target
from llamadial.app.presets.exporting import export
from llamadial.cli.output import keep_output_private
from llamadial.errors import UserError
from llamadial.fit.engine import Engine
from llamadial.hardware.machine import Machine
from llamadial.zoo.importers import read_configs
from llamadial.zoo.trust import with_consent
from tests.support.scenarios import flags

LAUNCHERS = "bash", "bat", "powershell", "systemd", "compose", "llama-swap"
has_modes = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no file modes")


def exported(form, text, **engine):
    return export(form, "a", flags(f"-m a.gguf {text}"), Target(Machine(), assumed=Engine(**engine)))


@pytest.mark.parametrize("form", LAUNCHERS)
def test_keys_go_in_variables_and_only_local_pages_are_admitted(form):
    result = exported(form, "--api-key hush --hf-token hf_hush")
    assert "--api-key" not in result.text and "--hf-token" not in result.text
    (one,) = read_configs(result.text, result.filename)
    read = with_consent(one.config, one.held_back).effective()
    assert (read.get("api-key"), read.env["HF_TOKEN"], read.get("cors-origins")) == ("hush", "hf_hush", "localhost")


def test_a_router_section_holds_no_token():
    result = exported("ini", "--hf-token hf_hush")
    assert "hush" not in result.text and "HF_TOKEN" in result.warnings[-1]


def test_a_key_is_never_left_to_a_build_that_would_ignore_its_variable():
    with pytest.raises(UserError, match="--api-key-file"):
        exported("bash", "--api-key hush", fork="ik_llama.cpp")


@pytest.mark.parametrize("form", LAUNCHERS)
def test_an_open_server_is_warned_of(form):
    cases = "--host 0.0.0.0", "--host 0.0.0.0 --api-key hush", ""
    assert ["no API key" in " ".join(exported(form, text).warnings) for text in cases] == [True, False, False]


def test_a_build_that_cannot_keep_pages_out_and_a_forks_flag_in_the_image_are_warned_of():
    assert "any web page" in " ".join(exported("bash", "", number=9222).warnings)
    assert "ik_llama.cpp" in " ".join(exported("compose", "-rtr").warnings)


@has_modes
@pytest.mark.parametrize(
    ("form", "text", "mode"),
    [
        ("bash", "--api-key hush", 0o700),
        ("openai", "--api-key hush", 0o600),
        ("compose", "--mmproj-url https://me:hush@host/p.gguf", 0o600),
        ("systemd", "", 0o644),
    ],
)
def test_a_key_makes_the_file_that_it_replaces_private(form, text, mode, tmp_path):
    (path := tmp_path / "old").touch()
    path.chmod(0o644)
    exported(form, text).save(path)
    assert stat.S_IMODE(path.stat().st_mode) == mode


@has_modes
def test_redirected_output_and_stored_files_become_private(tmp_path):
    with SETTINGS.edit():
        pass
    for path in (redirected := tmp_path / "out"), SETTINGS.path:
        path.touch()
        path.chmod(0o644)
    with redirected.open("w") as file, contextlib.redirect_stdout(file), SETTINGS.edit():
        keep_output_private()
    assert {stat.S_IMODE(path.stat().st_mode) for path in (redirected, SETTINGS.path)} == {0o600}
