"""List the instructions that each agent sends, and give all agents the same AGENTS.md."""

import hashlib
import os
from datetime import UTC, datetime, timedelta
from pathlib import Path

from workbench.agents.contract import Merge
from workbench.agents.facets.instructions import (
    AddImport,
    AddLink,
    AddToSetting,
    Instructions,
    Part,
    Route,
    Surroundings,
    Tree,
    model_of,
)
from workbench.context.confinement import confined
from workbench.context.instruction_loading import loads, reason_for, with_unread
from workbench.context.records import ContextFeature, Reach, Shareable, finding
from workbench.core.change import SetValue
from workbench.core.declaring import action, served
from workbench.core.records import Finding
from workbench.core.settings.targets import target_layer
from workbench.core.staging import Staging
from workbench.errors import FileError, WorkbenchError
from workbench.files.disk import exists, is_file, real_path
from workbench.files.document import Document
from workbench.files.keys import lookup, parse_key
from workbench.files.masking import mask, mask_document
from workbench.files.spans import newline_of
from workbench.files.swaps import Link
from workbench.files.workspace import text_of
from workbench.home import Home
from workbench.instructions.records import InstructionPart
from workbench.shared.tokens import estimate_tokens
from workbench.skills.survey import Survey

__all__ = ["InstructionsService"]


_MONTH_DAYS = 30
_SKILL_LISTING = "(skill listing)"
_NEW_PROMPT = "You are a coding agent. Work carefully in the user's repository, and say what you changed.\n"


class InstructionsService(ContextFeature):
    """What each agent's first request carries besides its built-in prompt and tools."""

    name = "instructions"
    title = "Instructions"
    order = 1

    @served
    def agents(self) -> dict[str, str]:
        """The names, by id, of the agents that are here and whose rules are known."""
        return {agent.id: agent.name for agent in self.computer.present_agents() if agent.facet(Instructions)}

    @served
    def parts(self, agents: list[str], *, cost: bool = False) -> list[InstructionPart]:
        """Each agent's parts in load order, then the files that do not load. `cost` reads the ledger."""
        tree, survey, rows = self._tree(), Survey(self.computer), []
        prices = self._token_prices(agents) if cost else {}
        for agent in agents:
            adapter, (facet, surroundings) = self.computer.agent(agent), self._surroundings(agent, tree)
            parts = with_unread(facet, surroundings, adapter.name, _sent(facet, surroundings, survey.listing(agent)))
            model = model_of(adapter, surroundings.settings)
            parts.sort(key=lambda part: part.reason is not None)
            rows += [_row(agent, part, estimate_tokens(part.text, model), prices.get(agent, {})) for part in parts]
        return rows

    @served
    def text(self, agent: str, path: str) -> str:
        """What one part sends, masked. Only a part of this agent can be asked for."""
        facet, surroundings = self._surroundings(agent, self._tree())
        sent = _sent(facet, surroundings, Survey(self.computer).listing(agent))
        for part in with_unread(facet, surroundings, agent, sent):
            if _path(part) == path:
                return mask_document(Document(path, part.text, "text"))
        raise FileError(path, f"is not among the instructions of {agent}")

    @served
    def count(self, agent: str, text: str) -> int:
        """The tokens of a text, for the agent's present model."""
        return estimate_tokens(text, model_of(self.computer.agent(agent), self.computer.stack(agent).merged))

    @served
    def system_prompt_places(self, agent: str) -> list[str]:
        """Where a system prompt could be created; nowhere if there is one."""
        facet, surroundings = self._surroundings(agent)
        files = facet.system_prompt_files(surroundings)
        return [] if any(exists(file) for file in files) else [*map(str, files)]

    @action
    def stage_create_system_prompt(self, staging: Staging, agent: str, file: str) -> str:
        if file not in self.system_prompt_places(agent):
            raise FileError(file, f"is not a free place for a system prompt of {agent}")
        path = self.home.expand(file)
        staging.files.set_text(path, _NEW_PROMPT, private=not self.home.in_project(path))
        staging.notes.append(f"{path.name} replaces the whole built-in prompt, so write out all that the agent needs.")
        return f"Create {path.name}"

    def findings(self) -> list[Finding]:
        findings = []
        for agent in self.computer.present_agents():
            for part in self._own_parts(agent.id) if agent.facet(Instructions) else ():
                if part.is_fault or (part.lost_bytes and not part.reason):
                    what = "this file" if part.reason else "all of this file"
                    message = f"{agent.name} does not get {what}. {reason_for(part)}"
                    findings.append(finding(self.name, agent.id, part.file, message, line=part.lost_from_line))
        return findings

    def reach(self, agents: list[str]) -> tuple[dict[str, Reach], list[Shareable]]:
        parts = {agent: self._own_parts(agent) for agent in agents if self.computer.agent(agent).facet(Instructions)}
        loaded = {
            agent: {real_path(part.file) for part in parts[agent] if part.file and not part.reason} for agent in parts
        }
        shared = {scope: file for scope, file in _shared_files(self.home).items() if is_file(file)}
        everything = {real_path(file) for file in shared.values()}.union(*loaded.values())
        grid = dict.fromkeys(agents, Reach("unknown"))
        grid |= {agent: Reach("counted", len(files), len(everything)) for agent, files in loaded.items()}
        writable = [agent for agent in parts if not self.computer.agent(agent).read_only]
        offers = [
            Shareable(scope, str(file), [agent for agent in writable if not loads(parts[agent], file)])
            for scope, file in shared.items()
        ]
        return grid, [offer for offer in offers if offer.missing]

    @action
    def stage_share(self, staging: Staging, item: str) -> str:
        """Make every agent load the AGENTS.md of the scope `item`."""
        by_scope = _shared_files(self.home)
        if (shared := by_scope.get(item)) is None:
            raise WorkbenchError(f"There is no {item} AGENTS.md here. Choose from: {', '.join(by_scope)}.")
        if not is_file(shared):
            raise FileError(shared, "does not exist; write it first")
        for agent in self.computer.present_agents():
            if not agent.facet(Instructions) or loads(self._own_parts(agent.id), shared):
                continue
            facet, surroundings = self._surroundings(agent.id)
            routes = "it is read-only here" if agent.read_only else facet.routes(surroundings, shared, item)
            if isinstance(routes, str):
                staging.notes.append(f"{agent.name} is left out: {routes}.")
                continue
            try:
                for route in routes:
                    _stage_route(staging, agent.id, route, shared, item)
            except FileError as error:
                staging.notes.append(f"{agent.name} is left out: {error}.")
        return f"Share the {item} AGENTS.md with every agent"

    def _surroundings(self, agent: str, tree: Tree | None = None) -> tuple[Instructions, Surroundings]:
        adapter = self.computer.agent(agent)
        facet = adapter.facet(Instructions)
        if facet is None:
            raise WorkbenchError(f"Which instructions {agent} loads is not known.")
        surroundings = Surroundings(self.home, self.computer.stack(agent).merged, tree or Tree(None))
        return facet, confined(adapter, facet, surroundings)

    def _tree(self) -> Tree:
        return Tree(self.home.cwd if self.home.has_project else None)

    def _own_parts(self, agent: str) -> list[Part]:
        """Give an agent's parts without a search of the folders below, which a quick answer cannot wait for."""
        facet, surroundings = self._surroundings(agent)
        return [*facet.parts(surroundings)]

    def _token_prices(self, agents: list[str]) -> dict[str, dict[str, float | None]]:
        """What one more token at the start of every request would have cost in the last month."""
        from workbench.spend.records import Query
        from workbench.spend.spending import FixedSpending

        since = datetime.now(UTC).date() - timedelta(_MONTH_DAYS - 1)
        places = {"user": None, "project": self.home.main_repository or self.home.cwd}
        price = FixedSpending(self.computer.spending.priced_usage(fresh=True)).prompt_token_cost
        return {
            agent: {scope: price(Query.of(since, agent=agent, project=place)) for scope, place in places.items()}
            for agent in agents
        }


def _sent(facet: Instructions, surroundings: Surroundings, skill_listing: str) -> list[Part]:
    parts = [*facet.parts(surroundings)]
    if skill_listing:
        place, reason = facet.skill_listing(parts)
        parts.insert(place, Part(None, "user", skill_listing, "skills", _SKILL_LISTING, reason))
    return parts


def _path(part: Part) -> str:
    return str(part.file) if part.file else str(mask(part.label))


def _row(agent: str, part: Part, tokens: int, prices: dict[str, float | None]) -> InstructionPart:
    content = part.text.encode(errors="replace")
    price = prices.get("project" if part.scope in {"project", "local"} or part.kind == "memory" else "user")
    return InstructionPart(
        agent=agent,
        path=_path(part),
        kind=part.kind,
        scope=part.scope,
        bytes=len(content),
        tokens=tokens,
        loaded=part.reason is None,
        reason=reason_for(part),
        later=part.later,
        imported_by=str(part.via) if part.via else None,
        lost_bytes=part.lost_bytes,
        lost_from_line=part.lost_from_line,
        usd_per_month=None if price is None or part.reason or part.kind == "address" else price * tokens,
        sha256=hashlib.sha256(content).hexdigest(),
    )


def _shared_files(home: Home) -> dict[str, Path]:
    """The file that all agents can have in common, by scope."""
    in_project = {"project": home.project_root / "AGENTS.md"} if home.has_project else {}
    return {"user": home.path / ".agents/AGENTS.md"} | in_project


def _stage_route(staging: Staging, agent: str, route: Route, shared: Path, scope: str) -> None:
    match route:
        case AddLink(path):
            staging.put(path, Link(os.path.relpath(shared, os.path.realpath(path.parent))))
        case AddImport(file, line):
            text = text_of(staging.files.document(file)) or ""
            newline = newline_of(text)
            gap = "" if not text.strip() else newline if text.endswith("\n") else newline * 2
            if line not in text.splitlines():
                staging.files.set_text(file, f"{text}{gap}{line}{newline}", private=scope == "user")
        case AddToSetting(key, item):
            _add_item(staging, agent, key, item, scope)


def _add_item(staging: Staging, agent: str, key: str, item: str, scope: str) -> None:
    stack, path = staging.stack(agent), parse_key(key)
    layer = target_layer(stack, scope, path)
    own = lookup(layer.written, path) if layer else None
    # A list that replaces the weaker layers' has to start from what is in effect.
    is_joined = layer and stack.agent.merge_rule(path, layer.spec, layer.spec) not in {None, Merge.REPLACE}
    present = own or (not is_joined and lookup(stack.merged, path)) or []
    items = present if isinstance(present, list) else [present]
    if item not in items:
        staging.set_value(SetValue(agent, key, [*items, item], scope))
