"""Fetching from the web, with a size limit, progress, cancellation, and errors that name their cause."""

import atexit
import contextlib
import functools
import hashlib
import io
import os
import re
import shutil
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar
from urllib.parse import urlsplit

import msgspec

from llamadial import __version__
from llamadial.base.files import MAX_TEXT_BYTES, decode, reason
from llamadial.base.host import on_host
from llamadial.base.jobs import Job
from llamadial.base.units import MIB, size_text
from llamadial.errors import UserError

if TYPE_CHECKING:
    import httpx

T = TypeVar("T")
TIMEOUT = 20  # seconds of silence
RETRY_PAUSES = (0.5, 2.0, 5.0, 10.0)  # between tries that bring no new bytes
PARTIAL = ".incomplete"  # ends the name of a file until it is whole and verified
_LONGEST_PAUSE = 310  # seconds; Hugging Face counts requests over five minutes
_FETCH_SECONDS = 300
_MAX_JSON_BYTES = 16 * MIB
_RESERVE = 256 * MIB  # a download leaves this much of the disk free
_SPAN = 16 * 2**30  # the most asked for at once: Hugging Face's network refuses replies over 50 GB
_STATUS_TEXTS = {
    401: "it wants a login",
    403: "access is refused",
    404: "there is nothing at that address",
    429: "it has had too many requests, so try again later",
}


class Unreachable(UserError):
    """There is no connection, or it broke."""

    is_temporary, wait = True, 0


class Refused(UserError):
    """An HTTP error. `headers` has lower-case names."""

    def __init__(self, host: str, status: int, headers: Mapping[str, str]) -> None:
        cause = _STATUS_TEXTS.get(status, "it has a problem, so try again later" if status >= 500 else "it refused")
        super().__init__(f"{host} answered {status}: {cause}.")
        self.status, self.headers = status, headers

    @property
    def is_temporary(self) -> bool:
        return self.status in (408, 429) or self.status >= 500

    @property
    def wait(self) -> int:
        """Return the seconds that the server asks us to wait, in Retry-After or in Hugging Face's RateLimit."""
        limit = self.headers.get("ratelimit", "") if self.status == 429 else ""
        match = re.fullmatch("([0-9]{1,9})", self.headers.get("retry-after", "")) or re.search(
            r"\bt=([0-9]{1,9})", limit
        )
        return int(match[1]) if match else 0


def with_retries(request: Callable[[], T], unattended: bool = False, pause: Callable[[float], None] = time.sleep) -> T:
    """Return the result of `request`, repeating it while the server is busy.

    Someone who is watching gets an error within seconds. `unattended` work, such as a download, tries more often,
    waits as long as the server asks, and also outlasts a lost connection.
    """
    retried = (Refused, Unreachable) if unattended else (Refused,)
    longest = _LONGEST_PAUSE if unattended else RETRY_PAUSES[-1] + 1
    for seconds in RETRY_PAUSES if unattended else RETRY_PAUSES[:2]:
        try:
            return request()
        except retried as error:
            if not error.is_temporary or error.wait > longest:
                raise
            pause(max(seconds, error.wait))
    return request()


def fetch(url: str, limit: int = MAX_TEXT_BYTES, headers: Mapping[str, str] = {}, job: Job | None = None) -> bytes:
    job, body, deadline = job or Job(), bytearray(), time.monotonic() + _FETCH_SECONDS
    with _get(url, headers) as reply:
        length = reply.headers.get("content-length", "")
        total = int(length) if re.fullmatch(r"[0-9]{1,18}", length) else None
        for chunk in reply.iter_bytes():
            body += chunk
            if max(len(body), total or 0) > limit:
                raise UserError(f"The reply from {reply.url.host} is larger than the limit of {limit / MIB:g} MiB.")
            if time.monotonic() > deadline:
                raise Unreachable(f"{reply.url.host} is answering too slowly.")
            job.report(f"Fetching from {reply.url.host}", len(body), total)
    return bytes(body)


def fetch_text(url: str, limit: int = MAX_TEXT_BYTES, headers: Mapping[str, str] = {}) -> str:
    return decode(fetch(url, limit, headers))


def fetch_json(url: str, kind: type[T], headers: Mapping[str, str] = {}) -> T:
    try:
        return msgspec.json.decode(fetch(url, _MAX_JSON_BYTES, headers), type=kind)
    except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
        host = urlsplit(url).hostname
        raise UserError(f"The reply from {host} makes no sense. A proxy or a login page may be in the way.") from error


def fetch_range(url: str, start: int, size: int, headers: Mapping[str, str] = {}) -> bytes:
    body = bytearray()
    with _get(url, {**headers, "Range": f"bytes={start}-{start + size - 1}"}) as reply:
        if _start_of(reply) != start:
            raise UserError(f"{reply.url.host} does not serve parts of a file.")
        for chunk in reply.iter_bytes():
            body += chunk
            if len(body) >= size:
                break
    return bytes(body[:size])


def describe(url: str, headers: Mapping[str, str] = {}) -> tuple[int | None, dict[str, str]]:
    """Return a remote file's size, and the headers of every reply on the way to it."""
    with _get(url, {**headers, "Range": "bytes=0-0"}) as reply:
        said = {name: value for step in (reply, *reply.history) for name, value in step.headers.items()}
        return int(length) if re.fullmatch("[0-9]{1,15}", length := _whole_length(reply)) else None, said


def download(
    url: str,
    target: Path,
    size: int,
    sha256: str | None,
    progress: Callable[[int], None],
    headers: Mapping[str, str] = {},
    pause: Callable[[float], None] = time.sleep,
) -> None:
    """Bring a file of known size to `target`, which appears only when it is whole and verified.

    What has arrived survives any failure, and the next call goes on from there. The caller keeps other writers away.
    `progress` gets the bytes so far; it and `pause` may raise to cancel.
    """
    partial = partial_of(target)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("a+b") as file:
            transfer = _Transfer(file, size, progress)
            while transfer.done < size:
                with_retries(lambda: transfer.advance(url, headers), unattended=True, pause=pause)
            file.flush()
            os.fsync(file.fileno())
        if sha256 and transfer.digest.hexdigest() != sha256.lower():
            partial.unlink()
            raise UserError("The download does not match its published SHA-256, so it was discarded. Try again.")
        partial.replace(target)
    except OSError as error:
        raise UserError(f"Cannot save to {target.parent}: {reason(error)}. What has arrived is kept.") from error


def partial_of(target: Path) -> Path:
    return target.with_name(target.name + PARTIAL)


def arrived(target: Path) -> int:
    """Return how many bytes of an unfinished download to this target are on disk."""
    try:
        return partial_of(target).stat().st_size
    except OSError:
        return 0


def check_space(folder: Path, size: int) -> None:
    free = free_space(folder)
    if free is not None and size and size + _RESERVE > free:
        raise UserError(
            f"There is not enough disk space in {folder}: {size_text((size + _RESERVE) / MIB)} is needed "
            f"and {size_text(free / MIB)} is free."
        )


@on_host
def free_space(folder: Path) -> int | None:
    """Return the free bytes on the disk where the folder is, or would be."""
    for place in folder, *folder.parents:
        with contextlib.suppress(OSError):
            return shutil.disk_usage(place).free
    return None


class _Transfer:
    """Appends to a file and hashes it on the way, starting with what an earlier run left there."""

    def __init__(self, file: io.BufferedRandom, size: int, progress: Callable[[int], None]) -> None:
        self.file, self.size, self.progress = file, size, progress
        self.digest, self.done = hashlib.sha256(), 0
        if file.seek(0, os.SEEK_END) > size:
            file.truncate(0)
        file.seek(0)
        while chunk := file.read(4 * MIB):
            self._count(chunk)

    def advance(self, url: str, headers: Mapping[str, str]) -> None:
        """Fetch more of the file. A connection that breaks is an error only if it brought no new bytes."""
        before = self.done
        try:
            self._pull(url, headers)
        except Unreachable:
            if self.done == before:
                raise

    def _pull(self, url: str, headers: Mapping[str, str]) -> None:
        end = min(self.done + _SPAN, self.size)
        with _get(url, {**headers, "Range": f"bytes={self.done}-{end - 1}"}) as reply:
            _check_is_file(reply, self.size)
            repeated = 0
            if reply.status_code != 206:  # the whole file is coming
                repeated, end = self.done, self.size
            elif _start_of(reply) != self.done:
                raise UserError(f"{reply.url.host} sent another part of the file than was asked for.")
            for received in reply.iter_bytes():
                chunk, repeated = received[repeated:], max(repeated - len(received), 0)
                if self.done + len(chunk) > self.size:
                    raise UserError(f"{reply.url.host} sent more than the {size_text(self.size / MIB)} announced.")
                self.file.write(chunk)
                self._count(chunk)
            if self.done < end:
                raise Unreachable(f"The connection to {reply.url.host} ended early.")

    def _count(self, chunk: bytes) -> None:
        self.digest.update(chunk)
        self.done += len(chunk)
        self.progress(self.done)


def _check_is_file(reply: "httpx.Response", size: int) -> None:
    """Refuse a reply that is not the file. A hotel's or a proxy's login page answers every address with success."""
    length = _whole_length(reply)
    if length != str(size) and (length.isdecimal() or reply.headers.get("content-type", "").startswith("text/html")):
        raise UserError(
            f"{reply.url.host} sent something else than the file. A proxy or a login page may be in the way. "
            "What has arrived is kept."
        )


def _whole_length(reply: "httpx.Response") -> str:
    return str(reply.headers.get("content-range" if reply.status_code == 206 else "content-length", "")).split("/")[-1]


def _start_of(reply: "httpx.Response") -> int:
    match = re.match(r"bytes ([0-9]{1,18})-", reply.headers.get("content-range", ""))
    return int(match[1]) if match and reply.status_code == 206 else 0


@contextlib.contextmanager
def _get(url: str, headers: Mapping[str, str]) -> Iterator["httpx.Response"]:
    """Stream a GET, following redirects, on which httpx drops credentials.

    Messages name only the host, since an address may hold a secret.
    """
    import httpx

    host = "the server"
    try:
        address = httpx.URL(url)
        if address.scheme not in ("http", "https") or not address.host:
            raise UserError("That is not a web address: it should start with https://.")
        host = address.host
        with _client().stream("GET", address, headers=headers, timeout=TIMEOUT) as reply:
            if not reply.is_success:
                raise Refused(reply.url.host, reply.status_code, dict(reply.headers))
            yield reply
    except (httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.LocalProtocolError, UnicodeError) as error:
        raise UserError("That is not a valid web address.") from error
    except httpx.TimeoutException as error:
        raise Unreachable(f"{host} did not answer within {TIMEOUT} seconds. Check your connection.") from error
    except httpx.ConnectError as error:
        cause = "its certificate is not trusted" if "CERTIFICATE" in str(error) else "you may be offline"
        raise Unreachable(f"Cannot reach {host}: {cause}.") from error
    except httpx.TransportError as error:
        raise Unreachable(f"The connection to {host} broke.") from error
    except httpx.HTTPError as error:
        raise UserError(f"Cannot read the reply from {host}: {str(error).rstrip('.').lower()}.") from error


@functools.cache
def _client() -> "httpx.Client":
    """Return the one client of this process, which reuses connections and keeps no cookies."""
    from http.cookiejar import CookieJar, DefaultCookiePolicy

    import httpx

    headers = {"User-Agent": f"llamadial/{__version__}", "Accept-Encoding": "identity"}
    cookies = CookieJar(DefaultCookiePolicy(allowed_domains=()))
    client = httpx.Client(headers=headers, cookies=cookies, follow_redirects=True)
    atexit.register(client.close)
    return client
