"""Another PC as the host: the link to its service, through ssh and the relay."""

import contextlib
import re
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from llamadial.base.host import LASTING, OutOfTouch, with_commands_on
from llamadial.base.jobs import Job
from llamadial.errors import UserError
from llamadial.link import messages
from llamadial.link.hosts import KnownHost
from llamadial.link.link import Link, Lost
from llamadial.link.messages import BANNER, READY
from llamadial.link.prompts import Prompter, Prompts
from llamadial.link.ssh import PATIENCE_SECONDS, Login, Refused

INSTALLED = ".local/share/llamadial-program"  # under the user's home folder on the host
_NO_PYTHON = 90  # the exit status of this script, which otherwise sets $python
FIND_PYTHON = (
    'PATH="$PATH:$HOME/.local/bin"; for python in python3 python3.14 python3.13 python3.12 python3.11 ""; do '
    '"$python" -c "import sys; sys.exit(sys.version_info < (3, 11))" 2>/dev/null && break; done; '
    f'[ -n "$python" ] || {{ python3 -V >&2; exit {_NO_PYTHON}; }}'
)
_RELAY = (
    f'PATH="$PATH:$HOME/.local/bin"; p="$1"; [ -n "$p" ] || p="$HOME/{INSTALLED}/llamadial"; '
    f'[ -n "$1" ] || [ -x "$p" ] || p=llamadial; command -v "$p" >/dev/null || {{ {FIND_PYTHON}; }}; '
    'exec "$p" service relay'
)
_START_SECONDS = 35  # how long to wait for the host's service to start, which has a time limit of its own
_RETRY_SECONDS = 2.0
_SSH_FAILED = 255  # its exit status


class NeedsInstall(Refused):
    """The host has no Llamadial, or another version. `what` says which, and the message adds the remedy."""

    def __init__(self, host: KnownHost, what: str) -> None:
        super().__init__(f"{what} To install this version there for your user, run: llamadial host install {host.name}")
        self.what = what


class Offline(Lost, OutOfTouch):
    pass


class Remote:
    """A remote host. Call `connect` first, and again whenever the link is down; until then every
    call raises `Offline`.
    """

    def __init__(self, host: KnownHost, prompter: Prompter | None = None) -> None:
        self.host, self.name, self.prompter = host, host.name, prompter
        self.personal_words = host.destination.removeprefix("ssh://").partition(":")[0].split("@")
        self.offline_text = f"Llamadial is out of touch with {host.name}. Its servers and downloads go on there."
        self._link: Link | None = None
        self._login: Login | None = None
        self._connecting, self._closed = threading.Lock(), False

    @property
    def is_open(self) -> bool:
        return bool(self._link and self._link.is_open)

    @property
    def is_live(self) -> bool:
        """Return whether the host has been heard from in the last few seconds."""
        return bool(self._link and self._link.is_open and not self._link.is_quiet)

    @property
    def link(self) -> Link:
        if not (self._link and self._link.is_open):
            raise self._offline()
        return self._link

    def connect(self, variables: Mapping[str, str] = {}) -> Link:
        """Return the link, logging in first if it is down. This blocks.

        `variables` are set for ssh, to send its prompts to another process.
        """
        with self._connecting:
            if not self.is_open:
                with self._relay("use", variables) as login:
                    if login.source.readline(len(READY)) != READY:
                        raise self._failure(login)
                self._link = Link(login.source, login.send, login.hang_up, self._offline(), self.name)
            return self.link

    def stop_service(self) -> bool:
        """End the host's service, whatever its version. Return whether one was running."""
        with self._relay("stop") as login:
            if (answer := login.source.readline(16)) not in (b"stopped\n", b"absent\n"):
                raise self._failure(login)
        with login.source:
            login.hang_up()
        return answer == b"stopped\n"

    def close(self) -> None:
        """Close the connection permanently, even in the middle of a login."""
        self._closed = True
        if self._login:
            self._login.hang_up()
        if self._link:
            self._link.close()

    def ask(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        """Call a function on the host and block until it returns.

        A lasting call is resumed once a lost link is back.
        """
        while True:
            try:
                return self.link.ask(function, *arguments)
            except Offline:
                if not (job := self._job_to_resume(function, arguments)):
                    raise
                self._await_link(job)

    async def call(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        while True:
            try:
                return await self.link.call(function, *arguments)
            except Offline:
                if not (job := self._job_to_resume(function, arguments)):
                    raise
                await job.run(self._await_link, job)

    def _job_to_resume(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Job | None:
        return messages.job_among(arguments) if function in LASTING and not self._closed else None

    def _await_link(self, job: Job) -> None:
        job.report(f"Out of touch with {self.name}, where it goes on")
        while not self.is_open:
            if self._closed:
                raise self._offline()
            job.pause(0.2)
            self._while_waiting()

    def _while_waiting(self) -> None:
        """Do nothing, since the owner of this object is expected to call `connect`. `Reconnecting` overrides this."""

    def _offline(self) -> Offline:
        return Offline(self.offline_text)

    @contextlib.contextmanager
    def _relay(self, purpose: str, variables: Mapping[str, str] = {}) -> Iterator[Login]:
        """Yield a login whose relay has this version and has been sent `purpose`.

        The login is closed if the block fails.
        """
        prompts = Prompts(self.prompter) if self.prompter else None
        program = self.host.program or ""
        if program.startswith("~/"):  # the login starts in the home folder, and its shell expands nothing in quotes
            program = f".{program[1:]}"
        with contextlib.ExitStack() as on_failure:
            with prompts.listening() if prompts else contextlib.nullcontext(variables) as asking:
                login = self._login = Login(self.host, _RELAY, program, variables=asking)
                on_failure.enter_context(login.source)
                on_failure.callback(login.hang_up)
                if self._closed:
                    raise self._offline()
                with login.within(_START_SECONDS * 4 if variables else PATIENCE_SECONDS, prompts):
                    login.await_shell(prompts)
                    self._check_version(login)
            with login.within(_START_SECONDS):
                with contextlib.suppress(OSError, ValueError):  # a failure shows as a missing answer
                    login.send(f"{purpose}\n".encode())
                yield login
            on_failure.pop_all()

    def _check_version(self, login: Login) -> None:
        for _ in range(50):  # a wrapper around the program may print a few lines of its own
            line = login.source.readline(200).decode("ascii", "replace")
            if not line or line.startswith(BANNER):
                break
        version, name = line.removeprefix(BANNER).strip(), self.name
        if version == messages.version():
            return
        if line.startswith(BANNER):
            theirs = "".join(filter(str.isprintable, version[:40]))
            raise NeedsInstall(
                self.host, f"{name} has version {theirs} of Llamadial, and this is {messages.version()}."
            )
        if login.status() == _SSH_FAILED or login.is_late:
            raise UserError(f"Llamadial on {name} does not answer. {login.last_words()}".strip())
        check_python(login)
        if login.status() in (126, 127):
            where = f" at {self.host.program}" if self.host.program else ""
            raise NeedsInstall(self.host, f"Llamadial is not installed on {name}{where}.")
        if login.has_said("There is no command") or login.has_said("invalid choice"):
            raise NeedsInstall(self.host, f"{name} has an older version of Llamadial.")
        raise NeedsInstall(self.host, f"Llamadial does not run on {name}. {login.last_words()}".strip())

    def _failure(self, login: Login) -> UserError:
        login.status()
        words = with_commands_on(self.name, login.last_words())
        return UserError(f"On {self.name}: {words or 'Llamadial’s service does not answer.'}")


class Reconnecting(Remote):
    """A remote host that logs in again by itself while it waits for a lasting call, since a command has nothing else to
    do that.
    """

    _tried = 0.0

    def _while_waiting(self) -> None:
        if time.monotonic() > self._tried + _RETRY_SECONDS:
            try:
                self.connect()
            except Refused:
                raise
            except UserError:
                self._tried = time.monotonic()


def check_python(login: Login) -> None:
    """Raise `Refused` if the login's script has ended in `FIND_PYTHON`."""
    if login.status() == _NO_PYTHON:
        found = re.fullmatch(r"Python [\d.]+", login.last_words())
        has = found[0] if found else "no Python"
        raise Refused(f"{login.host.name} has {has}, and Llamadial needs Python 3.11 or later there.")
