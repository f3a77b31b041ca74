"""Skills that some agent skips, that share a name, or that stray out of their plugin."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from msgspec import structs

from workbench.agents.contract import Agent
from workbench.agents.facets.skills import Found
from workbench.context.records import file_finding, finding
from workbench.core.change import Request
from workbench.core.records import Finding
from workbench.files.masking import mask
from workbench.skills.survey import ON_STATES, Survey

__all__ = ["findings_of"]

_OUTCOMES = {
    "first": "{} takes that one.",
    "all": "{} lists both.",
    "unpredictable": "{} takes either, and not always the same.",
}


def findings_of(survey: Survey, agents: list[Agent], switch_off: Callable[[str, str], Request]) -> list[Finding]:
    """Report what is wrong. `switch_off` makes the request that turns a skill's file off in an agent."""
    found = [*_flaws(survey, agents), *_clashes(survey, agents), *_strays(survey, agents, switch_off)]
    return found + [file_finding("skills", *fault, "No skill in it is found.") for fault in survey.unreadable.items()]


def _finding(found: Found, message: str, *, is_serious: bool) -> Finding:
    severity = "warning" if is_serious else "info"
    return finding("skills", None, found.path, mask(message), severity=severity, key=found.definition.file)


def _flaws(survey: Survey, agents: list[Agent]) -> Iterator[Finding]:
    meetings: dict[str, list[tuple[Agent, Found]]] = defaultdict(list)
    for agent in agents:
        for found in survey.found(agent.id):
            meetings[found.definition.file].append((agent, found))
    for met in meetings.values():
        first = met[0][1]
        reasons = [found.reason for _, found in met if found.is_fault and found.reason]
        if flaw := first.is_own_skill and not reasons and first.definition.flaw():
            yield _finding(first, f"{first.label}: {flaw} No agent that finds it here skips it.", is_serious=False)
        elif reasons:
            names = (
                agent.name + ("" if survey.rules(agent.id)[0].checked else " (by its documentation)")
                for agent, found in met
                if found.is_fault
            )
            message = f"{first.label}: {' '.join(dict.fromkeys(reasons))} Skipped by {', '.join(names)}."
            yield _finding(first, message, is_serious=True)


def _strays(survey: Survey, agents: list[Agent], switch_off: Callable[[str, str], Request]) -> Iterator[Finding]:
    """Find the skills that an agent takes from another agent's plugin, because it searches the folder around it."""
    for agent in agents:
        for found in survey.found(agent.id):
            is_stray = found.root.plugin and found.root not in survey.roots(agent.id)
            if not is_stray or found.state not in ON_STATES:
                continue
            message = f"{agent.name} takes the skill {found.name} from {found.root.plugin}, another agent's plugin."
            stray = _finding(found, message, is_serious=True)
            # The switch goes by name, so it would also turn off a skill of the user's own.
            if any(own.name == found.name for own in survey.own_skills(agent.id)):
                yield stray
                continue
            switch = switch_off(found.definition.file, agent.id)
            yield structs.replace(stray, fix=f"Switch it off in {agent.name}", request=switch)


def _clashes(survey: Survey, agents: list[Agent]) -> Iterator[Finding]:
    clashes: dict[tuple[str, str], tuple[Found, dict[str, list[str]]]] = {}
    for agent in agents:
        for found in survey.found(agent.id):
            if found.rival and found.state != "off" and found.rival.definition.text != found.definition.text:
                rule = "first" if found.state == "shadowed" else survey.rules(agent.id)[0].clash
                key = found.definition.file, found.rival.definition.file
                clashes.setdefault(key, (found, defaultdict(list)))[1][rule].append(agent.name)
    for found, outcomes in clashes.values():
        said = " ".join(_OUTCOMES[rule].format(name) for rule, names in outcomes.items() for name in names)
        message = f"{found.name}: {found.rival and found.rival.path} has the same name and other text. {said}"
        yield _finding(found, message, is_serious=True)
