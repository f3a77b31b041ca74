"""Make a plugin in each agent's layout, and see what became of it."""

from workbench.plugins.service import PluginsService

SCHEMA = "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json"
SKILL = "---\nname: lint\ndescription: Lints.\n---\n"
MANIFESTS = {
    "claude-code": ".claude-plugin/plugin.json",
    "gemini-cli": "gemini-extension.json",
    "opencode": "package.json",
    "zidane": "plugin.json",
    "agents-app": ".codex-plugin/plugin.json",
}
PLACES = {
    "claude-code": "~/.claude/skills/kit",
    "gemini-cli": "~/.gemini/extensions/kit",
    "opencode": "~/.config/opencode/plugin-packages/kit",
    "zidane": "~/.agents/plugins/kit",
    "agents-app": "~/.agents/plugins/kit",
}


def make(box, agent, folder="~/src/kit", **manifest):
    box.write(f"{folder}/{MANIFESTS[agent]}", {"$schema": SCHEMA, "name": "kit", "version": "1.0.0"} | manifest)
    box.write(f"{folder}/skills/lint/SKILL.md", SKILL)
    if agent == "opencode":
        box.write(f"{folder}/index.js", "export const plugin = async () => ({});\n")
    return folder


def rows(box, agent):
    return {row.name.partition("@")[0]: row for row in box.wb.source.feature(PluginsService).rows(agent)}


def states(box, agent):
    return {name: row.state for name, row in rows(box, agent).items()}
