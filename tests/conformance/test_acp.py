import psutil
import pytest


@pytest.mark.parametrize(
    ("agent", "flag", "name"), [("gemini-cli", "--acp", "Gemini CLI"), ("opencode", "acp", "OpenCode")]
)
def test_the_real_agent_shakes_hands_and_is_ended(box, real, agent, flag, name):
    workbench = real.workbench()
    workbench.add_external_agent("real", [real.programs[agent], flag]).apply()
    result = workbench.test_external_agent("real", 80)
    assert result.ok, result
    assert result.message.startswith(name)
    assert "resumes sessions" in result.capabilities
    assert result.sign_ins
    homes = [each.info["environ"] or {} for each in psutil.process_iter(["environ"])]
    assert str(box.home) not in [each.get("HOME") for each in homes]
