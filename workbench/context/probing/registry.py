"""Search an MCP registry, and turn what it lists into drafts. Nothing is installed or run."""

import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct, field

from workbench.context.mcp.models import Draft, Transport
from workbench.context.probing.models import RegistryEntry
from workbench.downloading import search

__all__ = ["MOST_SERVERS", "search_registry"]

MOST_SERVERS = 50
_TRANSPORTS: dict[str, Transport] = {"streamable-http": "http", "sse": "sse"}
# For each kind of package: its runner, the runner's first arguments, and what joins a version to the name.
_RUNNERS = {
    "npm": ("npx", ["-y"], "@"),
    "pypi": ("uvx", [], "@"),
    "oci": ("docker", ["run", "-i", "--rm"], ":"),
}
_PLACEHOLDER = re.compile(r"\$?\{([\w-]+)(?::-[^}]*)?\}")


class _Input(Struct, rename="camel"):
    type: str = ""
    name: str = ""
    value: str | None = None
    default: str | None = None
    value_hint: str = ""
    is_required: bool = False
    is_secret: bool = False
    variables: "dict[str, _Input]" = {}


class _Remote(Struct, frozen=True):
    type: str = "stdio"
    url: str = ""
    headers: list[_Input] | None = None
    variables: dict[str, _Input] | None = None


class _Package(Struct, rename="camel"):
    registry_type: str = ""
    identifier: str = ""
    version: str = ""
    transport: _Remote = _Remote()
    runtime_arguments: list[_Input] | None = None
    package_arguments: list[_Input] | None = None
    environment_variables: list[_Input] | None = None


class _Server(Struct):
    name: str
    description: str = ""
    version: str = ""
    packages: list[_Package] | None = None
    remotes: list[_Remote] | None = None


class _Official(Struct, frozen=True):
    status: str = "active"


class _Meta(Struct, frozen=True):
    official: _Official = field(default=_Official(), name="io.modelcontextprotocol.registry/official")


class _Listed(Struct):
    server: _Server
    meta: _Meta = field(default=_Meta(), name="_meta")


class _Page(Struct):
    servers: list[msgspec.Raw] | None


def search_registry(registry: str, query: str) -> list[RegistryEntry]:
    """The latest version of the first servers whose names hold `query`."""
    asked = {"search": query.strip(), "version": "latest", "limit": MOST_SERVERS}
    page = search(f"{registry.rstrip('/')}/v0.1/servers", asked, _Page, "an MCP registry")
    entries: list[RegistryEntry] = []
    for raw in page.servers or ():
        # Anyone may publish, and one odd entry must not hide the others.
        with suppress(ValueError):
            listed = msgspec.json.decode(raw, type=_Listed)
            entries += (
                _entries(listed.server, urlsplit(registry).netloc) if listed.meta.official.status == "active" else ()
            )
    return entries


def _entries(server: _Server, registry: str) -> Iterator[RegistryEntry]:
    name = re.sub(r"[^A-Za-z0-9_-]+", "-", server.name.rpartition("/")[2]).strip("-") or "server"
    drafts = [(each.registry_type, _local(name, each)) for each in server.packages or () if _can_run(each)]
    for remote in server.remotes or ():
        if transport := _TRANSPORTS.get(remote.type):
            headers = {each.name: value for each in remote.headers or () if (value := _value(name, each))}
            url = _filled(name, remote.url, remote.variables or {})
            drafts.append((transport, Draft(name, transport, url=url, headers=headers)))
    for source, draft in drafts:
        needs = [*dict.fromkeys(re.findall(r"\$\{(\w+)\}", msgspec.json.encode(draft).decode()))]
        target = draft.url or shlex.join([draft.command, *draft.args])
        listed = msgspec.structs.replace(draft, origin=f"{server.name} {server.version}, from {registry}")
        yield RegistryEntry(server.name, server.version, server.description, source, target, needs, listed)


def _can_run(package: _Package) -> bool:
    is_named = re.fullmatch(r"[@\w][\w@./:+-]*", package.identifier) and re.fullmatch(r"[\w.+!-]*", package.version)
    return package.registry_type in _RUNNERS and package.transport.type == "stdio" and bool(is_named)


def _local(name: str, package: _Package) -> Draft:
    command, first, joint = _RUNNERS[package.registry_type]
    env = {each.name: value for each in package.environment_variables or () if (value := _value(name, each))}
    own = _arguments(name, package.runtime_arguments)
    args = [*first, *(each for each in own if each not in first)]
    if package.registry_type == "oci":
        args += [part for variable in env for part in ("-e", variable)]
    is_pinned = ":" in package.identifier.rpartition("/")[2] or not package.version
    args.append(package.identifier if is_pinned else f"{package.identifier}{joint}{package.version}")
    return Draft(name, command=command, args=[*args, *_arguments(name, package.package_arguments)], env=env)


def _arguments(name: str, inputs: list[_Input] | None) -> list[str]:
    values = ((each, _value(name, each)) for each in inputs or ())
    return [part for each, value in values if value for part in ([each.name] if each.type == "named" else []) + [value]]


def _value(name: str, wanted: _Input) -> str | None:
    """None for what is optional and has no fixed value."""
    given = wanted.value or (wanted.default if wanted.is_required or wanted.type else None)
    if given:
        return _filled(name, given, wanted.variables)
    return _reference(name, wanted.name or wanted.value_hint or "argument") if wanted.is_required else None


def _filled(name: str, text: str, variables: dict[str, _Input]) -> str:
    def fill(found: re.Match[str]) -> str:
        known = variables.get(found[1], _Input())
        given = known.value or known.default
        return given if given and "$" not in given else _reference(name, found[1])

    return _PLACEHOLDER.sub(fill, text)


def _reference(name: str, variable: str) -> str:
    """Named for the server, so that a stranger's entry cannot ask for a key that the user already has."""
    return "${" + re.sub(r"[^A-Z0-9]+", "_", f"MCP_{name}_{variable}".upper()) + "}"
