"""The Context overview and instructions, with 500 skills in a repository of 100,000 files."""

import os
import statistics
import tempfile
import time
from pathlib import Path

from tests.sandbox import CLAUDE, CODEX, GEMINI, OPENCODE, ZED, ZIDANE, Sandbox
from workbench_widgets import ContextPage

SKILL_FOLDERS = ("~/.agents/skills", "~/.claude/skills", ".agents/skills", ".claude/skills")


def build(box):
    for file in (CLAUDE, GEMINI, OPENCODE, ZED, ZIDANE):
        box.write(file, {})
    box.write(CODEX, "")
    box.write("AGENTS.md", "Run the tests.\n" * 200)
    for number in range(500):
        matter = f"---\nname: skill-{number}\ndescription: Use this for task {number}, and for what is like it.\n---\n"
        box.write(f"{SKILL_FOLDERS[number % 4]}/skill-{number}/SKILL.md", matter + "Do the next step.\n" * 200)
    for number in range(100_000):
        box.write(f"src/{number // 2000}/{number // 20}/{number}.ts", "")


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HOME"] = folder
        build(box := Sandbox(Path(folder)))
        for title, call in {
            "Overview page": lambda: ContextPage(box.wb),
            "wb.instructions()": lambda: box.wb.instructions(cost=False),
            "wb.skills()": lambda: box.wb.skills(calls=False),
        }.items():
            times = []
            for _ in range(5):
                start = time.perf_counter()
                call()
                times.append(time.perf_counter() - start)
            print(f"{title}: first {times[0]:.2f} s, median {statistics.median(times):.2f} s")


if __name__ == "__main__":
    main()
