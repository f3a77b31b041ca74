import subprocess
import sys

from tests.sandbox import CLAUDE

SCRIPT = "import sys; from workbench.cli import main; main(sys.argv[1:]); print(*sys.modules)"


def test_get_loads_neither_other_commands_nor_parsers_that_it_does_not_need(box):
    box.write(CLAUDE, {"model": "claude-opus-4-6"})
    command = [sys.executable, "-c", SCRIPT, "get", "claude-code", "model", "--home", box.home]
    printed = set(subprocess.run(command, capture_output=True, text=True, check=True).stdout.split())
    assert "workbench.files.masking" in printed
    assert not printed & {"workbench.mcp.commands", "dotenv", "workbench.files.secrets.addresses"}
