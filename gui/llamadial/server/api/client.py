"""Asking a llama-server over HTTP."""

import asyncio
import importlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from llamadial.config.address import is_loopback, url_host
from llamadial.errors import UserError

if TYPE_CHECKING:
    import httpx

PATIENCE = 5.0  # seconds
CUT_SHORT = "The server stopped in the middle of a reply."
_PASTED_ENDS = ("/v1/chat/completions", "/v1/models", "/health", "/props", "/v1")


class NoAnswer(UserError):
    """No reply came. `refused` is true if the connection was refused or broke, and false for a timeout."""

    def __init__(self, message: str, refused: bool = True) -> None:
        super().__init__(message)
        self.refused = refused


class Rejected(UserError):
    """The server answered with an error. Its status is 503 while it loads."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


def parse_address(text: str) -> str:
    """Return the base URL for `8080`, `host:8080` or an endpoint's URL."""
    typed = text.strip()
    typed = f"127.0.0.1:{typed.lstrip(':')}" if typed.lstrip(":").isdecimal() else typed
    try:
        parts = urlsplit(typed if "://" in typed else f"http://{typed}")
        host, port = parts.hostname, parts.port
    except ValueError:
        host = None
    if not host or parts.scheme not in ("http", "https") or any(letter.isspace() for letter in typed):
        raise UserError(f"“{text[:80]}” is not an address. Write it like 127.0.0.1:8080.")
    path = parts.path.rstrip("/")
    path = next((path.removesuffix(end) for end in _PASTED_ENDS if path.endswith(end)), path)
    return f"{parts.scheme}://{url_host(host)}{f':{port}' if port else ''}{path}"


def is_local(url: str) -> bool:
    return is_loopback(urlsplit(url).hostname or "")


@dataclass
class Client:
    """Requests go straight to the server: proxy variables are ignored, and redirects are not followed."""

    url: str
    http: "httpx.AsyncClient" = field(repr=False)
    api_key: str | None = field(default=None, repr=False)

    @classmethod
    async def open(
        cls, url: str, api_key: str | None = None, socket: str | None = None, ours: bool = False
    ) -> "Client":
        """Make a client. The certificate of a server that is `ours` or on loopback is self-signed, and not checked."""

        def make() -> "httpx.AsyncClient":  # slow the first time, as is the first request without these imports
            import httpx

            for module in "httpcore", "anyio._backends._asyncio":
                importlib.import_module(module)
            verify = url.startswith("https") and not ours and not is_local(url)
            # The server closes idle connections, and a request that meets that moment would fail.
            limits = httpx.Limits(max_keepalive_connections=0)
            transport = httpx.AsyncHTTPTransport(verify=verify, uds=socket, limits=limits)
            headers = {b"Authorization": f"Bearer {api_key}".encode()} if api_key else {}
            try:
                return httpx.AsyncClient(base_url=url, headers=headers, transport=transport, trust_env=False)
            except (httpx.InvalidURL, UnicodeError) as error:
                raise UserError(f"“{url[:80]}” is not an address.") from error

        return cls(url, await asyncio.to_thread(make), api_key)

    async def get(self, path: str, timeout: float | None = None, /, **params: str) -> Any:
        return await self._ask("GET", path, timeout or PATIENCE, params=params)

    async def post(self, path: str, body: object = None, timeout: float | None = 30, **params: str) -> Any:
        return await self._ask("POST", path, timeout, params=params, json={} if body is None else body)

    async def stream(
        self, path: str, body: Mapping[str, object], on_line: Callable[[str], object], patience: float, **params: str
    ) -> None:
        """POST a streaming request, and call `on_line` for each line. `patience` is the longest silence, in seconds.

        It always reads to the end, since leaving early would leave httpx's generators to the garbage collector.
        """
        import httpx

        if self.http.is_closed:
            raise NoAnswer("The server has stopped.")
        request = self.http.stream("POST", path, params=params, json={**body, "stream": True}, timeout=patience)
        try:
            async with request as response:
                async for line in response.aiter_lines():
                    on_line(line)
                    if (task := asyncio.current_task()) and task.cancelling():  # the library can swallow a cancel
                        task.uncancel()
                        task.cancel()
        except httpx.TimeoutException as error:
            raise NoAnswer(f"The server was silent for {patience:.0f} seconds; it may be frozen.") from error
        except httpx.HTTPError as error:
            raise NoAnswer(CUT_SHORT) from error

    async def close(self) -> None:
        await self.http.aclose()

    async def __aenter__(self) -> "Client":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _ask(
        self, method: str, path: str, timeout: float | None, params: dict[str, str], json: Any = None
    ) -> Any:
        import httpx

        if self.http.is_closed:
            raise NoAnswer("The server has stopped.")
        try:
            reply = await self.http.request(method, path, params=params or None, json=json, timeout=timeout)
        except httpx.TimeoutException as error:
            raise NoAnswer(f"The server at {self.url} did not answer within {timeout:g} seconds.", False) from error
        except httpx.LocalProtocolError as error:
            raise UserError("The API key holds characters that cannot be sent.") from error
        except httpx.HTTPError as error:
            raise NoAnswer(f"No server answers at {self.url}.") from error
        try:
            body = reply.json()
        except (ValueError, RecursionError):
            raise Rejected(f"What answers at {self.url} is not llama-server.", reply.status_code) from None
        if reply.status_code == 401:
            raise Rejected(f"The server at {self.url} needs an API key, or another one.", 401)
        if not reply.is_success:
            problem = body.get("error") if isinstance(body, dict) else None
            detail = problem.get("message") if isinstance(problem, dict) else problem
            words = str(detail or reply.reason_phrase)[:300].rstrip(".")
            raise Rejected(f"The server answered {reply.status_code}: {words}.", reply.status_code)
        return body
