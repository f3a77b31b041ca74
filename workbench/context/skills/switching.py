"""Switch a skill in one agent's own settings."""

from dataclasses import replace
from typing import TYPE_CHECKING

from workbench.agents.contract import Agent
from workbench.agents.skills import Found, Switch
from workbench.change import SetValue
from workbench.context.skills.survey import Survey
from workbench.errors import WorkbenchError

if TYPE_CHECKING:
    from workbench.staging import Staging

__all__ = ["switch"]


def switch(staging: "Staging", survey: Survey, agent: Agent, found: Found, scope: str, *, on: bool) -> None:
    facet, scene = survey.rules(agent.id)
    if not facet.can_switch(found):
        plugin = f" It follows the plugin {found.root.plugin}." if found.root.plugin else ""
        raise WorkbenchError(f"{agent.name} has no switch for {found.name} that can be set here.{plugin}")
    if scope not in facet.switch_scopes:
        raise WorkbenchError(f"{agent.name} takes this switch only in the scope {' or '.join(facet.switch_scopes)}.")

    def is_on() -> bool:
        return not facet.switched_off(replace(scene, settings=staging.stack(agent.id).merged))(found)

    if is_on() == on:
        return
    stack = staging.stack(agent.id)
    written = {key: value for each in stack.layers if each.spec.scope == scope for key, value in each.written.items()}
    names = [*dict.fromkeys(each.name for each in survey.own_skills(agent.id))]
    wish = Switch(found, on, replace(scene, settings=written), replace(scene, settings=stack.merged), names)
    for key, value in facet.switch(wish):
        staging.set_value(SetValue(agent.id, key, value, scope))
    if is_on() != on:
        raise WorkbenchError(f"Another of {agent.name}'s settings decides {found.name}, so the {scope} scope cannot.")
    staging.notes += [facet.switch_note] if facet.switch_note and not on else []
