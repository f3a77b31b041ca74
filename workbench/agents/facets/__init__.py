"""Facets: what differs by agent in one feature. Each module here is one contract for the adapters."""

from importlib import import_module
from typing import ClassVar, TypeVar, cast

__all__ = ["AnyFacet", "Facet", "load_facet"]


class Facet:
    """The contract between adapters and one feature. An adapter's module of that name has one as `FACET`."""

    module: ClassVar[str]


AnyFacet = TypeVar("AnyFacet", bound=Facet)


def load_facet(package: str, listed: tuple[str, ...], kind: type[AnyFacet]) -> AnyFacet | None:
    """Give an adapter's facet of one kind, if it lists that kind. A listed module that is missing is an error."""
    return cast("AnyFacet", import_module(f"{package}.{kind.module}").FACET) if kind.module in listed else None
