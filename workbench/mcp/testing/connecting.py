"""Connect to one server with the SDK, and list its tools. What comes back is not yet masked."""

import logging
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any

import anyio
import anyio.to_thread
import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.oauth import AuthorizationRequiredError, OAuthError, PreRegistrationRequiredError
from mcp.client.sse import sse_client
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import ConnectionClosedError, MCPError

from workbench.errors import WorkbenchError
from workbench.files.disk import is_dir
from workbench.home import Home
from workbench.mcp.records import Launch
from workbench.mcp.testing.processes import Family, StderrTail
from workbench.mcp.testing.records import State
from workbench.mcp.testing.sign_ins import SignIn

__all__ = ["Answer", "Probe"]

_MOST_TOOLS = 10_000
# Method not found, and unsupported version: how a server without the handshake answers it.
_NO_HANDSHAKE = (-32601, -32022)
# Beyond the SDK's few, what a package runner needs to reach the network.
_PASSED_ON = {
    *("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"),
    *("PATH", "LANG", "TMPDIR", "XDG_RUNTIME_DIR", "DOCKER_HOST"),
}

# Otherwise the SDK's tracebacks reach the terminal, quoting what a server printed.
logging.getLogger("mcp").addHandler(logging.NullHandler())


@dataclass
class Answer:
    """What a probe found, not yet masked. `seconds` run from the start to the last page of tools."""

    state: State = "failed"
    message: str = ""
    tools: list[dict[str, Any]] = field(default_factory=list)
    seconds: float = 0
    stderr: str = ""
    tokens: list[str] = field(default_factory=list)
    """The OAuth tokens that were used."""


class Probe:
    """One test of one launch."""

    def __init__(self, home: Home, launch: Launch, timeout: float, open_url: Callable[[str], object] | None) -> None:
        self._home, self._launch, self._timeout = home, launch, timeout
        self._has_own_key = any(name.lower() == "authorization" for name in launch.headers)
        is_open = launch.transport != "stdio" and not self._has_own_key
        self._sign_in = SignIn(home, launch.url, open_url) if is_open else None
        self._answer = Answer()
        self._status = 0
        self._printed_other_text = False

    async def run(self) -> Answer:
        answer, started = self._answer, time.perf_counter()
        answer.message = f"No answer within {self._timeout:g} s."
        with anyio.move_on_after(self._timeout):
            for mode in ("legacy", "auto"):
                try:
                    await self._list_tools(mode, started)
                except Exception as error:  # noqa: BLE001 - a server can fail in any way
                    causes = [*_causes(error)]
                    if answer.state == "ok":
                        break
                    if mode == "legacy" and any(getattr(cause, "code", 0) in _NO_HANDSHAKE for cause in causes):
                        continue
                    answer.state, answer.message = self._explain(causes)
                break
        if answer.state != "ok" and self._printed_other_text:
            answer.message += " It sent text that is not MCP; a server's own messages belong on stderr."
        await self._note_tokens()
        return answer

    async def _note_tokens(self) -> None:
        # A locked keyring is no reason to fail a server that needs no sign-in.
        with suppress(WorkbenchError):
            self._answer.tokens += await anyio.to_thread.run_sync(self._sign_in.tokens) if self._sign_in else []

    async def _list_tools(self, mode: str, started: float) -> None:
        transport = self._process() if self._launch.transport == "stdio" else self._remote()
        tools: list[dict[str, Any]] = []
        # Agents open with the handshake, and some servers quit at anything else.
        async with Client(transport, mode=mode, cache=None, message_handler=self._on_message) as client:
            cursor = None
            while client.server_capabilities.tools is not None:
                page = await client.list_tools(cursor=cursor)
                tools += [tool.model_dump(mode="json", by_alias=True, exclude_none=True) for tool in page.tools]
                if len(tools) > _MOST_TOOLS:
                    raise WorkbenchError(f"It lists more than {_MOST_TOOLS:,} tools.")
                if not (cursor := page.next_cursor):
                    break
            self._answer.state, self._answer.tools, self._answer.seconds = "ok", tools, time.perf_counter() - started

    async def _on_message(self, message: object) -> None:
        self._printed_other_text |= isinstance(message, ValueError)

    @asynccontextmanager
    async def _process(self) -> AsyncIterator[Any]:
        launch, home, family = self._launch, self._home, Family()
        folder = home.expand(launch.cwd) if launch.cwd else home.cwd
        if not is_dir(folder):
            raise WorkbenchError(f"Its working folder, {folder}, does not exist.")
        env = {name: value for name, value in home.environ.items() if name.upper() in _PASSED_ON}
        env |= {"USERPROFILE" if home.platform == "windows" else "HOME": str(home.path)} | launch.env | family.mark
        server = StdioServerParameters(command=launch.command, args=launch.args, env=env, cwd=folder)
        with StderrTail() as stderr:
            try:
                async with stdio_client(server, errlog=stderr.file) as streams:
                    family.gather()
                    try:
                        yield streams
                    except anyio.get_cancelled_exc_class():
                        # A child that holds its pipes open makes a server that has crashed look hung.
                        if not family.has_server():
                            self._answer.message = "It exited before it listed its tools."
                        await _to_the_end(family.end)
                        raise
                    finally:
                        family.gather()
            finally:
                await _to_the_end(family.end)
                self._answer.stderr = await _to_the_end(stderr.finish)

    @asynccontextmanager
    async def _remote(self) -> AsyncIterator[Any]:
        launch, sign_in = self._launch, self._sign_in
        if not launch.url.lower().startswith(("http://", "https://")):
            raise WorkbenchError("Its URL does not start with http:// or https://.")
        await self._note_tokens()
        auth = sign_in.auth() if sign_in and (sign_in.open_url or self._answer.tokens) else None

        def client(**_: object) -> httpx2.AsyncClient:
            hooks = {"response": [self._on_response]}
            # The test's own limit is the only one.
            return httpx2.AsyncClient(headers=launch.headers, auth=auth, event_hooks=hooks, timeout=self._timeout + 1)

        async with AsyncExitStack() as stack:
            if launch.transport == "sse":
                transport = sse_client(launch.url, httpx_client_factory=client)  # type: ignore[arg-type]
            else:
                transport = streamable_http_client(launch.url, http_client=await stack.enter_async_context(client()))
            yield await stack.enter_async_context(transport)

    async def _on_response(self, response: httpx2.Response) -> None:
        # The SDK turns a refusal into a general error. Streamable HTTP may refuse its GET and DELETE harmlessly.
        if response.request.method == "POST" or self._launch.transport == "sse":
            self._status = response.status_code

    def _explain(self, causes: list[BaseException]) -> tuple[State, str]:
        for cause in causes:
            if isinstance(cause, AuthorizationRequiredError):
                return "needs sign-in", "The sign-in is no longer accepted. Sign in again."
            if isinstance(cause, PreRegistrationRequiredError):
                return "failed", "It signs in only clients that were registered beforehand, so it cannot be tested."
            if isinstance(cause, OAuthError):
                return "needs sign-in", f"The sign-in failed: {cause}."
        if self._status == HTTPStatus.UNAUTHORIZED and not self._has_own_key:
            return "needs sign-in", "It asks for a sign-in or a key (HTTP 401)."
        if self._status >= HTTPStatus.MULTIPLE_CHOICES:
            return "failed", _refusal(self._status, self._launch)
        return "failed", _failure(causes, self._launch)


async def _to_the_end(work: Callable[[], Any]) -> Any:
    with anyio.CancelScope(shield=True):
        return await anyio.to_thread.run_sync(work)


def _causes(error: BaseException) -> Iterator[BaseException]:
    if isinstance(error, BaseExceptionGroup):
        for inner in error.exceptions:
            yield from _causes(inner)
        return
    yield error
    if error.__cause__:
        yield from _causes(error.__cause__)


def _refusal(status: int, launch: Launch) -> str:
    if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
        return f"It refused the credentials (HTTP {status})."
    if status in (HTTPStatus.BAD_REQUEST, HTTPStatus.NOT_FOUND, HTTPStatus.METHOD_NOT_ALLOWED):
        other = "streamable HTTP" if launch.transport == "sse" else "SSE"
        return f"It answered HTTP {status}. Check the URL, and whether the server uses {other}."
    return f"It answered HTTP {status}."


def _failure(causes: list[BaseException], launch: Launch) -> str:
    first, is_local = causes[0], launch.transport == "stdio"
    if is_local and isinstance(first, OSError):
        why = "was not found" if isinstance(first, FileNotFoundError) else f"cannot be started: {first.strerror}"
        return f"The command {launch.command} {why}."
    if network := next((cause for cause in causes if isinstance(cause, httpx2.TransportError)), None):
        # The text of this one quotes the header.
        is_ours = isinstance(network, httpx2.LocalProtocolError)
        return "One of its headers is not valid." if is_ours else f"It cannot be reached: {_text(network)}."
    if isinstance(first, ConnectionClosedError):
        return f"It {'exited' if is_local else 'closed the connection'} before it listed its tools."
    if isinstance(first, MCPError):
        return f"It answered with an error: {first}"
    return str(first) if isinstance(first, WorkbenchError) else f"It could not be tested: {_text(first)}"


def _text(error: BaseException) -> str:
    # A validation error goes on to quote its input, cut short where masking cannot follow.
    return str(error).partition("\n")[0].rstrip(".") or type(error).__name__
