"""A plugin in words and rows."""

import math
from typing import Any

from workbench.agents.facets.plugins import Option, Plugin
from workbench.core.records import Control, Field
from workbench.errors import WorkbenchError
from workbench.files.disk import files_in
from workbench.files.masking import MASK, has_mask, mask
from workbench.files.secrets.readable import readable_command
from workbench.plugins.records import OptionRow
from workbench.shared.wording import plural

__all__ = ["brings", "checked_value", "option_row", "summary", "what_it_runs"]

_CONTROLS: dict[str, Control] = {"string": "text", "number": "number", "boolean": "switch", "list": "list"}
_WANTED = {"string": "text", "number": "a number", "boolean": "true or false", "list": "a list of texts"}


def brings(plugin: Plugin) -> dict[str, list[str]]:
    """Name what a plugin brings, under the singular noun for each kind of thing."""
    patterns = ("SKILL.md", "*/SKILL.md")
    skills = {
        file.parent for folder in plugin.skill_folders for pattern in patterns for file in files_in(folder, pattern)
    }
    named = {
        "skill": sorted(skill.name for skill in skills),
        "MCP server": [*plugin.servers],
        "instruction file": [file.name for file in plugin.instruction_files],
    }
    return {noun: names for noun, names in (named | plugin.others).items() if names}


def summary(brought: dict[str, list[str]]) -> str:
    return ", ".join(plural(len(names), noun) for noun, names in brought.items())


def what_it_runs(plugin: Plugin) -> list[str]:
    """Say, in a sentence each, what its local servers and its hooks run, for the person who is asked to install it."""
    local = (entry for entry in plugin.servers.values() if "command" in entry)
    words = ([entry["command"], *(args if isinstance(args := entry.get("args"), list) else [])] for entry in local)
    sentences = [f"It runs: {readable_command([*map(str, command)])}." for command in words]
    for hook in dict.fromkeys(plugin.hooks):
        command = f": {readable_command(hook.words)}" if hook.words else ""
        sentences.append(f"On {readable_command([hook.event])} it {hook.verb}{command}.")
    return sentences


def option_row(option: Option) -> OptionRow:
    def shown(value: Any) -> Any:
        return MASK if option.secret and value is not None else mask(value, (option.key,))

    value = shown(option.value)
    field = Field(
        key=option.key,
        label=mask(option.label),
        description=mask(option.description),
        type=option.type,
        control="secret" if option.secret or (isinstance(value, str) and has_mask(value)) else _CONTROLS[option.type],
        default=shown(option.default),
        minimum=option.minimum,
        maximum=option.maximum,
    )
    return OptionRow(field, value, option.required, option.locked)


def checked_value(option: Option, value: Any) -> Any:
    """The value as the option's type. Text, as it is typed, is converted."""
    if isinstance(value, str) and option.type != "string":
        value = _from_text(option.type, value.strip())
    fits = {
        "string": isinstance(value, str),
        "boolean": isinstance(value, bool),
        "number": type(value) in {int, float} and math.isfinite(value),
        "list": isinstance(value, list) and all(isinstance(item, str) for item in value),
    }
    if not fits[option.type]:
        raise WorkbenchError(f"{option.key} must be {_WANTED[option.type]}.")
    if option.type == "number" and option.minimum is not None and value < option.minimum:
        raise WorkbenchError(f"{option.key} must be at least {option.minimum:g}.")
    if option.type == "number" and option.maximum is not None and value > option.maximum:
        raise WorkbenchError(f"{option.key} must be at most {option.maximum:g}.")
    return value


def _from_text(kind: str, text: str) -> Any:
    if kind == "list":
        return [item.strip() for item in text.split(",") if item.strip()]
    if kind == "boolean":
        return {"true": True, "false": False}.get(text.lower())
    try:
        return int(number) if (number := float(text)).is_integer() else number
    except ValueError:
        return None
