"""The `llamadial` command: a subcommand, or the window."""

import json
import os
import sys
from functools import partial
from pathlib import Path

from llamadial.cli import main as cli


def main() -> int:
    words = sys.argv[1:]
    if "LLAMADIAL_ASKPASS" in os.environ and len(words) == 1:  # ssh has started us; see link/prompts.py
        from llamadial.link.prompts import askpass

        return askpass(words[0])
    if sys.platform == "win32" and len(words) == 2 and words[0] == "--press-ctrl-c" and words[1].isdecimal():
        from llamadial.server.process.windows import press_ctrl_c

        return int(not press_ctrl_c(int(words[1])))
    if words == ["--list-vulkan-gpus"]:  # see hardware/vulkan.py
        from llamadial.hardware.vulkan_loader import list_gpus

        os.write(1, f"{json.dumps(list_gpus())}\n".encode())
        return 0
    for name in "stdout", "stderr":
        if getattr(sys, name) is None:  # as in Windows' windowed programs
            setattr(sys, name, Path(os.devnull).open("w", encoding="utf-8"))  # noqa: SIM115
    if len(words) == 2 and words[0] == "--at-login":  # see service/install.py
        os.environ["LLAMADIAL_HOME"], words = words[1], ["service", "run", "--at-login"]
    if len(words) == 2 and words[0] == "--on":
        from llamadial.link.hosts import show_next

        if status := cli.exit_status_of(partial(show_next, words[1])):
            return status
        words = []
    if words and (words[0] in cli.COMMANDS or len(words) > 1 or not _names_a_file(words[0])):
        return cli.main(words)
    from llamadial.ui.start import start  # Qt is loaded only for the window

    return cli.exit_status_of(lambda: start(words[0] if words else None))


def _names_a_file(word: str) -> bool:
    """A plain word that is no file was meant as a command."""
    return not word.startswith("-") and (os.path.lexists(word) or any(mark in word for mark in "./\\"))


if __name__ == "__main__":
    sys.exit(main())
