"""A marketplace that both we and the real agents read."""

from tests.skills.making import skill

ENTRIES = [
    {"name": "docs", "source": "./", "strict": False, "skills": ["./skills/zq-a", "./skills/zq-b"]},
    {"name": "other", "source": "./", "strict": False, "skills": ["./skills/zq-c", "./skills/gone"]},
    {"name": "bare", "source": "./plugins/bare"},
    {"name": "rooted", "source": "rooted"},
    {"name": "both", "source": "./plugins/both", "skills": ["./extra/zq-added"]},
    {"name": "sub", "source": "./plugins/sub", "strict": False, "skills": "./extra"},
    {"name": "clash", "source": "./plugins/clash", "strict": False, "skills": ["./skills"]},
]
SKILLS = {
    "docs": ["zq-a", "zq-b"],
    "other": ["zq-c"],
    "bare": ["zq-bare"],
    "rooted": ["zq-rooted"],
    "both": ["zq-added", "zq-both"],
    "sub": ["zq-extra", "zq-sub"],
}
NAMES = sorted(f"{plugin}:{name}" for plugin, names in SKILLS.items() for name in names)


def marketplace(box, entries=ENTRIES):
    head = {"name": "market", "owner": {"name": "Shop"}, "metadata": {"pluginRoot": "./plugins"}}
    box.write("~/market/.claude-plugin/marketplace.json", head | {"plugins": entries})
    folders = [f"skills/zq-{letter}" for letter in "abcd"] + [
        "plugins/both/extra/zq-added",
        "plugins/sub/extra/zq-extra",
    ]
    for folder in folders + [f"plugins/{name}/skills/zq-{name}" for name in ("bare", "rooted", "both", "sub", "clash")]:
        box.write(f"~/market/{folder}/SKILL.md", skill(folder.rpartition("/")[2]))
    for name in ("both", "clash"):
        box.write(f"~/market/plugins/{name}/.claude-plugin/plugin.json", {"name": name})
    return "~/market"


def listed(wb):
    return sorted(wb.skills("claude-code").query("state == 'listed'").name)


def with_commands(box):
    """An entry that names a command beside the usual folder, and a skill that describes itself in broken YAML."""
    source = marketplace(box, [{"name": "bare", "source": "./plugins/bare", "commands": ["./more/zq-more.md"]}])
    for name in ("more/zq-more", "commands/zq-usual"):
        box.write(f"{source}/plugins/bare/{name}.md", "---\ndescription: Does it.\n---\n")
    box.write(f"{source}/plugins/bare/skills/zq-broken/SKILL.md", "---\ndescription: >\n  a\nx: a: b\n---\nBody.\n")
    return source
