"""Find one's way in a JSON Schema, and check data against it without ever quoting the data."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from workbench.errors import WorkbenchError
from workbench.files.keys import KeyPath, lookup

if TYPE_CHECKING:
    from jsonschema_rs import ValidationError, Validator

__all__ = ["Node", "Schema", "Violation"]

Node = dict[str, Any]

_TYPE_NAMES = {
    "boolean": "true or false",
    "integer": "a whole number",
    "number": "a number",
    "string": "text",
    "array": "a list",
    "object": "an object",
    "null": "null",
}
_LIMITS = {
    "minimum": "must be at least {}",
    "maximum": "must be at most {}",
    "exclusiveMinimum": "must be above {}",
    "exclusiveMaximum": "must be below {}",
    "minLength": "needs at least {} characters",
    "maxLength": "may have at most {} characters",
    "minItems": "needs at least {} items",
    "maxItems": "may have at most {} items",
    "multipleOf": "must be a multiple of {}",
    "pattern": "must match {}",
}
_MAX_REFERENCE_HOPS = 20


@dataclass(frozen=True)
class Violation:
    """A value that fails its schema."""

    path: KeyPath
    message: str
    value: Any


class Schema:
    """A JSON Schema whose references all point inside itself."""

    def __init__(self, root: Node) -> None:
        self.root = root

    def resolve(self, node: Any) -> Node:
        """A node with its reference followed, and `X or null` reduced to X."""
        node = node if isinstance(node, dict) else {}
        for _ in range(_MAX_REFERENCE_HOPS):
            options = [option for option in node.get("anyOf", ()) if option != {"type": "null"}]
            if "$ref" in node:
                keyword, inner = "$ref", lookup(self.root, tuple(node["$ref"].split("/")[1:]))
            elif len(node.get("allOf", ())) == 1:
                keyword, inner = "allOf", node["allOf"][0]
            elif len(options) == 1:
                keyword, inner = "anyOf", options[0]
            else:
                break
            own = {name: value for name, value in node.items() if name != keyword}
            node = (inner if isinstance(inner, dict) else {}) | own
        return dict(node)

    def options(self, node: Node) -> list[Node]:
        """The shapes that a node allows."""
        branches = node.get("anyOf") or node.get("oneOf")
        return [option for branch in branches for option in self.options(self.resolve(branch))] if branches else [node]

    def types(self, node: Node) -> list[str]:
        names: list[str] = []
        for option in self.options(node):
            declared = option.get("type") or [_type_of(value) for value in _listed_values(option)]
            names += [declared] if isinstance(declared, str) else declared
        return [name for name in dict.fromkeys(names) if name != "null"]

    def choices(self, node: Node) -> tuple[list[Any], bool]:
        """The values that a node names, and whether it allows only those."""
        listed = [
            [False, True] if option.get("type") == "boolean" and not _listed_values(option) else _listed_values(option)
            for option in self.options(node)
            if option.get("type") != "null"
        ]
        return [value for values in listed for value in values if value is not None], all(listed)

    def at(self, path: KeyPath) -> Node | None:
        """The node for a key, or None if the schema does not know it."""
        node = self.resolve(self.root)
        for part in path:
            options = self.options(node)
            named = [option["properties"][part] for option in options if part in option.get("properties", ())]
            others = [option.get("additionalProperties") for option in options]
            children = named or [other for other in others if isinstance(other, dict)]
            if not children:
                is_free_form = self.types(node) in ([], ["object"]) and not any("properties" in o for o in options)
                return {} if is_free_form else None
            node = self.resolve(children[0])
        return node

    @cached_property
    def _validator(self) -> "Validator":
        import jsonschema_rs

        def refuse(uri: str) -> Any:
            raise WorkbenchError(f"{uri} is outside the schema")

        try:
            return jsonschema_rs.validator_for(self.root, retriever=refuse)
        except (ValueError, jsonschema_rs.ReferencingError) as error:
            raise WorkbenchError(f"Not a usable JSON Schema: {str(error).splitlines()[0]}") from None

    def violations(self, data: Any) -> list[Violation]:
        faults = (fault for error in self._validator.iter_errors(data) for fault in _most_specific(error))
        return [Violation(path, message, lookup(data, path)) for path, message in dict.fromkeys(faults)]


def _listed_values(node: Node) -> list[Any]:
    return [node["const"]] if "const" in node else node.get("enum", [])


def _type_of(value: Any) -> str:
    return {bool: "boolean", int: "integer", float: "number", str: "string"}.get(type(value), "null")


def _most_specific(error: "ValidationError") -> Iterator[tuple[KeyPath, str]]:
    """For a choice of shapes, what is wrong with the shape that came closest."""
    path = tuple(error.instance_path)
    branches: list[list[ValidationError]] = error.kind.as_dict().get("context") or []
    if not branches:
        yield path, _describe(error)
        return
    if near := [branch for branch in branches if not any(_misses_outright(inner, path) for inner in branch)]:
        closest = min(near, key=lambda branch: (sum(one.kind.name in {"const", "enum"} for one in branch), len(branch)))
        for inner in closest:
            yield from _most_specific(inner)
    else:
        wanted = (message.removeprefix("must be ") for branch in branches for _, message in _most_specific(branch[0]))
        yield path, "must be " + " or ".join(dict.fromkeys(wanted))


def _misses_outright(error: "ValidationError", path: KeyPath) -> bool:
    return tuple(error.instance_path) == path and error.kind.name in {"type", "enum", "const"}


def _describe(error: "ValidationError") -> str:
    kind, detail = error.kind.name, error.kind.value
    if kind == "type":
        return "must be " + " or ".join(_TYPE_NAMES[name] for name in detail)
    if kind in {"enum", "const"}:
        values = detail if kind == "enum" else [detail]
        return f"must be {'one of ' if values[1:] else ''}" + ", ".join(map(json.dumps, values))
    if kind == "required":
        return f"needs the key {detail}"
    if kind == "additionalProperties":
        return f"may not have the key {', '.join(detail)}"
    return _LIMITS[kind].format(detail) if kind in _LIMITS else f"breaks the schema's {kind} rule"
