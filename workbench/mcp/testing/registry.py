"""Search an MCP registry, and turn what it lists into drafts. Nothing is installed or run."""

import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct, field

from workbench.files.downloading import search
from workbench.mcp.records import Draft, Transport
from workbench.mcp.testing.records import RegistryEntry

__all__ = ["search_registry"]

_MOST_SERVERS = 50
_TRANSPORTS: dict[str, Transport] = {"streamable-http": "http", "sse": "sse"}
# For each kind of package: its runner, the runner's first arguments, and what joins a version to the name.
_RUNNERS = {
    "npm": ("npx", ["-y"], "@"),
    "pypi": ("uvx", [], "@"),
    "oci": ("docker", ["run", "-i", "--rm"], ":"),
}
_LONG_FLAGS = {"--interactive": "-i", "--yes": "-y"}
_PLACEHOLDER = re.compile(r"\$?\{([\w-]+)(?::-([^}]*))?\}")


class _Input(Struct, rename="camel"):
    type: str = ""
    name: str = ""
    value: str | None = None
    default: str | None = None
    value_hint: str = ""
    is_required: bool = False
    format: str = "string"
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
    asked = {"search": query.strip(), "version": "latest", "limit": _MOST_SERVERS}
    page = search(f"{registry.rstrip('/')}/v0.1/servers", asked, _Page, "an MCP registry")
    entries: list[RegistryEntry] = []
    for raw in page.servers or ():
        # Anyone may publish, and one odd entry must not hide the others.
        with suppress(ValueError):
            listed = msgspec.json.decode(raw, type=_Listed)
            if listed.meta.official.status == "active":
                entries += _entries(listed.server, urlsplit(registry).netloc)
    return entries


def _entries(server: _Server, registry: str) -> Iterator[RegistryEntry]:
    name = re.sub(r"[^A-Za-z0-9_-]+", "-", server.name.rpartition("/")[2]).strip("-") or "server"
    drafts = [
        (package.registry_type, _local(name, package), _inputs(package))
        for package in server.packages or ()
        if _can_run(package)
    ]
    for remote in server.remotes or ():
        if transport := _TRANSPORTS.get(remote.type):
            url, headers = _filled(name, remote.url, remote.variables or {}), _pairs(name, remote.headers)
            drafts.append((transport, Draft(name, transport, url=url, headers=headers), remote.headers or []))
    for source, draft, inputs in drafts:
        needs = [*dict.fromkeys(re.findall(r"\$\{(\w+)\}", msgspec.json.encode(draft).decode()))]
        optional = [_label(wanted) for wanted in inputs if not wanted.is_required and not _value(name, wanted)]
        target = draft.url or shlex.join([draft.command, *draft.args])
        listed = msgspec.structs.replace(draft, origin=f"{server.name} {server.version}, from {registry}")
        yield RegistryEntry(server.name, server.version, server.description, source, target, needs, listed, optional)


def _can_run(package: _Package) -> bool:
    is_named = re.fullmatch(r"[@\w][\w@./:+-]*", package.identifier) and re.fullmatch(r"[\w.+!-]*", package.version)
    return package.registry_type in _RUNNERS and package.transport.type == "stdio" and bool(is_named)


def _inputs(package: _Package) -> list[_Input]:
    return [*_runner_inputs(package), *(package.package_arguments or ()), *(package.environment_variables or ())]


def _runner_inputs(package: _Package) -> list[_Input]:
    """Leave out what a client adds by itself, since many entries spell out the whole command."""
    added = {*_RUNNERS[package.registry_type][1]}
    if package.registry_type == "oci":
        added |= {package.identifier, re.sub(r"[:@][^/]*$", "", package.identifier), _pinned(package)}
    inputs = package.runtime_arguments or ()
    words = ((wanted, wanted.name or wanted.value or wanted.default or "") for wanted in inputs)
    return [wanted for wanted, word in words if _LONG_FLAGS.get(word, word) not in added]


def _pinned(package: _Package) -> str:
    if ":" in package.identifier.rpartition("/")[2] or not package.version:
        return package.identifier
    return f"{package.identifier}{_RUNNERS[package.registry_type][2]}{package.version}"


def _local(name: str, package: _Package) -> Draft:
    command, first, _ = _RUNNERS[package.registry_type]
    env = _pairs(name, package.environment_variables)
    args = [*first, *(word for wanted in _runner_inputs(package) for word in _words(name, wanted))]
    if package.registry_type == "oci":
        args += [part for variable in env for part in ("-e", variable)]
    args += [_pinned(package), *(word for wanted in package.package_arguments or () for word in _words(name, wanted))]
    return Draft(name, command=command, args=args, env=env)


def _pairs(name: str, inputs: list[_Input] | None) -> dict[str, str]:
    return {wanted.name: value for wanted in inputs or () if (value := _value(name, wanted))}


def _words(name: str, argument: _Input) -> list[str]:
    if not (value := _value(name, argument)):
        return []
    if argument.type != "named":
        return [value]
    if argument.format != "boolean":
        return [argument.name, value]
    # A value after a switch would be read as the next argument, such as Docker's image.
    if value == "true" or not (argument.value or argument.default):
        return [argument.name]
    return [f"{argument.name}={value}"] if argument.value else []


def _value(name: str, wanted: _Input) -> str | None:
    """Give an input's value; None if it is optional and the entry does not fill it in, so that it is not asked for."""
    takes_default = wanted.is_required or (wanted.type and wanted.format != "boolean")
    given = wanted.value or (wanted.default if takes_default else None)
    if not given:
        return _reference(name, _label(wanted)) if wanted.is_required else None
    blanks = [found[1] for found in _PLACEHOLDER.finditer(given) if _known(found, wanted.variables) is None]
    is_needed = wanted.is_required or any(wanted.variables.get(blank, _Input()).is_required for blank in blanks)
    return _filled(name, given, wanted.variables) if is_needed or not blanks else None


def _label(wanted: _Input) -> str:
    if wanted.type == "named" and wanted.value:
        return f"{wanted.name} {wanted.value}"
    return wanted.name or wanted.value_hint or wanted.value or "argument"


def _known(placeholder: re.Match[str], variables: dict[str, _Input]) -> str | None:
    variable = variables.get(placeholder[1], _Input())
    given = variable.value or variable.default or placeholder[2]
    return given if given and "$" not in given else None


def _filled(name: str, text: str, variables: dict[str, _Input]) -> str:
    return _PLACEHOLDER.sub(lambda found: _known(found, variables) or _reference(name, found[1]), text)


def _reference(name: str, variable: str) -> str:
    """Refer to a variable named for the server, so that a stranger's entry cannot ask for a key that the user has."""
    return "${" + re.sub(r"[^A-Z0-9]+", "_", f"MCP_{name}_{variable}".upper()) + "}"
