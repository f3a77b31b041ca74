"""Any pydantic model or JSON Schema with a file, presented as an agent of its own."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workbench.agents.contract import Agent, Effect, Layer, Problem
from workbench.core.settings.fields import fields_of
from workbench.errors import FileError
from workbench.files.document import syntax_of
from workbench.files.masking import declare_secret
from workbench.files.schema import Node, Schema, Violation
from workbench.files.workspace import Workspace
from workbench.home import Home

if TYPE_CHECKING:
    from pydantic import BaseModel

__all__ = ["CustomFile"]


class CustomFile(Agent):
    """One JSON, JSONC or TOML file, judged by the schema or model that it was given."""

    on_bad_value = Effect.REJECTS

    def __init__(self, shape: "Node | type[BaseModel]", file: Path) -> None:
        if syntax_of(file) == "text":
            raise FileError(file, "must end in .json, .jsonc or .toml")
        self._model = None if isinstance(shape, dict) else shape
        self._schema = Schema(shape if isinstance(shape, dict) else shape.model_json_schema())
        self._file = file
        for path, field in fields_of(self._schema).items():
            for name, described in ((str(path[-1]), field), *((member.key, member) for member in field.fields)):
                if described.control == "secret":
                    declare_secret(name)
        self.id = str(file)
        self.name = self._schema.root.get("title") or file.name

    def layers(self, home: Home, files: Workspace) -> list[Layer]:  # noqa: ARG002
        return [Layer("user", self._file, preferred=True)]

    def schema(self, home: Home) -> Schema:  # noqa: ARG002
        return self._schema

    def judge(self, layer: Layer, violation: Violation) -> Problem | None:
        # A form is filled in one key at a time, so a required key may still be to come.
        if violation.message.startswith("needs the key") and not violation.path:
            return Problem((), f"the file {violation.message}", Effect.ADVICE)
        return super().judge(layer, violation)

    def inspect(self, home: Home, layer: Layer, data: dict[str, Any]) -> Iterator[Problem]:  # noqa: ARG002
        """A model's own validators, which its JSON Schema cannot express."""
        if self._model is None:
            return
        from pydantic import ValidationError

        try:
            self._model.model_validate_json(json.dumps(data))
        except ValidationError as failure:
            flagged = {violation.path for violation in self._schema.violations(data)}
            for error in failure.errors():
                if error["type"] != "missing" and not any(
                    error["loc"][: len(path)] == path for path in flagged if path
                ):
                    cause = error["msg"].removeprefix("Value error, ")
                    yield Problem(error["loc"], f"is refused: {cause}", Effect.REJECTS)
