"""An entry becomes a command that runs, and asks only for what the entry requires."""

import json

import pytest
from starlette.responses import Response

from tests.mcp.stand_in_servers import answering

IMAGE = {"registryType": "oci", "identifier": "ghcr.invalid/example/files:1"}
NPM = {"registryType": "npm", "identifier": "files", "version": "1"}


def listed(box, **server):
    body = json.dumps({"servers": [{"server": {"name": "com.example/files", **server}}]})
    with answering(lambda _: Response(body)) as url:
        return box.wb.search_mcp_registry("files", url).iloc[0]


def named(name, **more):
    return {"type": "named", "name": name, **more}


def test_an_entry_that_spells_out_the_whole_docker_command_gets_each_part_once(box):
    arguments = [
        {"type": "positional", "value": "run", "isRequired": True},
        named("-i", value="true", format="boolean", isRequired=True),
        named("--interactive", value="true"),
        named("--rm", isRequired=True),
        named("--init", value="true", format="boolean"),
        named("-e", value="TOKEN={token}", isRequired=True, variables={"token": {"isRequired": True}}),
        {"type": "positional", "value": "ghcr.invalid/example/files"},
    ]
    entry = listed(box, packages=[IMAGE | {"runtimeArguments": arguments}])
    assert entry.target == "docker run -i --rm --init -e 'TOKEN=${MCP_FILES_TOKEN}' ghcr.invalid/example/files:1"


@pytest.mark.parametrize(
    ("switch", "words"),
    [
        ({"value": "true"}, ["--safe"]),
        ({"value": "false"}, ["--safe=false"]),
        ({"isRequired": True}, ["--safe"]),
        ({"isRequired": True, "default": "false"}, []),
        ({"default": "false"}, []),
        ({"default": "true"}, []),
        ({}, []),
    ],
)
def test_a_switch_is_never_followed_by_a_loose_value(box, switch, words):
    entry = listed(box, packages=[NPM | {"packageArguments": [named("--safe", format="boolean", **switch)]}])
    assert (entry.draft.args, entry.needs) == (["-y", "files@1", *words], [])


def test_what_is_optional_is_named_and_not_asked_for(box):
    package = IMAGE | {
        "runtimeArguments": [
            named("-e", value="TOKEN={token}", variables={"token": {"isSecret": True}}),
            named("-e", value="KIND={kind}", variables={"kind": {"isRequired": True}}),
        ],
        "environmentVariables": [
            {"name": "PROXY", "value": "${PROXY}"},
            {"name": "LEVEL", "value": "${LEVEL:-info}"},
            {"name": "ZONE", "value": "{zone}", "variables": {"zone": {"default": "eu"}}},
            {"name": "DEBUG"},
        ],
    }
    entry = listed(box, packages=[package])
    assert (entry.needs, entry.draft.env) == (["MCP_FILES_KIND"], {"LEVEL": "info", "ZONE": "eu"})
    assert entry.optional == ["-e TOKEN={token}", "PROXY", "DEBUG"]


def test_an_optional_header_is_left_out(box):
    header = {"name": "Authorization", "value": "Bearer {token}", "variables": {"token": {"isSecret": True}}}
    entry = listed(box, remotes=[{"type": "streamable-http", "url": "https://files.invalid", "headers": [header]}])
    assert (entry.draft.headers, entry.needs, entry.optional) == ({}, [], ["Authorization"])
