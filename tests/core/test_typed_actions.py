"""Actions are asked for through their declarations, which mypy checks."""

import ast
from pathlib import Path

import pytest

import workbench
import workbench_widgets
from workbench import Workbench, WorkbenchError
from workbench.core.change import Perform


def builds_a_request(file):
    calls = (node for node in ast.walk(ast.parse(file.read_bytes())) if isinstance(node, ast.Call))
    return any(ast.unparse(call.func).rpartition(".")[2] == "Perform" for call in calls)


def test_only_a_declaration_builds_a_request():
    core, widgets = (Path(package.__file__).parent for package in (workbench, workbench_widgets))
    sources = [*core.rglob("*.py"), *widgets.rglob("*.py")]
    assert [*filter(builds_a_request, sources)] == [core / "core/declaring.py"]


@pytest.fixture
def bench(tmp_path):
    (tmp_path / "own/.claude").mkdir(parents=True)
    return Workbench(tmp_path / "own", tmp_path / "own")


@pytest.fixture
def source(tmp_path):
    (tmp_path / "source/tidy").mkdir(parents=True)
    (tmp_path / "source/tidy/SKILL.md").write_text("---\nname: tidy\ndescription: Tidy up.\n---\nTidy up.\n")
    return str(tmp_path / "source")


def test_a_request_names_its_arguments_as_a_host_expects(bench, source):
    arguments = {"source": source, "names": ["tidy"], "scope": "user", "revision": None}
    assert bench.install_skills(source, "tidy").plan.requests == [Perform("skills", "install", arguments)]


def test_a_plan_lists_what_cannot_be_done_as_failures_and_as_notes(bench, source):
    change = bench.install_skills(source, ["tidy", "absent"])
    (failure,) = change.plan.failures
    assert failure.startswith("absent is not installed")
    assert failure in change.notes
    assert bench.install_skills(source, ["tidy"]).plan.failures == []


def test_a_kind_without_the_action_is_refused_with_the_choices(bench):
    with pytest.raises(WorkbenchError, match=r"'plugins'\. Choose from: skills, mcp"):
        bench.switch_everywhere("plugins", "any", on=True)


def test_a_revision_is_refused_for_several_skills(bench):
    with pytest.raises(WorkbenchError, match="belongs to one skill"):
        bench.update_skills("one", "two", revision="abc")
