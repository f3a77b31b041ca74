"""The decorators by which a feature declares what it can write, and what a host may be asked."""

import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Concatenate, Generic, ParamSpec, TypeVar

if TYPE_CHECKING:
    from workbench.core.change import Perform
    from workbench.core.staging import Staging

__all__ = ["ACTION_PREFIX", "Action", "action", "served", "served_methods"]

Arguments = ParamSpec("Arguments")
Method = TypeVar("Method", bound=Callable[..., Any])

ACTION_PREFIX = "stage_"
_SERVED = "is_served"


class Action(Generic[Arguments]):
    """One kind of change that a feature makes. `request` asks for it, and `stage` carries it out."""

    def __init__(self, stage: Callable[Concatenate[Any, "Staging", Arguments], str]) -> None:
        self.stage = stage

    def __set_name__(self, owner: Any, attribute: str) -> None:
        self._feature: str = owner.name
        self.name = attribute.removeprefix(ACTION_PREFIX)

    def request(self, *given: Arguments.args, **named: Arguments.kwargs) -> "Perform":
        """Ask for this action as plain data, which a review holds and a host can be sent."""
        from workbench.core.change import Perform

        _, _, *arguments = inspect.signature(self.stage).bind(None, None, *given, **named).arguments.items()
        return Perform(self._feature, self.name, dict(arguments))


def action(stage: Callable[Concatenate[Any, "Staging", Arguments], str]) -> Action[Arguments]:
    """Declare a method `stage_NAME(self, staging, ...)` as an action, which goes through review, the journal and undo.

    It stages edits and returns a title. It runs for the review and again when applied, so it must write nothing.
    """
    return Action(stage)


def served(method: Method) -> Method:
    """Declare that another computer may call a method. All that it returns must be masked."""
    setattr(method, _SERVED, True)
    return method


def served_methods(owner: type) -> dict[str, Callable[..., Any]]:
    """Give the methods of a class that are declared as served, by name."""
    members = (member for base in reversed(owner.__mro__) for member in vars(base).items())
    return {name: member for name, member in members if getattr(member, _SERVED, False)}
