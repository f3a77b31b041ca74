"""The tables of `planted`, through each thing that shows a user's text."""

import json

import pytest
from msgspec.structs import astuple

from tests import planted
from tests.conversations.lines import call, prompt
from tests.sandbox import CLAUDE, CODEX
from tests.spend.logs import TRANSCRIPT, jsonl
from workbench.files.masking import MASK
from workbench.mcp.service import McpService

SECRET = (planted.LINES, planted.COMMANDS, planted.VARIABLES)
HARMLESS = (planted.HARMLESS_LINES, planted.HARMLESS_COMMANDS, planted.HARMLESS_VARIABLES)


def settings(lines, variables):
    hooks = [{"type": "command", "command": line} for line in lines]
    rules = [f"Bash({line}:*)" for line in lines]
    return {"env": variables, "permissions": {"allow": rules}, "hooks": {"Stop": [{"hooks": hooks}]}}


def servers(commands):
    return {f"s{number}": {"command": command[0], "args": command[1:]} for number, command in enumerate(commands)}


def get(box, command, lines, commands, variables):
    box.write(CLAUDE, settings(lines, variables))
    tables = (
        f'[mcp_servers.{name}]\ncommand = "{server["command"]}"\nargs = {json.dumps(server["args"])}\n'
        for name, server in servers(commands).items()
    )
    box.write(CODEX, "".join(tables))
    keys = [("claude-code", key) for key in ("env", "permissions.allow", "hooks.Stop")]
    keys += [("codex", f"mcp_servers.{name}.args") for name in servers(commands)]
    return "".join(command("get", *key) for key in keys)


def safelist(box, command, lines, _, variables):
    box.write(CLAUDE, settings(lines, variables))
    return command("safelist")


def mcp_list(box, command, lines, commands, _):
    box.write("~/.claude.json", {"mcpServers": servers([*commands, *(["sh", "-c", line] for line in lines)])})
    return command("mcp", "list") + "".join(box.wb.mcp_servers().target)


def server_form(box, _, __, commands, variables):
    entries = {name: server | {"env": variables} for name, server in servers(commands).items()}
    box.write("~/.claude.json", {"mcpServers": entries})
    feature = box.wb.source.feature(McpService)
    return "\n".join(repr(astuple(feature.draft(server.id)[0])) for server in feature.servers())


def diffs(box, _, lines, commands, variables):
    box.write(CLAUDE, settings(lines, variables) | {"servers": servers(commands)})
    notes = box.write("CLAUDE.md", "".join(f"Don't forget `{line}`.\n" for line in lines))
    changes = (box.wb.write_text(box.path(CLAUDE), "{}"), box.wb.write_text(notes, "Nothing.\n"))
    return "".join(file.diff for change in changes for file in change.plan.files)


def transcripts(box, _, lines, commands, variables):
    printed = json.dumps(servers(commands), indent=2)
    steps = [
        step
        for number, line in enumerate(lines)
        for step in (prompt(f"Run {line}"), *call(f"c{number}", "Bash", {"command": line}, f"+ {line}"))
    ]
    box.write(TRANSCRIPT, jsonl(*steps, *call("last", "Start", {"env": variables}, printed)))
    exported = box.wb.export_conversation("s1", box.root / "out.md").read_text(encoding="utf-8")
    return exported + box.wb.transcript("s1").to_csv()


def logs(box, _, lines, commands, __):
    records = [json.dumps({"command": command, "level": "info"}) for command in (*lines, *commands)]
    printed = json.dumps(servers(commands), indent=2)
    box.write("~/.claude/debug/s.txt", "".join(f"[DEBUG] {line}\n" for line in (*lines, *records, printed)))
    return "\n".join(box.wb.logs(source="claude-code").text)


VIEWS = [get, safelist, mcp_list, server_form, diffs, transcripts, logs]


@pytest.mark.parametrize("view", VIEWS)
def test_no_part_of_a_planted_secret_is_shown(box, run, view):
    shown = view(box, run, *SECRET).lower()
    assert MASK in shown
    assert [line for line in shown.split("\n") if planted.HEAD.lower() in line or planted.TAIL.lower() in line] == []


@pytest.mark.parametrize("view", VIEWS)
def test_harmless_values_stay_readable(box, run, view):
    shown = view(box, run, *HARMLESS)
    assert "8080" in shown
    assert [line for line in shown.split("\n") if MASK in line] == []


@pytest.mark.parametrize("helper", planted.HELPERS)
def test_what_a_key_helper_prints_is_hidden(box, run, helper):
    text = box.write(CLAUDE, {"apiKeyHelper": helper}).read_text()
    box.write("~/.claude/debug/s.txt", text)
    shown = [run("get", "claude-code", "apiKeyHelper"), box.wb.read_text(CLAUDE), run("logs")]
    assert [(MASK in text, planted.HEAD in text) for text in shown] == [(True, False)] * 3


def test_a_form_keeps_the_password_of_an_address_that_it_shows_in_part(box):
    variables = {"HTTPS_PROXY": planted.VARIABLES["HTTPS_PROXY"], "ROOT": "/srv/data"}
    box.write("~/.claude.json", {"mcpServers": {"db": {"command": "db", "env": variables}}})
    feature = box.wb.source.feature(McpService)
    shown = feature.draft(feature.find("claude-code", "db"))[0].env
    assert shown == {"HTTPS_PROXY": f"http://bob:{MASK}@proxy.example.com:8080", "ROOT": "/srv/data"}
    box.wb.edit_server("claude-code", "db", env=shown | {"ROOT": "/srv/other"}).apply()
    assert box.json("~/.claude.json")["mcpServers"]["db"]["env"] == variables | {"ROOT": "/srv/other"}
