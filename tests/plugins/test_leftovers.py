"""A removed plugin leaves no option, secret or switch for the next one of its name."""

import shutil

import pytest

from tests.plugins.kits import PLACES, make, states
from tests.sandbox import CLAUDE

CREDENTIALS = "~/.claude/.credentials.json"
OPTIONS = {"tone": {"type": "string"}, "phrase": {"type": "string", "sensitive": True}}


def configured(box):
    box.write(CREDENTIALS, {"pluginSecrets": {"kit@other": {"word": "dummy-other"}}})
    box.wb.install_plugins("claude-code", make(box, "claude-code", userConfig=OPTIONS)).apply()
    box.wb.configure_plugin("claude-code", "kit", {"tone": "dry", "phrase": "dummy-phrase"}).apply()


def test_options_and_secrets_go_and_come_back_with_undo(box):
    configured(box)
    box.wb.switch_plugin("claude-code", "kit", on=False, scope="local").apply()
    change = box.wb.remove_plugin("claude-code", "kit")
    assert "dummy-" not in repr(change)
    change.apply()
    assert box.json(CREDENTIALS) == {"pluginSecrets": {"kit@other": {"word": "dummy-other"}}}
    assert "kit@" not in box.read(CLAUDE) + box.read(".claude/settings.local.json")
    box.wb.undo()
    assert box.json(CREDENTIALS)["pluginSecrets"]["kit@skills-dir"] == {"phrase": "dummy-phrase"}
    assert box.wb.plugin_options("claude-code", "kit")["tone"] == "dry"


def test_they_stay_while_another_copy_uses_them(box):
    configured(box)
    box.wb.install_plugins("claude-code", "~/src/kit", scope="project").apply()
    box.wb.remove_plugin("claude-code", box.wb.plugins("claude-code").query("scope == 'project'").key.item()).apply()
    assert box.wb.plugin_options("claude-code", "kit")["tone"] == "dry"
    assert "dummy-phrase" in box.read(CREDENTIALS)


@pytest.mark.parametrize("by_hand", [False, True])
@pytest.mark.parametrize("agent", ["claude-code", "gemini-cli", "zidane"])
def test_a_reinstalled_plugin_is_on(box, agent, by_hand):
    box.wb.install_plugins(agent, make(box, agent)).apply()
    box.wb.switch_plugin(agent, "kit", on=False).apply()
    if by_hand:
        shutil.rmtree(box.path(PLACES[agent]))
    else:
        box.wb.remove_plugin(agent, "kit").apply()
    box.wb.install_plugins(agent, "~/src/kit").apply()
    assert states(box, agent) == {"kit": "on"}
