import pytest

from tests.sandbox import CLAUDE, CODEX, GEMINI, OPENCODE, ZED, ZIDANE


@pytest.fixture
def configured_agents(box):
    for file in (CLAUDE, GEMINI, OPENCODE, ZED):
        box.write(file, {})
    box.write(CODEX, "# mine\n")
    box.write(ZIDANE, {"settings": {}})
    box.write("~/.gemini/trustedFolders.json", {str(box.project): "TRUST_FOLDER"})
