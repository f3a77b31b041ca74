"""Start an agent, exchange ACP's `initialize` with the official SDK, and end all that it started."""

import asyncio
import logging
import shutil
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any, cast

import acp
from acp.schema import AgentCapabilities, Implementation, InitializeResponse
from pydantic import ValidationError

from workbench.agents.facets.external_agents import ConfiguredAgent
from workbench.errors import WorkbenchError
from workbench.external_agents.records import Handshake
from workbench.files.masking import is_secret_name
from workbench.home import Home
from workbench.mcp.records import Launch
from workbench.mcp.testing.processes import Family, StderrTail
from workbench.mcp.testing.results import cleaned, secrets_of, stderr_tail

__all__ = ["shake_hands"]

_POLL_SECONDS = 0.05
_EXITED = "It exited before it answered."

# Otherwise the SDK's tracebacks reach the terminal, quoting what an agent printed.
logging.getLogger("acp").addHandler(logging.NullHandler())


def shake_hands(
    home: Home, name: str, entry: ConfiguredAgent, timeout: float, report: Callable[[float, float], None]
) -> Handshake:
    """Test one agent. If `report` raises, or on an interrupt, the agent is ended first."""
    stop, family, started = threading.Event(), Family(), time.perf_counter()
    own_home = {"USERPROFILE" if home.platform == "windows" else "HOME": str(home.path)}
    env = {**acp.default_environment(), **home.environ, **own_home, **entry.env, **family.mark}
    answer, seconds, failure = None, 0.0, ""
    with StderrTail() as stderr, ThreadPoolExecutor(1) as thread:
        running = thread.submit(asyncio.run, _exchange(home, entry, env, family, stderr, stop))
        try:
            while wait([running], _POLL_SECONDS).not_done and (spent := time.perf_counter() - started) < timeout:
                report(spent, timeout)
        finally:
            stop.set()
        try:
            answer, seconds = running.result()
        except TimeoutError:
            failure = f"No answer within {timeout:g} s. Does it need a flag such as --acp?"
        except (WorkbenchError, OSError, ValueError, acp.RequestError) as error:
            failure = _explain(error)
        printed = stderr.finish()

    inherited = [value for variable, value in home.environ.items() if is_secret_name(variable)]
    secrets = secrets_of(Launch("stdio", command=entry.command, args=entry.args, env=entry.env), inherited)
    printed = stderr_tail(printed, secrets)
    if answer is None:
        return Handshake(name, ok=False, message=cleaned(failure, secrets), stderr=printed)
    info, is_ok = answer.agent_info, answer.protocol_version == acp.PROTOCOL_VERSION
    who = f"{info.title or info.name} {info.version}" if info else "It"
    message = f"{who} speaks ACP version {answer.protocol_version}"
    message += "." if is_ok else f", and this test only version {acp.PROTOCOL_VERSION}."
    sign_ins = [cleaned(method.name, secrets) for method in answer.auth_methods or ()]
    abilities = _abilities(answer.agent_capabilities or AgentCapabilities())
    return Handshake(name, is_ok, cleaned(message, secrets), round(seconds * 1000), abilities, sign_ins, printed)


async def _exchange(
    home: Home, entry: ConfiguredAgent, env: dict[str, str], family: Family, stderr: StderrTail, stop: threading.Event
) -> tuple[InitializeResponse, float]:
    command = str(home.expand(entry.command)) if entry.command.startswith("~") else entry.command
    if not (program := shutil.which(command, path=env.get("PATH"))):
        raise WorkbenchError(f"{entry.command} was not found, or cannot be run.")
    started, pipe = time.perf_counter(), asyncio.subprocess.PIPE
    # Not in the project: an agent may run a repository's plugins as it starts.
    process = await asyncio.create_subprocess_exec(
        program,
        *entry.args,
        stdin=pipe,
        stdout=pipe,
        stderr=stderr.file,
        env=env,
        cwd=home.path,
        start_new_session=True,
    )
    # We declare no capabilities, so the client needs no methods.
    connection = acp.connect_to_agent(cast("Any", object()), process.stdin, process.stdout)
    client = Implementation(name="agent-workbench", version="1")
    asking = asyncio.create_task(connection.initialize(acp.PROTOCOL_VERSION, client_info=client))
    try:
        family.gather()
        while not asking.done():
            # A child that holds its pipes open makes an agent that has crashed look hung.
            has_exited = process.returncode is not None
            await asyncio.wait([asking], timeout=_POLL_SECONDS)
            if not asking.done() and (has_exited or stop.is_set()):
                raise WorkbenchError(_EXITED) if has_exited else TimeoutError
        return asking.result(), time.perf_counter() - started
    finally:
        asking.cancel()
        await asyncio.to_thread(family.end)
        with suppress(Exception):
            await asyncio.wait_for(connection.close(), 1)
        with suppress(Exception):
            await asyncio.wait_for(process.communicate(b""), 1)


def _explain(error: Exception) -> str:
    match error:
        case ConnectionError():
            return _EXITED
        case acp.RequestError():
            return f"It refused the handshake: {error}"
        case ValidationError():
            return "Its answer is not an ACP handshake."
        case OSError():
            return f"It could not be started: {error.strerror}."
    return str(error)


def _abilities(has: AgentCapabilities) -> list[str]:
    prompts, mcp = has.prompt_capabilities, has.mcp_capabilities
    abilities = {
        "resumes sessions": has.load_session,
        "images": prompts and prompts.image,
        "audio": prompts and prompts.audio,
        "embedded context": prompts and prompts.embedded_context,
        "MCP over HTTP": mcp and mcp.http,
        "MCP over SSE": mcp and mcp.sse,
    }
    return [name for name, is_there in abilities.items() if is_there]
