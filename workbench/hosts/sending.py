"""The profile here, as a change to that of a host."""

from msgspec import structs

from workbench.core.change import Plan, Request, SetValue
from workbench.core.computer import Computer
from workbench.core.source import Source
from workbench.errors import FileError, WorkbenchError
from workbench.files.keys import format_key
from workbench.files.masking import holds_secret, mask_key
from workbench.profile.document import PROFILE

__all__ = ["profile_plan"]


def profile_plan(here: Computer, there: Source) -> Plan:
    """Plan the change row by row, so that the host keeps its comments and the rows that only it sets."""
    layer = here.stack(PROFILE.id).layers[0]
    for problem in layer.problems:
        raise FileError(layer.spec.name, problem.cause)
    rows = {
        (tab, key): value
        for tab, members in layer.written.items()
        if isinstance(members, dict)
        for key, value in members.items()
    }
    if not rows:
        raise WorkbenchError("Your profile sets nothing yet, so there is nothing to send.")
    kept = [path for path, value in rows.items() if holds_secret(value, path)]
    requests: list[Request] = [
        SetValue(PROFILE.id, format_key(path), value) for path, value in rows.items() if path not in kept
    ]
    plan = there.plan(requests)
    notes = [f"{mask_key(path)} may hold a secret, so it stays on this computer." for path in kept]
    if layer.spec.caveat:
        notes.append(f"On this computer {layer.spec.caveat}.")
    return structs.replace(plan, title=f"Send the profile to {there.context().host}", notes=[*notes, *plan.notes])
