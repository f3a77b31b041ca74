"""The YAML block at the top of a Markdown file."""

import re
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Any

__all__ = ["FrontMatter", "by_line", "front_matter", "quoted", "repaired"]

_BLOCK = re.compile(r"\ufeff?---[ \t]*\r?\n(.*?)^---[ \t]*(?:\r?\n|\Z)", re.DOTALL | re.MULTILINE)
_KEY_AND_LINES = re.compile(r"^([\w-]+):(.*(?:\n(?![\w-]+:|[ \t]*(?:#|$)).*)*)", re.MULTILINE)
_BLOCK_SIGN = re.compile(r"[>|][-+]?[ \t]*(?:\n|$)")
_MAX_BLOCK_CHARACTERS = 100_000
_MAX_BRACKETS = 200


@dataclass(frozen=True)
class FrontMatter:
    """A Markdown file's fields and body. With an `error`, `fields` is what could still be made of the `block`."""

    fields: dict[str, Any]
    body: str
    present: bool = True
    error: str | None = None
    block: str = ""


@lru_cache(maxsize=8192)
def front_matter(text: str) -> FrontMatter:
    found = _BLOCK.match(text)
    if found is None:
        return FrontMatter({}, text.removeprefix("\ufeff"), present=False)
    block = found[1].replace("\r\n", "\n")
    fields, error = _load(block, takes_repeats=False)
    return FrontMatter(by_line(block) if error else fields, text[found.end() :], error=error, block=block)


def repaired(matter: FrontMatter, block: str, *, takes_repeats: bool = False) -> FrontMatter:
    """Broken front matter as an agent reads it after rewriting it to `block`. If that fails too, it has no fields."""
    return replace(matter, fields=_load(block, takes_repeats=takes_repeats)[0])


def quoted(pair: re.Match[str]) -> str:
    """A line whose groups are `key` and `value`, rewritten so that YAML takes the value as text."""
    value = pair["value"].strip().replace("'", "''")
    return f"{pair['key']}: '{value}'"


def by_line(block: str) -> dict[str, Any]:
    """Each key's text, up to the next key, comment or empty line, with no regard for YAML."""
    fields = {}
    for key, lines in _KEY_AND_LINES.findall(block):
        sign = _BLOCK_SIGN.match(text := lines.lstrip(" \t"))
        text = " ".join(text[sign.end() if sign else 0 :].split())
        fields[key] = text[1:-1] if text[1:] and text[0] == text[-1] in "'\"" else text
    return fields


def _load(block: str, *, takes_repeats: bool) -> tuple[dict[str, Any], str | None]:
    """The fields, or else none and the error."""
    import yaml

    if len(block) > _MAX_BLOCK_CHARACTERS or block.count("[") + block.count("{") > _MAX_BRACKETS:
        return {}, "it is too large"
    try:
        loader = _loader()(block)
        node = loader.get_single_node()
        keys = [str(key.value) for key, _ in node.value] if isinstance(node, yaml.MappingNode) else []
        fields = (node and loader.construct_document(node)) or {}
    except (yaml.YAMLError, ValueError) as failure:
        return {}, str(getattr(failure, "problem", None) or failure)
    if not isinstance(fields, dict):
        return {}, "it is not a list of keys and values"
    return (fields, None) if takes_repeats or len({*keys}) == len(keys) else ({}, "a key is given twice")


@cache
def _loader() -> Any:
    import yaml

    class Loader(yaml.CSafeLoader):
        """A loader that leaves dates as text, since the agents do not mind one that does not exist."""

    Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)
    return Loader
