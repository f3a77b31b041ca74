"""What an agent finds, as sized and masked rows."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from workbench.agents.instructions import Instructions
from workbench.agents.skills import Found
from workbench.context.skills.models import Skill
from workbench.context.skills.origins import records
from workbench.context.skills.survey import Survey
from workbench.context.tokens import estimate_tokens
from workbench.files.masking import mask
from workbench.settings.targets import scopes_of

if TYPE_CHECKING:
    from workbench.computer import Computer

__all__ = ["rows_of"]


def rows_of(computer: "Computer", agents: list[str], others: list[str], *, calls: bool) -> Iterator[Skill]:
    """After an agent's own come the skills that only `others` find."""
    survey, installed = Survey(computer), records(computer.home)
    counts, logged = _calls(computer) if calls else ({}, set())
    everything = {e.definition.file: e for e in survey.everywhere(others) if e.is_own and e.root.kind == "skill"}
    masked: dict[str, str] = {}
    for agent in agents:
        adapter, (facet, scene), own = computer.agent(agent), survey.rules(agent), survey.found(agent)
        instructions = adapter.facet(Instructions)
        model = (scene.setting(instructions.model_key, "") or instructions.usual_model) if instructions else ""
        writable = scopes_of(computer.stack(agent))
        scopes = [scope for scope in facet.switch_scopes if scope in writable]
        files = {each.definition.file for each in own}
        for found in (*own, *(_not_read(each) for file, each in everything.items() if file not in files)):
            description, body = facet.description_of(found), found.definition.matter.body
            is_live, record = found.state in {"listed", "on request", "off"}, installed.get(found.definition.file)
            if description not in masked:
                masked[description] = mask(description)
            yield Skill(
                agent=agent,
                name=found.name,
                kind=found.root.kind,
                scope=found.root.scope,
                state=found.state,
                reason=found.reason,
                description=masked[description],
                description_tokens=estimate_tokens(description, model),
                body_tokens=estimate_tokens(body, model),
                description_bytes=len(description.encode(errors="replace")),
                body_bytes=len(body.encode()),
                path=found.path,
                file=found.definition.file,
                plugin=found.root.plugin,
                switch_scopes=scopes if is_live and facet.can_switch(found) else [],
                origin=mask(record.source) if record else None,
                revision=(record.commit or record.hash) if record else None,
                calls=counts.get((agent, found.name), 0)
                if is_live and agent in logged and found.root.kind == "skill"
                else None,
            )


def _not_read(found: Found) -> Found:
    return replace(found, name=found.label, state="not read", reason="This agent does not look there.")


def _calls(computer: "Computer") -> tuple[dict[tuple[str, str], int], set[str]]:
    from workbench.context.calls import agents_with_call_logs, skill_calls

    return skill_calls(computer), agents_with_call_logs(computer)
