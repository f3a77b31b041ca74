"""What an adapter tells about the settings that name a model, and the providers that they can name."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, NamedTuple

from msgspec import Struct

from workbench.agents.facets import Facet
from workbench.files.keys import KeyPath

__all__ = ["Endpoint", "ListedModel", "ModelRows", "OneProviderRows", "Settings", "members", "whole_number"]

Settings = dict[str, Any]


class ListedModel(Struct, frozen=True):
    """A model that an endpoint offers, with the limits that it states."""

    id: str
    name: str
    context: int | None = None
    output: int | None = None


class Endpoint(NamedTuple):
    """A provider as an agent's settings declare it, or as it is to be written there."""

    provider: str
    address: str | None
    models: list[ListedModel]
    variable: str | None = None
    """The variable that holds its key, if it takes one."""


class ModelRows(Facet):
    """One agent's settings that name a model. By default each holds provider/model, as the workbench writes it."""

    module = "model_settings"
    rows: ClassVar[Mapping[str, str | None]]
    """Each key, with the one that it follows while unset; None where the agent then chooses for itself."""
    lists: ClassVar[tuple[str, ...]] = ()
    """Those of the rows that hold several models."""
    main: ClassVar[str | None] = None
    compaction: ClassVar[str | None] = None
    uses_responses: ClassVar[bool] = False
    """Whether it speaks OpenAI's Responses API rather than chat completions."""
    takes_endpoints: ClassVar[bool] = False

    def read(self, value: Any, settings: Settings) -> str | None:  # noqa: ARG002
        return value if isinstance(value, str) and value else None

    def write(self, model: str, current: Any) -> Any:  # noqa: ARG002
        return model

    def only_provider(self, settings: Settings) -> str | None:  # noqa: ARG002
        return None

    def family(self, name: str) -> str | None:  # noqa: ARG002
        """For an alias, a pattern for the models that it can mean, whose one group is the version."""
        return None

    def endpoints(self, settings: Settings) -> list[Endpoint]:  # noqa: ARG002
        return []

    def endpoint_id(self, provider: str) -> str:
        """What one of the workbench's providers is called once it is written into the settings."""
        return provider

    def connect(self, endpoint: Endpoint, settings: Settings, notes: list[str]) -> dict[KeyPath, Any]:
        """The values that declare an OpenAI-compatible endpoint. None of them selects a model or holds a key."""
        raise NotImplementedError


class OneProviderRows(ModelRows):
    """The model settings of an agent with one provider, where a row holds only the model's name."""

    def read(self, value: Any, settings: Settings) -> str | None:
        return f"{self.only_provider(settings)}/{value}" if super().read(value, settings) else None

    def write(self, model: str, current: Any) -> Any:  # noqa: ARG002
        return model.partition("/")[2]


def members(value: Any) -> Iterator[tuple[str, Settings]]:
    """The entries of a map that are themselves objects."""
    entries = value.items() if isinstance(value, dict) else ()
    return ((name, entry) for name, entry in entries if isinstance(entry, dict))


def whole_number(value: Any) -> int | None:
    return int(value) if type(value) in {int, float} and 0 < value < float("inf") else None
