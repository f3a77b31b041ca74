"""What the profile's pages say of the agents, and the agents' pages of the profile."""

from collections import defaultdict

from workbench.agents import all_agents
from workbench.agents.contract import Agent
from workbench.agents.layers import load_stack
from workbench.drift.comparing import Survey, compare
from workbench.drift.reading import held_by, shown_value
from workbench.drift.records import spell
from workbench.drift.wanted_values import FOR_THE_WORKBENCH, bound_rows, has_profile, profile_rows, wanted_in
from workbench.files.workspace import Workspace
from workbench.home import Home
from workbench.profile.document import PROFILE
from workbench.shared.remark import Remark

__all__ = ["on_agent", "on_profile"]


def on_profile(home: Home) -> dict[str, list[Remark]]:
    files = Workspace()
    stacks = {stack.agent: stack for stack in Survey(files, all_agents()).stacks(home)}
    wanted_rows = wanted_in(load_stack(PROFILE, home, files))
    comparisons = (found for stack in stacks.values() for found in compare(stack, home, wanted_rows))
    compared = {(found.agent, found.setting): found for found in comparisons}
    remarks = {}
    for row, field in profile_rows(home).items():
        if row not in bound_rows():
            remarks[row] = [] if row in FOR_THE_WORKBENCH else [Remark("No known key: set this in the app.")]
            continue
        groups: defaultdict[str, list[str]] = defaultdict(list)
        for agent, binding in bound_rows()[row]:
            if agent not in stacks:
                groups["absent"].append(agent.name)
                continue
            value, found = shown_value(binding, held_by(stacks[agent])), compared.get((agent.id, row))
            labels = (label for choice, label in zip(field.choices, field.labels, strict=False) if choice == value)
            state = found.state if found else "now"
            text = found.note if found and state == "inexpressible" else next(labels, spell(value))
            cause = f" ({found.note.rstrip('.')})" if found and state == "drift" and found.note else ""
            groups[state].append(f"{agent.name}: {text}{cause}")
        remarks[row] = _by_state(groups)
    return remarks


def _by_state(groups: defaultdict[str, list[str]]) -> list[Remark]:
    """Make one remark for each state that any agent is in."""
    remarks = {
        "same": Remark("In effect in " + ", ".join(text.partition(":")[0] for text in groups["same"]), "success"),
        "drift": Remark("Differs in " + " · ".join(groups["drift"]), "warning"),
        "now": Remark("Reaches " + " · ".join(groups["now"])),
        "inexpressible": Remark("Cannot reach " + " · ".join(groups["inexpressible"])),
        "absent": Remark(f"Reaches {', '.join(groups['absent'])} (not on this computer)"),
    }
    return [remark for state, remark in remarks.items() if groups[state]]


def on_agent(agent: Agent, home: Home) -> dict[str, list[Remark]]:
    """Say, by the agent's keys, where the profile wants another value."""
    remarks: dict[str, list[Remark]] = defaultdict(list)
    files = Workspace()
    if has_profile(home, files):
        for found in compare(load_stack(agent, home, files), home, wanted_in(load_stack(PROFILE, home, files))):
            if found.state == "drift":
                remark = Remark(f"Profile wants {spell(found.wanted)} ({found.label})", "warning")
                remarks[found.keys.partition(", ")[0]].append(remark)
    return remarks
