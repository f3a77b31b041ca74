"""Which model Claude Code means by a name, as of release 2.1.358."""

import re
from typing import Any

__all__ = ["LATEST", "canonical", "entries_for", "model_in_use", "unaliased"]

LATEST = {
    "fable": "claude-fable-5-2",
    "opus": "claude-opus-5-6",
    "sonnet": "claude-sonnet-5-6",
    "haiku": "claude-haiku-5-5",
}
_OTHER_ALIASES = {"best": "opus", "opusplan": "sonnet", "claude-opus-4-0": "opus", "claude-opus-4-1": "opus"}
# What is left of an id without a provider's prefix, a date or a version.
_CANONICAL = re.compile(r"claude-[a-z]+-\d(?:-\d(?!\d))?")


def unaliased(name: str, env: Any) -> str:
    """The model to which a variable pins an alias, or else the name itself."""
    pinned = name in LATEST and isinstance(env, dict) and env.get(f"ANTHROPIC_DEFAULT_{name.upper()}_MODEL")
    return str(pinned or name)


def canonical(name: str, env: Any) -> str:
    """The name under which `modelSettings` knows a model."""
    name = name.removesuffix("[1m]")
    name = unaliased(_OTHER_ALIASES.get(name, name), env)
    found = _CANONICAL.search(LATEST.get(name, name))
    return found[0] if found else name


def model_in_use(model: Any, env: Any) -> str:
    """The canonical name of the model that a new conversation starts with."""
    chosen = (isinstance(env, dict) and env.get("ANTHROPIC_MODEL")) or model or "opus"
    return canonical(str(chosen), env)


def entries_for(model: str, model_settings: Any, env: Any) -> list[str]:
    """The keys of `modelSettings` that mean this model, strongest first."""
    names = model_settings if isinstance(model_settings, dict) else ()
    return sorted((name for name in names if canonical(name, env) == model), key=lambda name: name != model)
