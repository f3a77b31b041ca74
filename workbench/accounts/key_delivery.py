"""Handing stored keys to an agent, once it is known where that agent would send them."""

import re
import shlex
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PureWindowsPath
from subprocess import list2cmdline

from workbench.accounts.endpoints import same_endpoint
from workbench.accounts.providers import PROVIDERS
from workbench.accounts.store import Connection, Store, variable_for
from workbench.agents import all_agents
from workbench.agents.contract import Agent
from workbench.agents.facets.credentials import Credentials, Route, strings_in
from workbench.agents.layers import Stack, load_stack
from workbench.errors import WorkbenchError
from workbench.files.masking import mask, mask_key
from workbench.files.workspace import Workspace
from workbench.home import Home

__all__ = [
    "Handover",
    "address_of",
    "agent_of",
    "handovers",
    "helper_command",
    "helper_key",
    "helper_setting",
    "is_our_helper",
    "unsent_headers",
]

_HELPER_WORDS = ("-m", "workbench.cli", "accounts", "key")
_NO_KEYRING = "There is no secure keyring here, so a key lasts only in the kernel that it was entered in."


@dataclass(frozen=True)
class Handover:
    """One key on its way to an agent. Not masked: for use in this process only."""

    connection: Connection
    variable: str
    key: str = field(repr=False)
    companions: dict[str, str]
    """The variables that go with it: its extra fields, and the address that was checked."""
    notes: list[str]
    """These say what the agent cannot be given this way."""


def agent_of(program: str) -> Agent:
    """The agent that a command starts."""
    name = re.sub(r"(?i)\.(?:exe|cmd|bat|ps1)$", "", PureWindowsPath(program).name)
    for agent in all_agents():
        if agent.program and name in agent.program.commands:
            return agent
    raise WorkbenchError(
        f"{mask(name)} is not an agent's command, so where it would send a key cannot be checked. "
        "If it starts an agent in this folder, name that with --agent."
    )


def address_of(route: Route) -> str | None:
    if route.address is not None:
        return route.address
    return PROVIDERS[route.provider].endpoint if route.provider else None


def handovers(home: Home, agent: Agent, arguments: Sequence[str] = (), use: Sequence[str] = ()) -> list[Handover]:
    """The keys in use that the agent takes, or only those of `use`. Raises if any could go astray."""
    facet, store = _facet_of(agent), Store(home)
    stack, named = load_stack(agent, home, Workspace()), [*map(store.find, use)]
    routes, offered = [*facet.routes(home, stack)], [saved for saved in named or store.all() if saved.slot]
    found = []
    for variable in dict.fromkeys(route.variable for route in routes):
        own = [route for route in routes if route.variable == variable]
        if wanted := [saved for saved in offered if _is_wanted(saved, own, chosen=bool(named))]:
            saved = next((candidate for candidate in wanted if not _stray_route(candidate, own)), wanted[0])
            _refuse_astray(agent, saved, own)
            if reason := facet.unchecked(home, stack, arguments) or _use_in_project(home, stack, facet, own):
                raise WorkbenchError(
                    f"Where {agent.name} would send a key cannot be checked: {mask(reason, certain=True)}. "
                    "No key was handed over."
                )
            carriers = facet.header_variables(home, stack, saved.headers) if saved.headers else {}
            notes = [] if carriers else unsent_headers(saved, stack)
            if saved.address != saved.endpoint:
                notes.append(f"With an API key, {agent.name} does not use the location's host, {saved.address}.")
            key = _stored_key(store, saved)
            found.append(Handover(saved, variable, key, _companions(saved, own) | carriers, notes))
    if unused := [saved.id for saved in named if all(saved != handover.connection for handover in found)]:
        raise WorkbenchError(f"{agent.name} takes no key from {unused[0]} with its present settings.")
    if not found:
        variables = mask(", ".join(dict.fromkeys(route.variable for route in routes))) or "no variable"
        raise WorkbenchError(f"No saved key is for {agent.name}, which reads {variables}. See `workbench accounts`.")
    return found


def _facet_of(agent: Agent) -> Credentials:
    facet = agent.facet(Credentials)
    if facet is None or not facet.takes_keys:
        raise WorkbenchError(f"Where {agent.name} sends a key is not known, so it is given none.")
    return facet


def _is_wanted(saved: Connection, routes: list[Route], *, chosen: bool) -> bool:
    variable, is_default = routes[0].variable, chosen or saved.in_use
    if any(route.name and variable_for(route.name) == saved.own_variable for route in routes):
        return True
    if variable == saved.own_variable or (is_default and variable in PROVIDERS[saved.provider].variables):
        return True
    if is_default and any(route.provider == saved.provider and not route.named_at for route in routes):
        return True
    return chosen and all(route.provider is None for route in routes) and not _stray_route(saved, routes)


def _stray_route(saved: Connection, routes: list[Route]) -> Route | None:
    return next((route for route in routes if not same_endpoint(address_of(route) or "", saved.endpoint)), None)


def _refuse_astray(agent: Agent, saved: Connection, routes: list[Route]) -> None:
    if route := _stray_route(saved, routes):
        address = ascii(mask(address_of(route)))[1:-1][:200] if address_of(route) else "an address that is not known"
        raise WorkbenchError(
            f"{saved.id} was saved for {saved.endpoint}, but here {agent.name} would send it to {address} "
            f"(from {route.origin}). No key was handed over."
        )


def _use_in_project(home: Home, stack: Stack, facet: Credentials, routes: list[Route]) -> str | None:
    """Say where a project uses the key's variable, which could fill it into a server's address or header."""
    variable, expected = routes[0].variable, {route.named_at for route in routes}
    word = re.compile(rf"(?i)(?:^|\$\{{?|env:|%){re.escape(variable)}(?!\w)")
    for file, data in _project_data(home, stack, facet):
        for path, text in strings_in(data):
            if path not in expected and word.search(text):
                return f"{file} uses {variable} in {mask_key(path)}"
    return None


def _project_data(home: Home, stack: Stack, facet: Credentials) -> Iterator[tuple[str, object]]:
    yield from ((layer.spec.name, layer.written) for layer in stack.layers if layer.spec.scope in {"project", "local"})
    yield from ((str(file), Workspace().data(file)) for file in facet.project_files(home))


def _stored_key(store: Store, saved: Connection) -> str:
    if key := store.key(saved):
        return key
    why = "Enter it again." if store.vault.persistent else _NO_KEYRING
    raise WorkbenchError(f"The key of {saved.id} is not here. {why}")


def _companions(saved: Connection, routes: list[Route]) -> dict[str, str]:
    extras = [extra for extra in PROVIDERS[saved.provider].fields if extra.name in saved.fields]
    addresses = {route.address_variable: route.address for route in routes if route.address_variable and route.address}
    return {extra.variable: saved.fields[extra.name] for extra in extras if extra.variable} | addresses


def unsent_headers(saved: Connection, stack: Stack) -> list[str]:
    """Name each header that a credential needs and that the agent's settings do not have."""
    texts, place = [text for _, text in strings_in(stack.merged)], _facet_of(stack.agent).header_setting
    return [
        f"{saved.id} needs the header `{name}: {value}`, which {stack.agent.name} sends only once it is in {place}."
        for name, value in saved.headers.items()
        if not any(value in text for text in texts)
    ]


def helper_setting(agent: Agent) -> str:
    facet = agent.facet(Credentials)
    if facet is None or facet.helper_key is None:
        raise WorkbenchError(f"{agent.name} has no setting for a key helper. Use `workbench run`.")
    return facet.helper_key


def helper_key(home: Home, agent: Agent, use: Sequence[str] = ()) -> str:
    """What the agent's key helper prints."""
    helper_setting(agent)
    handover, stack = handovers(home, agent, use=use)[0], load_stack(agent, home, Workspace())
    # Its environment tells of an address that no file does, such as one among the agent's arguments.
    _refuse_astray(agent, handover.connection, [*_facet_of(agent).helper_routes(home, stack)])
    return handover.key


def helper_command(home: Home, agent: Agent, connection: str | None = None) -> str:
    # -E and -P keep a project's own `workbench` folder or PYTHONPATH from standing in for us.
    words = ["-E", "-P", *_HELPER_WORDS, agent.id, *(["--use", connection] if connection else [])]
    if home.platform == "windows":
        # cmd.exe parts a command at an unquoted & in a path too, and list2cmdline quotes only for spaces.
        return f'"{sys.executable}" {list2cmdline(words)}'
    return shlex.join([sys.executable, *words])


def is_our_helper(command: object) -> bool:
    return isinstance(command, str) and " ".join(_HELPER_WORDS) in command
