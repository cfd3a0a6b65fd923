"""A Job Object, which Windows empties when this process ends, however it ends."""

import contextlib
import ctypes
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from ctypes import wintypes

assert sys.platform == "win32"
_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateJobObjectW.restype = wintypes.HANDLE
_CREATE_SUSPENDED = 0x4
_EXTENDED_LIMITS = 9
_PRESS_SECONDS = 4
_KILL_ON_JOB_CLOSE = 0x2000
_NO_ERROR_DIALOGS = 0x8003  # children inherit it: a missing DLL or a crash becomes an exit status


class _BasicLimits(ctypes.Structure):
    _fields_ = (
        ("time_limits", ctypes.c_int64 * 2),
        ("flags", wintypes.DWORD),
        ("working_set", ctypes.c_size_t * 2),
        ("process_limit", wintypes.DWORD),
        ("affinity", ctypes.c_size_t),
        ("classes", wintypes.DWORD * 2),
    )


class _Limits(ctypes.Structure):
    _fields_ = (("basic", _BasicLimits), ("io", ctypes.c_uint64 * 6), ("memory", ctypes.c_size_t * 4))


class Group:
    """A child process in a job. It starts suspended, so that it joins before it can start children of its own."""

    def __init__(self, popen: Callable[..., "subprocess.Popen[bytes]"]) -> None:
        self._lock = threading.Lock()
        _kernel.SetErrorMode(_kernel.GetErrorMode() | _NO_ERROR_DIALOGS)
        if bundle := getattr(sys, "_MEIPASS", None):  # the bundle's DLLs are not llama.cpp's
            _kernel.SetDllDirectoryW(None)
        try:
            self.process = popen(creationflags=subprocess.CREATE_NO_WINDOW | _CREATE_SUSPENDED)
        finally:
            if bundle:
                _kernel.SetDllDirectoryW(bundle)
        self._job: wintypes.HANDLE | None = wintypes.HANDLE(_kernel.CreateJobObjectW(None, None))
        handle = wintypes.HANDLE(self.process._handle)  # type: ignore[attr-defined]
        limits = _Limits(_BasicLimits(flags=_KILL_ON_JOB_CLOSE))
        if not (
            _kernel.SetInformationJobObject(self._job, _EXTENDED_LIMITS, ctypes.byref(limits), ctypes.sizeof(limits))
            and _kernel.AssignProcessToJobObject(self._job, handle)
        ):
            error = ctypes.WinError(ctypes.get_last_error())
            with self.process:
                self.process.kill()
            self.close()
            raise error
        ctypes.WinDLL("ntdll").NtResumeProcess(handle)

    def interrupt(self) -> None:
        """Send Ctrl+C, on which alone llama-server exits cleanly. It must come from the server's hidden console.

        To attach to that we would have to give up ours, so a second Llamadial does it.
        """
        ourselves = [sys.executable] if getattr(sys, "frozen", False) else [sys.executable, "-P", "-m", "llamadial"]
        if self.process.poll() is None:
            with contextlib.suppress(OSError, subprocess.TimeoutExpired):
                subprocess.run(
                    [*ourselves, "--press-ctrl-c", str(self.process.pid)],
                    creationflags=subprocess.CREATE_NO_WINDOW,
                    timeout=_PRESS_SECONDS,
                )

    def kill(self) -> None:
        with self._lock:
            if self._job:
                _kernel.TerminateJobObject(self._job, 1)

    def close(self) -> None:
        with self._lock:
            _kernel.CloseHandle(self._job)
            self._job = None


def press_ctrl_c(pid: int) -> bool:
    """Send Ctrl+C to that process's console. The calling process loses its own console for good."""
    _kernel.FreeConsole()
    return bool(
        _kernel.AttachConsole(pid)
        and _kernel.SetConsoleCtrlHandler(None, True)
        and _kernel.GenerateConsoleCtrlEvent(signal.CTRL_C_EVENT, 0)
    )
