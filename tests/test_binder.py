import os
import subprocess
import sys
import tomllib
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]


def test_the_pins_cover_and_satisfy_the_projects_dependencies():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    *lines, last = (line for line in (ROOT / "binder/requirements.txt").read_text().splitlines() if line[0] != "#")
    pins = {canonicalize_name(each.name): each for each in map(Requirement, lines)}
    linux = {"sys_platform": "linux", "platform_system": "Linux", "os_name": "posix"}
    requirements = map(Requirement, [*project["dependencies"], "nbval"])
    needed = [each for each in requirements if not each.marker or each.marker.evaluate(linux)]

    assert last == "./"
    assert {*pins} == {canonicalize_name(each.name) for each in needed}, "run `python binder/pin.py`"
    for each in needed:
        pin = pins[canonicalize_name(each.name)]
        (exact,) = pin.specifier
        assert (exact.operator, pin.extras) == ("==", each.extras)
        assert exact.version in each.specifier, each


def test_a_workbench_on_binder_is_the_demo_by_default(tmp_path):
    code = "from workbench import Workbench; c = Workbench().context; print(c.demo, c.project)"
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "TMPDIR": str(tmp_path)}
    printed = subprocess.check_output([ROOT / "binder/start", "python", "-c", code], env=environment, text=True)

    assert printed.startswith(f"True {tmp_path.resolve()}")
    assert printed.strip().endswith("storefront")
