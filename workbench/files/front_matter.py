"""The YAML block at the top of a Markdown file."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

__all__ = ["FrontMatter", "front_matter"]

_BLOCK = re.compile(r"\ufeff?---[ \t]*\r?\n(.*?)^---[ \t]*(?:\r?\n|\Z)", re.DOTALL | re.MULTILINE)
_PLAIN_PAIR = re.compile(r"^([\w-]+):[ \t]*(.*?)[ \t]*\r?$", re.MULTILINE)
_MAX_BLOCK_CHARACTERS = 100_000
_MAX_BRACKETS = 200


@dataclass(frozen=True)
class FrontMatter:
    """With an `error`, `fields` is what a line-by-line reading gives, which is what lenient agents fall back to."""

    fields: dict[str, Any]
    body: str
    present: bool = True
    error: str | None = None


@lru_cache(maxsize=8192)
def front_matter(text: str) -> FrontMatter:
    found = _BLOCK.match(text)
    if found is None:
        return FrontMatter({}, text.removeprefix("\ufeff"), present=False)
    import yaml

    block, body = found[1], text[found.end() :]
    error = "it is too large"
    if len(block) <= _MAX_BLOCK_CHARACTERS and block.count("[") + block.count("{") <= _MAX_BRACKETS:
        try:
            fields = yaml.load(block, yaml.CSafeLoader) or {}
        except (yaml.YAMLError, ValueError) as failure:
            error = str(getattr(failure, "problem", None) or failure)
        else:
            if isinstance(fields, dict):
                return FrontMatter(fields, body)
            error = "it is not a list of keys and values"
    return FrontMatter(dict(_PLAIN_PAIR.findall(block)), body, error=error)
