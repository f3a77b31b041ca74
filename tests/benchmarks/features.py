"""Time every feature in Python, as a command and as a page, on an empty home, the demo and a heavy home.

python -m tests.benchmarks.features [--scale 10]
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from workbench import Workbench
from workbench.demo import build_demo
from workbench.demo.settings import write_file
from workbench_widgets import App
from workbench_widgets.rail import destinations

FEATURES = {
    "doctor": ("findings", "overview"),
    "get claude-code": ("settings", "claude-code"),
    "drift": ("drift", "drift"),
    "instructions": ("instructions", "instructions"),
    "reach": ("reach", "context"),
    "skills list": ("skills", "skills"),
    "mcp list": ("mcp_servers", "mcp"),
    "plugins list": ("plugins", "plugins"),
    "safelist": ("safelist", "permissions"),
    "spend": ("spend", "spending"),
    "snapshot x --dry-run": ("snapshot", "snapshots"),
}


def make_heavy(home, project, scale):
    """On top of the demo: 50 repositories, 500 skills, 100 servers and 300 rules, times `scale`."""
    repositories = [home / "work" / f"repo-{number}" for number in range(50 * scale)]
    for repository in repositories:
        write_file(repository / ".git/HEAD", "ref: refs/heads/main\n")
        write_file(repository / "AGENTS.md", "Run the tests.\n" * 100)
        write_file(
            repository / ".claude/settings.json", {"permissions": {"allow": [f"Bash(make {n})" for n in range(20)]}}
        )
    for number in range(500 * scale):
        matter = f"---\nname: skill-{number}\ndescription: Use this for task {number}, and what is like it.\n---\n"
        folder = (home / ".agents", home / ".claude", project / ".agents")[number % 3]
        write_file(folder / f"skills/skill-{number}/SKILL.md", matter + f"Do step {number}.\n" * 200)
    state = json.loads((home / ".claude.json").read_text())
    state["projects"] |= {str(each): {"history": ["words " * 50] * 20} for each in repositories}
    servers = {
        f"server-{n}": {"command": "npx", "args": [f"pkg-{n}"], "env": {"KEY": "dummy"}} for n in range(100 * scale)
    }
    write_file(home / ".claude.json", state | {"mcpServers": servers})
    settings = json.loads((home / ".claude/settings.json").read_text())
    settings["permissions"]["allow"] = [f"Bash(tool-{n} *)" for n in range(300 * scale)]
    write_file(home / ".claude/settings.json", settings)


def cpu_seconds(call):
    """CPU time, this process's and its children's, which a busy machine disturbs least."""

    def used():
        return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    start = used()
    call()
    return used() - start


def measure(title, home, project):
    wb = Workbench(home, project)
    wb.spend()
    print(f"\n{title}: Python, command, page. The window opens in {cpu_seconds(lambda: App(wb)):.2f} s")
    app, pages = App(wb), {}
    for page in destinations(app.session):
        pages[page] = cpu_seconds(lambda page=page: app.go_to(page))
    for command, (call, page) in FEATURES.items():
        words = [sys.executable, "-m", "workbench.cli", *command.split(), "--home", home, "--project", project]
        as_command = cpu_seconds(lambda words=words: subprocess.run(words, capture_output=True, check=False))
        print(f"  {command.split()[0]:14}{cpu_seconds(getattr(wb, call)):6.2f}{as_command:6.2f}{pages.pop(page):6.2f}")
    print("  Other pages:", ", ".join(f"{page} {seconds:.2f}" for page, seconds in pages.items() if seconds > 0.1))
    wb.set("zed", "agent.dock", "bottom").apply()
    app.go_to("zed")
    print(f"  Redrawing after a save: {cpu_seconds(lambda: app.session.emit('files')):.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=int, default=1)
    scale = parser.parse_args().scale
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HOME"] = folder
        empty, home = Path(folder, "empty"), Path(folder, "demo")
        empty.mkdir()
        home.mkdir()
        project = build_demo(home)
        if scale == 1:
            measure("Empty", empty, empty)
            measure("Demo", home, project)
        make_heavy(home, project, scale)
        measure(f"Heavy, times {scale}", home, project)


if __name__ == "__main__":
    main()
