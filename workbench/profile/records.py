"""What the profile feature answers with."""

from typing import TYPE_CHECKING

from msgspec import Struct

if TYPE_CHECKING:
    pass

__all__ = ["Environment"]


class Environment(Struct, frozen=True):
    """`id` is a value of `environments.default`."""

    id: str
    available: bool
    reason: str
