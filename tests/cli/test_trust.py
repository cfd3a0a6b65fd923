"""What every command keeps to: it prints no control code, and it ends in a sentence."""

import io
import os
import shutil
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from llamadial.app.presets import library
from llamadial.cli.output import PlainStream
from llamadial.config.config import Config
from llamadial.zoo.exporters import FORMATS

linux = pytest.mark.skipif(sys.platform != "linux", reason="Linux's files")
ESCAPES = r"""
llamadial: 1
name: "esc\e]0;title\a\e[2J"
model: {file: "x\e[31mRED.gguf"}
flags: {alias: "a\e[2Jb"}
"""


def command(*words, **options):
    """As a user who is bound by the files' modes, which root is not."""
    bound = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
    if bound and not shutil.which("setpriv"):
        pytest.skip("needs setpriv")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    done = subprocess.run([*bound, sys.executable, "-m", "llamadial", *words], text=True, **pipes)
    return done.returncode, done.stderr


@given(st.text(st.characters(max_codepoint=0xFF) | st.characters(categories=["Cs"])))
def test_no_text_reaches_the_terminals_controls(text):
    PlainStream(written := io.StringIO()).write(f" {text}")
    shown = written.getvalue().replace("\r\n", "")
    assert shown.encode() and not [c for c in shown if (c < " " or "\x7f" <= c <= "\x9f") and c not in "\n\t"]


def test_escapes_in_a_preset_or_a_flag_are_not_printed(cli, tmp_path, skeleton):
    (path := tmp_path / "esc.yaml").write_text(ESCAPES)
    said = [cli("export", path, "-f", form) for form in FORMATS if form != "opencode"]
    said += [cli("run", path, status=2)]
    said += [cli("fit", "--gpu", "RTX 4090", "--", "-m", skeleton("tiny-dense-Q8_0"), "-dev", "\x1b[2J")]
    assert not [text for text in said if "\x1b" in text or "\a" in text]
    assert r"\x1b[2J" in said[-1]


def test_a_folder_that_looks_like_a_users_home(cli):
    assert "Cannot start" in cli("engine", "add", "x", "~llama.cpp/bin", status=2)


@linux
@pytest.mark.parametrize("words", [("zoo", "schema"), ("export", "--", "-m", "a.gguf"), ("--version",)])
def test_a_full_disk(words, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    with open("/dev/full", "w") as full:  # noqa: PTH123
        status, said = command(*words, stdout=full)
    assert (status, said.splitlines()[-1]) == (2, "llamadial: Cannot read or write: no space left on device.")


@linux
@pytest.mark.parametrize(
    ("folder", "words"),
    [(".", ["engine"]), (".", []), ("private", ["zoo", "show", "A"]), ("presets", ["zoo", "list"])],
)
def test_a_folder_that_cannot_be_read(home, folder, words):
    library.save_preset(library.preset_from("A", Config({"model": "a.gguf", "api-key": "k"})))
    (home / folder).chmod(0)
    status, said = command(*words, timeout=60)
    (home / folder).chmod(0o700)
    assert (status, "Traceback" in said) == (2, False) and said.endswith(": permission denied.\n")


@linux
@pytest.mark.parametrize("name", [b"Mod\xe8les/a.gguf", b"models/caf\xe9.gguf"])
def test_a_name_that_is_not_utf_8(cli, tmp_path, skeleton, name):
    (model := tmp_path / os.fsdecode(name)).parent.mkdir()
    model.symlink_to(skeleton("tiny-dense-Q8_0"))
    library.save_preset(library.preset_from("Saved", Config({"model": str(model), "lora": str(model)})))
    cli("export", "Saved", "--binary", "echo", "-o", tmp_path / "start.sh")
    assert subprocess.run([tmp_path / "start.sh"], capture_output=True).stdout.count(os.fsencode(model)) == 2
    assert "not UTF-8" in cli("export", "Saved", "-f", "powershell", status=2)
    (model.parent / "b.gguf").symlink_to(model)
    (script := model.parent / "run.sh").write_text("llama-server -m b.gguf -c 512")
    cli("import", script)
    assert library.config_of(library.find_preset("b")).get("model") == str(model.parent / "b.gguf")
