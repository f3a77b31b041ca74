"""Features and facets are listed by hand, so none may be missing from its list; and test modules stand alone."""

import ast
from pathlib import Path

import pytest

import workbench
from workbench import cli, demo
from workbench.agents import all_agents
from workbench.features import Services, all_features

PACKAGE = Path(workbench.__file__).parent


def folders_with(name):
    return {".".join(file.parent.relative_to(PACKAGE).parts) for file in PACKAGE.rglob(name)} - {
        "",
        "core",
        "files.secrets",
    }


def folder_of(member):
    return ".".join(member.__module__.split(".")[1:-1])


def test_every_feature_is_listed_with_its_own_type():
    assert {*map(folder_of, all_features())} == folders_with("service.py")
    assert [*Services.__annotations__.values()] == [f"_Listed[{kind.__name__}]" for kind in all_features()]


def test_every_features_calls_commands_and_demo_are_listed():
    assert {*map(folder_of, workbench.Workbench.__bases__)} == folders_with("calls.py")
    assert {*cli._COMMANDS} == folders_with("commands.py") - {"mcp.testing"}  # noqa: SLF001
    assert {*map(folder_of, demo._PARTS)} == folders_with("demo.py")  # noqa: SLF001


@pytest.mark.parametrize("agent", all_agents(), ids=lambda agent: agent.id)
def test_an_adapter_lists_each_of_its_facets_under_its_contracts_name(agent):
    modules = (PACKAGE.parent / agent.package.replace(".", "/")).glob("*.py")
    assert {*agent.facets} == {module.stem for module in modules if "\nFACET = " in module.read_text(encoding="utf-8")}
    for name in agent.facets:
        assert __import__(f"{agent.package}.{name}", fromlist=["FACET"]).FACET.module == name


def imported_by(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_no_module_imports_from_a_test_module_or_a_conftest():
    """What tests share is a fixture in the nearest conftest.py, or lives in a module that holds no tests."""
    files = [*Path(__file__).parent.rglob("*.py")]
    private = {file.stem for file in files if file.stem.startswith("test_")} | {"conftest"}
    assert [(file.name, name) for file in files for name in imported_by(file) if private & {*name.split(".")}] == []
