"""The command that tests MCP servers."""

import sys
from argparse import Namespace
from contextlib import redirect_stdout
from typing import TYPE_CHECKING

from workbench.core.commands import Commands, add_command, answer, open_workbench, print_json, print_table, say
from workbench.errors import WorkbenchError

if TYPE_CHECKING:
    from workbench.mcp.testing.records import Question, ServerTest
    from workbench.mcp.testing.service import McpTestingService

__all__ = ["register_test"]


def register_test(verbs: Commands) -> None:
    parser = add_command(verbs, "test", _run, "start MCP servers and list their tools")
    parser.add_argument("names", metavar="NAME", nargs="*", help="a server's name or id (default: all that are on)")
    parser.add_argument("--agent", help="only this agent's servers")
    parser.add_argument("--timeout", type=float, metavar="SECONDS", help="how long each may take (default: 30)")
    parser.add_argument("--yes", action="store_true", help="run the project's servers without asking")
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument("--sign-in", metavar="NAME", help="sign in to a server with OAuth, and test it")
    instead.add_argument("--sign-out", metavar="NAME", help="forget a server's sign-in")
    instead.add_argument("--calls", action="store_true", help="count calls to servers and skills in the logs")
    instead.add_argument("--search", metavar="TEXT", help="search the public MCP registry by name")
    parser.add_argument("--registry", metavar="URL", help="search this registry instead")


def _feature(options: Namespace) -> "McpTestingService":

    return open_workbench(options).services.mcp_testing


def _run(options: Namespace) -> int:
    if options.calls:
        return _calls(options)
    if options.search is not None:
        return _search(options)
    if options.sign_out:
        return _sign_out(options)
    return _sign_in(options) if options.sign_in else _test(options, options.names, options.agent, options.timeout)


def _test(options: Namespace, names: list[str], agent: str | None, timeout: float | None) -> int:
    """The status is 1 unless every server connected."""
    from workbench.mcp.testing.records import DEFAULT_TIMEOUT

    feature = _feature(options)
    ids = [each.id for each in feature.find(names, agent)]
    _ask(feature, ids, options)
    return _show(feature.test(ids, DEFAULT_TIMEOUT if timeout is None else timeout), options)


def _tell(text: str) -> None:
    with redirect_stdout(sys.stderr):
        say(text)


def _ask(feature: "McpTestingService", ids: list[str], options: Namespace) -> None:
    for question in feature.questions(ids):
        if options.yes or _agrees(question):
            feature.allow(question)


def _agrees(question: "Question") -> bool:
    why = "has changed since you allowed it" if question.changed else "comes from this project"
    facts = (repr(each)[1:-1] for each in (question.target, *question.details))
    _tell("\n  ".join([f"{question.name} {why} ({question.file}):", *facts]))
    if not sys.stdin.isatty():
        _tell("Add --yes to run it.")
        return False
    _tell("Run it? [y/N]")
    return sys.stdin.readline().strip().lower() in {"y", "yes"}


def _show(results: "list[ServerTest]", options: Namespace) -> int:
    if options.json:
        print_json(results)
    elif not results:
        say("No MCP server is on here.")
    else:
        header = ("server", "agent", "result", "sent", "tools", "ms", "~tokens")
        print_table(header, [(each.name, each.agent, each.state, *_figures(each)) for each in results], right_from=4)
        for name, message, stderr in {(each.name, each.message, each.stderr): 0 for each in results if not each.ok}:
            say("\n  ".join([f"\n{name}: {message}", *stderr.splitlines()]))
    return int(not all(each.ok for each in results))


def _figures(result: "ServerTest") -> tuple[str, ...]:
    if not result.ok:
        return ("",) * 4
    return result.sending, str(len(result.tools)), f"{result.latency_ms:,}", f"{result.tokens:,}"


def _sign_in(options: Namespace) -> int:
    feature = _feature(options)
    server = feature.remote(options.sign_in, options.agent)
    _ask(feature, [server.id], options)
    result = feature.sign_in(server.id, lambda url: _tell(f"Sign in with a browser on this computer: {url}"))
    if result.signed_in and not feature.keeps_sign_ins():
        _tell("There is no keyring here, so the sign-in ends with this command.")
    return _show([result], options)


def _sign_out(options: Namespace) -> int:
    feature = _feature(options)
    is_revoked = feature.sign_out(feature.remote(options.sign_out, options.agent).id)
    answer(
        options,
        {"revoked": is_revoked},
        "Signed out." if is_revoked else "No sign-in is kept now. The server did not confirm revoking one.",
    )
    return 0


def _calls(options: Namespace) -> int:
    rows = [row for row in _feature(options).use() if options.agent in (None, row.agent)]
    if options.json:
        print_json(rows)
    else:
        cells = [(row.kind, row.name, row.agent, row.wording) for row in rows]
        print_table(("kind", "name", "agent", "calls"), cells, right_from=3)
    return 0


def _search(options: Namespace) -> int:
    entries = _feature(options).search(options.search, options.registry)
    if options.json:
        print_json(entries)
    elif not entries:
        raise WorkbenchError("The registry lists no server by that name that can be added.")
    else:
        for entry in entries:
            say(f"{entry.name} {entry.version}: {entry.description}\n  {entry.target}")
            for title, names in {"Needs": entry.needs, "Optional, and left out": entry.optional}.items():
                if names:
                    say(f"  {title}: {', '.join(names)}")
    return 0
