"""Switch a skill in one agent's own settings."""

from dataclasses import replace

from workbench.agents.contract import Agent
from workbench.agents.facets.skills import Found, Switch
from workbench.core.change import SetValue
from workbench.core.staging import Staging
from workbench.errors import WorkbenchError
from workbench.skills.survey import Survey

__all__ = ["arrive", "forget_switch", "switch"]


def switch(staging: Staging, survey: Survey, agent: Agent, found: Found, scope: str, *, on: bool) -> None:
    facet, surroundings = survey.rules(agent.id)
    if not facet.can_switch(found):
        plugin = f" It follows the plugin {found.root.plugin}." if found.root.plugin else ""
        raise WorkbenchError(f"{agent.name} has no switch for {found.name} that can be set here.{plugin}")
    if scope not in facet.switch_scopes:
        raise WorkbenchError(f"{agent.name} takes this switch only in the scope {' or '.join(facet.switch_scopes)}.")

    def is_on() -> bool:
        return not facet.switched_off(replace(surroundings, settings=staging.stack(agent.id).merged))(found)

    if is_on() == on:
        return
    for key, value in facet.switch(_wanted_switch(staging, survey, agent, found, scope, on=on)):
        staging.set_value(SetValue(agent.id, key, value, scope))
    if is_on() != on:
        raise WorkbenchError(f"Another of {agent.name}'s settings decides {found.name}, so the {scope} scope cannot.")
    staging.notes += [facet.switch_note] if facet.switch_note and not on else []


def arrive(survey: Survey, agent: Agent, found: Found, staging: Staging) -> None:
    """Leave a new skill on, unless a switch is there for another of its name, or for more than it."""
    facet, surroundings = survey.rules(agent.id)
    if all(other.name != found.name for other in survey.found(agent.id)):
        forget_switch(survey, agent, found, staging)
    if facet.switched_off(replace(surroundings, settings=staging.stack(agent.id).merged))(found):
        staging.notes.append(f"{agent.name}'s settings keep {found.name} off.")


def forget_switch(survey: Survey, agent: Agent, found: Found, staging: Staging) -> None:
    """Take back the switches that hold a name or a path off, when the skill that they were meant for is gone."""
    facet = survey.rules(agent.id)[0]
    for scope in facet.switch_scopes:
        wanted = _wanted_switch(staging, survey, agent, found, scope, on=True)
        for key, value in facet.forget(wanted) if facet.switched_off(wanted.written)(found) else ():
            staging.set_value(SetValue(agent.id, key, value, scope))


def _wanted_switch(staging: Staging, survey: Survey, agent: Agent, found: Found, scope: str, *, on: bool) -> Switch:
    surroundings, stack = survey.rules(agent.id)[1], staging.stack(agent.id)
    layers = (layer for layer in stack.layers if layer.spec.scope == scope)
    written = {key: value for layer in layers for key, value in layer.written.items()}
    names = [*dict.fromkeys(skill.name for skill in survey.own_skills(agent.id))]
    in_file, merged = replace(surroundings, settings=written), replace(surroundings, settings=stack.merged)
    return Switch(found, on, in_file, merged, names)
