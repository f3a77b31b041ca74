"""The real Codex and the workbench agree on what requirements.toml leaves in effect."""

import json
import re

import pytest

from tests.sandbox import CODEX
from tests.settings.codex_requirements import ALLOWED_SERVERS, CASES, SERVERS, in_effect
from workbench.files.keys import lookup, parse_key

REQUIREMENTS = "/etc/codex/requirements.toml"
_SANDBOXES = {"readOnly": "read-only", "workspaceWrite": "workspace-write", "dangerFullAccess": "danger-full-access"}


def used_by_codex(real, thread, key):
    """Ask wherever Codex shows the value, since `config/read` gives most of them as they are written."""
    started = {
        "approval_policy": thread["approvalPolicy"],
        "approvals_reviewer": thread["approvalsReviewer"],
        "sandbox_mode": _SANDBOXES[thread["sandbox"]["type"]],
    }
    if key in started:
        return started[key]
    if key == "web_search":
        return re.search(r"required value (\w+)", real.run("codex", "app-server").stderr)[1].lower()
    if key.startswith("features."):
        listed = real.run("codex", "features", "list").stdout
        return re.search(rf"(?m)^{key.removeprefix('features.')} .* (\w+)$", listed)[1] == "true"
    return lookup(real.settings("codex"), parse_key(key))


@pytest.mark.usefixtures("private_etc")
@pytest.mark.parametrize(("required", "own", "expected"), CASES)
def test_what_is_in_effect(box, real, required, own, expected):
    box.write(REQUIREMENTS, required)
    box.write(CODEX, own)
    wb, thread = real.workbench(), real.ask_codex("thread/start")
    assert (in_effect(wb, expected) is None) == (thread is None)
    for key, value in (expected or {}).items():
        ours = "on-request" if value is None else wb.get("codex", key).value
        assert ours == used_by_codex(real, thread, key)


def test_only_the_servers_that_are_allowed_start(box, real, private_etc):
    box.write(REQUIREMENTS, ALLOWED_SERVERS)
    box.write(CODEX, SERVERS)
    theirs = {row["name"]: row["enabled"] for row in json.loads(real.run("codex", "mcp", "list", "--json").stdout)}
    assert theirs == real.workbench().mcp_servers("codex").set_index("name").reason.isna().to_dict()
