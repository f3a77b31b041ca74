"""Pin each dependency in pyproject.toml to the version that is installed: `python binder/pin.py`."""  # noqa: INP001

import tomllib
from importlib.metadata import version
from pathlib import Path

from packaging.requirements import Requirement

_HEADER = "# Written by `python binder/pin.py`."
# A visitor can check that the notebooks reproduce.
_NOTEBOOK_CHECKER = "nbval"
_PROJECT = "# The project itself. A bare `.` would be installed before its source is copied in.\n./"


def _pin(requirement: Requirement) -> str:
    extras = f"[{','.join(sorted(requirement.extras))}]" if requirement.extras else ""
    return f"{requirement.name}{extras}=={version(requirement.name)}"


def main() -> None:
    folder = Path(__file__).resolve().parent
    project = tomllib.loads((folder.parent / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    requirements = map(Requirement, [*project["dependencies"], _NOTEBOOK_CHECKER])
    needed = [each for each in requirements if not each.marker or each.marker.evaluate()]
    (folder / "requirements.txt").write_text("\n".join([_HEADER, *map(_pin, needed), _PROJECT, ""]), encoding="utf-8")


if __name__ == "__main__":
    main()
