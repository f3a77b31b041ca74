"""Profiles, and settings that drift from them."""

from workbench.core.change import Perform

PROFILE = "~/.local/share/agent-workbench/profile.toml"
TEAM = ".workbench/profile.toml"
NO_SEARCH, ASK = "[agent]\nweb_search = false\n", '[agent]\napprovals = "ask"\n'
SANDBOX, NO_SANDBOX = "[agent]\nsandbox = true\n", 'default_permissions = ":danger-full-access"\n'
OPENCODE_SEARCHING = [
    {"permission": {"websearch": "ask", "*": "allow"}},
    {"permission": {"websearch": "deny", "*": "allow"}},
    {"permission": {"websearch": "deny", "web*": "ask"}},
    {"permission": {"websearch": "deny"}, "agent": {"build": {"permission": {"websearch": "allow"}}}},
    {"permission": {"websearch": "deny"}, "agent": {"scout": {"permission": "allow"}}},
    {"permission": {"websearch": "deny"}, "agent": {"build": {"tools": {"websearch": True}}}},
    {"permission": {"websearch": "deny"}, "mode": {"build": {"permission": {"websearch": "deny", "*": "ask"}}}},
]
OPENCODE_NOT_ASKING = [
    {"permission": {"bash": "ask", "edit": "ask", "webfetch": "ask", "*": "allow"}},
    {"permission": {"bash": {"rm *": "deny"}}},
    {"permission": "ask", "agent": {"build": {"permission": {"bash": "allow"}}}},
]
SPACES = """
[general]
use_spaces = true
space = "work"
[spaces.work.settings.agent]
default_model = "anthropic/claude-opus-4-6"
default_agent = "plan"
effort = "high"
[spaces.side.settings.agent]
default_model = "openai/gpt-5.5"
"""


def using(space):
    return Perform("profile", "use_space", {"space": space})
