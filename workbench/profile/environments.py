"""Which places to run in are available on this computer. Nothing is started to find out."""

from msgspec import Struct

from workbench.agents.installation import Program
from workbench.home import Home

__all__ = ["Environment", "environments"]

_SANDBOXES = {"linux": "bwrap", "macos": "sandbox-exec"}


class Environment(Struct, frozen=True):
    """`id` is a value of `environments.default`."""

    id: str
    available: bool
    reason: str


def environments(home: Home) -> list[Environment]:
    def with_program(name: str, command: str) -> Environment:
        found = Program((command,)).location(home)
        return Environment(name, bool(found), f"Found {found}." if found else f"{command} was not found.")

    def with_key(name: str, variable: str) -> Environment:
        is_set = bool(home.environ.get(variable))
        return Environment(name, is_set, f"{variable} is {'set' if is_set else 'not set'}.")

    no_repository = Environment("worktree", available=False, reason="The project is not a git repository.")
    no_sandbox = Environment("os-sandbox", available=False, reason="None is known for this system.")
    return [
        Environment("local", available=True, reason="Always there."),
        with_program("worktree", "git") if home.git_root else no_repository,
        with_program("os-sandbox", _SANDBOXES[home.platform]) if home.platform in _SANDBOXES else no_sandbox,
        with_program("docker", "docker"),
        with_key("e2b", "E2B_API_KEY"),
        with_key("daytona", "DAYTONA_API_KEY"),
    ]
