"""Skills, commands and a subagent, and a folder of further skills to install from."""

from pathlib import Path

from workbench.core.demo_files import write_file
from workbench.home import Home

__all__ = ["write"]

_STEPS = (
    "Read the files that the request names, and those that they import.",
    "Say what you found before you change anything.",
    "Make the smallest change that does the job, in the style of the code around it.",
    "Run the tests that cover it, and report the command with its result.",
)
_OWN = {
    ".agents/skills/release-notes": ("Draft release notes from the commits since the last tag.", 9),
    ".agents/skills/sql-review": ("Review a query or migration for locks, missing indexes and data loss.", 22),
    ".claude/skills/flaky-tests": (
        "Find why a test fails only sometimes, by repeating it and narrowing the cause.",
        14,
    ),
}
_IN_PROJECT = {
    ".agents/skills/checkout-flow": ("Trace an order from the cart to payment. Use it for any change to checkout.", 31),
    ".claude/skills/design-tokens": ("Use the storefront's colours, spacing and type scale in new components.", 6),
}
_TO_INSTALL = {
    "work/team-skills/incident-report": ("Write up an incident from its timeline and logs.", 11),
    "work/team-skills/api-changelog": ("List the changes between two versions of an OpenAPI file.", 7),
}
_OTHERS = {
    ".claude/commands/standup.md": "---\ndescription: Sum up my commits.\n---\nList my commits since yesterday.\n",
    ".claude/agents/reviewer.md": "---\nname: reviewer\ndescription: Reviews a diff for faults.\n---\nRead the diff.\n",
    ".gemini/commands/explain.toml": 'description = "Explain a file."\nprompt = "Explain {{args}} to a newcomer."\n',
}


def write(home: Home, projects: list[Path]) -> None:
    for name, text in _OTHERS.items():
        write_file(home.path / name, text)
    for top, skills in ((home.path, _OWN | _TO_INSTALL), (projects[0], _IN_PROJECT)):
        for name, (description, steps) in skills.items():
            body = "".join(f"{step + 1}. {_STEPS[step % len(_STEPS)]}\n" for step in range(steps))
            matter = f"name: {Path(name).name}\ndescription: {description}"
            write_file(top / name / "SKILL.md", f"---\n{matter}\n---\n\n{body}")
