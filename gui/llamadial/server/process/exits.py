"""Exit statuses, in words."""

import contextlib
import re
import signal
from collections.abc import Sequence

_UNSUITED = "it uses instructions that this processor lacks. Choose another build."
_WINDOWS = {
    0xC0000005: "it crashed with an access violation.",
    0xC000001D: _UNSUITED,
    0xC000007B: "one of its DLLs is damaged or made for another kind of processor.",
    0xC0000135: "a DLL that it needs is missing. Install the Visual C++ runtime; a CUDA build also needs its cudart "
    "archive unpacked beside it.",
    0xC0000139: "one of its DLLs is from another build.",
    0xC0000409: "it aborted.",
}
_SIGNALS = {
    "SIGKILL": "it was killed, by another program or by the system when RAM ran out.",
    "SIGTERM": "another program ended it.",
    "SIGILL": _UNSUITED,
    "SIGBUS": "it could not read a mapped file. The model may have been changed or its disk removed.",
}


def exit_cause(status: int, lines: Sequence[str] = ()) -> str:
    """Return why a process ended, worded to follow a colon."""
    if match := re.search(r"error while loading shared libraries: ([^:]+)", "\n".join(lines)):
        return f"the library {match[1]} is missing."
    if cause := _WINDOWS.get(status & 0xFFFFFFFF):
        return cause
    with contextlib.suppress(ValueError):
        name = signal.Signals(-status).name
        return _SIGNALS.get(name, f"it crashed with {name}.")
    last = next((f", after printing “{line.strip()[:200]}”" for line in reversed(lines) if line.strip()), "")
    return f"it exited with status {hex(status) if status > 0xFFFF else status}{last}."
