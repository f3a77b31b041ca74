import json
import os
import subprocess
import sys

from tests.accounts.providers import KEY, LoopbackProvider
from tests.accounts.secret_service import secret_service
from tests.sandbox import CLAUDE


def test_a_key_goes_through_a_real_keyring_to_the_provider_and_the_agent(box):
    stand_in = box.write("~/bin/claude", '#!/bin/sh\necho "$ANTHROPIC_API_KEY $*"\nexit 7\n')
    stand_in.chmod(0o755)
    # A project's own module of our name must not be what the helper runs.
    box.write("workbench/__init__.py", "raise SystemExit('the project ran')")

    with secret_service(box.home) as bus, LoopbackProvider("anthropic") as server:
        environ = {"HOME": str(box.home), "PATH": f"{stand_in.parent}:{os.defpath}", **bus}

        def start(*command, typed=""):
            return subprocess.run(
                command, input=typed, env=environ, cwd=box.project, capture_output=True, text=True, check=False
            )

        def workbench(*arguments, typed=""):
            return start(sys.executable, "-P", "-m", "workbench.cli", *arguments, typed=typed)

        saved = workbench("accounts", "set", "anthropic", "--endpoint", server.endpoint, "--json", typed=KEY)
        assert saved.returncode == 0, saved.stderr
        assert json.loads(saved.stdout)["key"] == "keyring"
        assert "works" in workbench("accounts", "check", "anthropic").stdout

        box.write(CLAUDE, {"env": {"ANTHROPIC_BASE_URL": server.endpoint}})
        ran = workbench("run", "--", "claude", "--json", "--", "-p")
        assert (ran.returncode, ran.stdout) == (7, f"{KEY} --json -- -p\n")
        assert KEY not in ran.stderr

        workbench("accounts", "helper", "claude-code", "--yes")
        environ["ANTHROPIC_BASE_URL"] = server.endpoint
        assert start("sh", "-c", box.json(CLAUDE)["apiKeyHelper"]).stdout == f"{KEY}\n"
        assert not any(KEY.encode() in file.read_bytes() for file in box.root.rglob("*") if file.is_file())

        file = "~/.local/share/agent-workbench/accounts/connections.json"
        before = box.read(file)
        assert workbench("accounts", "remove", "anthropic", "--yes").returncode == 0
        box.write(file, before)
        assert "no key" in workbench("accounts", "check", "anthropic").stdout
