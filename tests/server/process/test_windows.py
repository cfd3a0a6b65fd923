"""What only Windows does, with Python as a stand-in for llama-server. `python3 tests/wine.py` runs these."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from llamadial.errors import UserError
from llamadial.server.process.child import Child, capture
from tests.support.serving import asynchronous, eventually

pytestmark = pytest.mark.skipif(os.name != "nt", reason="needs Windows or Wine")
# Like llama-server, it leaves in good order on Ctrl+C and on nothing else.
POLITE = """
import time
try:
    print("up", flush=True)
    while True:
        time.sleep(0.05)
except KeyboardInterrupt:
    raise SystemExit(7)
"""


def python(script):
    return [sys.executable, "-S", "-c", script]


@asynchronous
async def test_stop_presses_ctrl_c_and_nothing_has_a_console_window(monkeypatch):
    flags, lines, start = [], [], subprocess.Popen.__init__

    def spy(self, *arguments, **options):
        flags.append(options["creationflags"])
        start(self, *arguments, **options)

    monkeypatch.setattr(subprocess.Popen, "__init__", spy)
    child = await Child.start(python(POLITE), {}, lines.extend)
    await eventually(lambda: lines)
    assert await child.stop(grace=30) == 7
    assert [bool(flag & subprocess.CREATE_NO_WINDOW) for flag in flags] == [True, True]
    assert await capture(python("import ctypes; print(ctypes.windll.kernel32.GetConsoleWindow())"), {}) == (0, ["0"])


@asynchronous
async def test_a_program_in_a_folder_with_spaces_and_other_letters(tmp_path):
    (folder := tmp_path / "Jürgens 模型 (x86)").mkdir()
    program = shutil.copy(Path(os.environ["SYSTEMROOT"], "System32", "cmd.exe"), folder / "llama server.exe")
    assert await capture([str(program), "/c", "echo", "up"], {}) == (0, ["up"])


@asynchronous
async def test_output_is_utf8_and_no_code_page_is_guessed():
    script = "import os; os.write(1, 'C:/模型/é.gguf\\n'.encode() + 'Accès refusé\\n'.encode('cp1252'))"
    assert await capture(python(script), {}) == (0, ["C:/模型/é.gguf", "Acc\ufffds refus\ufffd"])


@asynchronous
async def test_a_batch_file_is_refused(tmp_path):
    with pytest.raises(UserError, match="is a batch file"):
        await capture([str(tmp_path / "server.BAT"), "a&b"], {})
