"""What the profile feature answers with."""

from msgspec import Struct

__all__ = ["Environment"]


class Environment(Struct, frozen=True):
    """A place where conversations can run. `id` is a value of `environments.default`."""

    id: str
    available: bool
    reason: str
