"""Test MCP servers, sign in to them, see which are used, and find more. All of it only on request."""

import hmac
import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from workbench.agents.facets.instructions import model_of
from workbench.core.declaring import served
from workbench.core.feature import Feature
from workbench.errors import WorkbenchError
from workbench.mcp.records import Launch, ServerInfo
from workbench.mcp.testing.consent import Consents, identity
from workbench.mcp.testing.records import DEFAULT_TIMEOUT, Question, RegistryEntry, ServerTest, Use

if TYPE_CHECKING:
    from workbench.mcp.service import McpService
    from workbench.mcp.testing.connecting import Answer

__all__ = ["McpTestingService"]

Report = Callable[[float, float], None]

PUBLIC_REGISTRY = "https://registry.modelcontextprotocol.io"
_SIGN_IN_SECONDS = 300
_REVOKE_SECONDS = 10
_LONGEST_TIMEOUT = 3600
# A launch holds secrets, which could be guessed from a digest without a key.
_KEY = os.urandom(32)


def _quiet(*_: object) -> None:
    pass


class McpTestingService(Feature):
    """`report` is called often with how much is done, and of how much. It may raise, to cancel."""

    name = "mcp-test"

    @property
    def _mcp(self) -> "McpService":
        from workbench.mcp.service import McpService

        return self.computer.feature(McpService)

    @served
    def find(self, names: Sequence[str] = (), agent: str | None = None) -> list[ServerInfo]:
        """Servers by id or name. With no names, all that an agent would start here."""
        servers = self._mcp.servers(agent)
        if not names:
            return [each for each in servers if each.enabled]
        called: dict[str, list[ServerInfo]] = {}
        for each in servers:
            for name in (each.id, each.name):
                called.setdefault(name, []).append(each)
        if unknown := [name for name in names if name not in called]:
            raise WorkbenchError(f"There is no MCP server {unknown[0]}. `workbench mcp list` shows them.")
        return [*{each.id: each for name in names for each in called[name]}.values()]

    @served
    def revisions(self) -> dict[str, str]:
        """Give each server's id a mark that changes whenever an earlier test of it would no longer hold."""
        return {
            server.id: hmac.digest(
                _KEY, repr((identity(launch), launch.missing, server.enabled)).encode(), "sha256"
            ).hex()
            for server, launch in self._mcp.launches()
        }

    @served
    def test(
        self,
        ids: Sequence[str],
        timeout: float = DEFAULT_TIMEOUT,
        report: Report = _quiet,
        on_result: Callable[[ServerTest], object] = _quiet,
    ) -> list[ServerTest]:
        """In parallel; `on_result` gets each as it ends. A project's server waits for `allow`."""
        from workbench.mcp.testing.results import log_result

        if not 0 < timeout <= _LONGEST_TIMEOUT:
            raise WorkbenchError(f"The timeout must be above 0 and at most {_LONGEST_TIMEOUT} seconds.")
        servers, results = self.find(ids) if ids else [], {}

        def finish(result: ServerTest) -> None:
            results[result.id] = result
            on_result(result)

        alike: dict[str, list[tuple[ServerInfo | None, Launch]]] = {}
        for server, launch in zip(servers, self._prepare(servers), strict=True):
            if isinstance(launch, ServerTest):
                log_result(self.home, launch)
                finish(launch)
            else:
                alike.setdefault(identity(launch), []).append((server, launch))
        self._run([*alike.values()], timeout, report, finish)
        return [results[server.id] for server in servers]

    def verify(self, launch: Launch, timeout: float = DEFAULT_TIMEOUT, report: Report = _quiet) -> ServerTest:
        """For use in this process only, since a launch holds secrets."""
        if launch.missing:
            return ServerTest("", "", "new server", "failed", _unset(launch))
        results: list[ServerTest] = []
        self._run([[(None, launch)]], timeout, report, results.append)
        return results[0]

    @served
    def verify_draft(
        self, agent: str, draft: dict[str, Any], editing_id: str | None = None, report: Report = _quiet
    ) -> ServerTest:
        """Test what the user has typed and not yet saved. Masks keep what they hide in the entry being edited."""
        return self.verify(self._mcp.draft_launch(agent, draft, editing_id), report=report)

    @served
    def questions(self, ids: Sequence[str]) -> list[Question]:
        """What a test of these servers would ask."""
        prepared = self._prepare([server for server in (self.find(ids) if ids else ()) if server.from_project])
        return [each.question for each in prepared if isinstance(each, ServerTest) and each.question]

    @served
    def allow(self, question: Question) -> None:
        """Agree to run a project's server as it was shown. If it has changed since, it is asked about again."""
        Consents(self.home).give(question)

    def sign_in(self, server_id: str, open_url: Callable[[str], object], report: Report = _quiet) -> ServerTest:
        """Test a server, and if it asks for a sign-in, wait while the user visits the address given to `open_url`."""
        server = self.remote(server_id)
        (launch,) = self._prepare([server])
        if isinstance(launch, ServerTest):
            return launch
        results: list[ServerTest] = []
        self._run([[(server, launch)]], _SIGN_IN_SECONDS, report, results.append, open_url)
        # Once more, for a latency without the user's time in the browser.
        return self.test([server.id], report=report)[0] if results[0].ok else results[0]

    def sign_out(self, server_id: str) -> bool:
        """Forget the tokens for a server's URL. Whether their issuer confirmed that it has revoked them."""
        from workbench.mcp.testing.running import run_apart
        from workbench.mcp.testing.sign_ins import SignIn

        sign_in = SignIn(self.home, self._mcp.launch(self.remote(server_id).id).url)
        return run_apart(lambda: sign_in.end(_REVOKE_SECONDS))

    def keeps_sign_ins(self) -> bool:
        """False without a keyring: a sign-in then ends with this process."""
        from workbench.files.vault import Vault

        return Vault(self.home).persistent

    @served
    def use(self, report: Report = _quiet) -> list[Use]:
        """Each server and skill that is set up here or that the logs name; most called first."""
        from workbench.context.call_counts import agents_with_call_logs, skill_calls
        from workbench.mcp.call_counts import server_calls
        from workbench.skills.service import SkillsService

        logged = agents_with_call_logs(self.computer)
        idle = {(each.agent, each.name): 0 if each.agent in logged else None for each in self._mcp.servers()}
        rows = [Use("server", *key, calls) for key, calls in (idle | server_calls(self.computer, report)).items()]
        skills = self.computer.feature(SkillsService).skills(calls=True)
        known = {(each.agent, each.name): each.calls for each in skills if each.calls is not None}
        rows += [Use("skill", *key, calls) for key, calls in (known | skill_calls(self.computer)).items()]
        return sorted(rows, key=lambda row: (row.calls is None, -(row.calls or 0), row.kind, row.name, row.agent))

    @served
    def search(self, query: str, registry: str | None = None) -> list[RegistryEntry]:
        """Only `query` is sent."""
        from workbench.mcp.testing.registry import search_registry

        return search_registry(registry or PUBLIC_REGISTRY, query)

    def remote(self, name: str, agent: str | None = None) -> ServerInfo:
        """The remote server that a name stands for. Entries with one URL share a sign-in."""
        servers = [each for each in self.find([name], agent) if each.transport != "stdio"]
        if not servers:
            raise WorkbenchError(f"{name} is a local command, and has no sign-in.")
        if len({each.target for each in servers}) > 1:
            raise WorkbenchError(f"{name} has several URLs. Give one of: {', '.join(each.id for each in servers)}.")
        return servers[0]

    def _prepare(self, servers: list[ServerInfo]) -> list[Launch | ServerTest]:
        """How to start each, or why not."""
        launches = {
            info.id: launch for agent in {e.agent for e in servers} for info, launch in self._mcp.launches(agent)
        }
        return [self._unless_held(server, launches.get(server.id)) for server in servers]

    def _unless_held(self, server: ServerInfo, launch: Launch | None) -> Launch | ServerTest:
        result = partial(ServerTest, server.id, server.agent, server.name)
        if launch is None or not server.target:
            return result("failed", f"{server.name} has no command or URL of its own.")
        if launch.missing:
            return result("failed", _unset(launch))
        try:
            question = Consents(self.home).question(server, launch)
        except WorkbenchError as error:
            return result("failed", str(error))
        held = result("needs consent", "It comes from this project, and was not run.", question=question)
        return held if question else launch

    def _run(
        self,
        groups: Sequence[Sequence[tuple[ServerInfo | None, Launch]]],
        timeout: float,
        report: Report,
        finish: Callable[[ServerTest], object],
        open_url: Callable[[str], object] | None = None,
    ) -> None:
        """Each group is started once."""
        if not groups:
            return
        from workbench.mcp.testing.connecting import Probe
        from workbench.mcp.testing.results import log_result, result_of
        from workbench.mcp.testing.running import run_probes

        agents = {each.agent for group in groups for each, _ in group if each}
        models = {agent: model_of(self.computer.agent(agent), self.computer.stack(agent).merged) for agent in agents}

        def on_answer(index: int, answer: "Answer") -> None:
            # One entry may hold in the open what its twin takes from a secret variable.
            secrets = [secret for _, launch in groups[index] for secret in launch.secrets]
            results = [
                result_of(answer, replace(launch, secrets=secrets), server, models[server.agent] if server else "")
                for server, launch in groups[index]
            ]
            for result in {each.name: each for each in results}.values():
                log_result(self.home, result)
            for result in results:
                finish(result)

        run_probes([Probe(self.home, group[0][1], timeout, open_url) for group in groups], on_answer, report)


def _unset(launch: Launch) -> str:
    return f"It was not started, because there is no value for {', '.join(launch.missing)}."
