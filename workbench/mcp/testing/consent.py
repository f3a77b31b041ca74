"""Which of a project's servers the user has agreed to run. Only digests are stored."""

import json
from hashlib import sha256

from workbench.agents.facets.mcp import spelled
from workbench.files.masking import mask
from workbench.files.secrets.readable import readable_command
from workbench.files.store import JsonStore
from workbench.home import Home
from workbench.mcp.listing import readable_target
from workbench.mcp.records import Launch, ServerInfo
from workbench.mcp.testing.records import Question

__all__ = ["Consents", "identity"]


def _digest(*parts: object) -> str:
    return sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def identity(launch: Launch) -> str:
    """Give a digest that is the same for launches that would do the same."""
    return _digest(launch.transport, launch.command, launch.args, launch.env, launch.cwd, launch.url, launch.headers)


class Consents:
    """The user's answers, in a file for each server in each folder, so that two windows overwrite none."""

    def __init__(self, home: Home) -> None:
        self._home = home

    def _agreed(self, server_id: str) -> JsonStore[str]:
        name = _digest(str(self._home.cwd), server_id)
        return JsonStore(self._home.data / f"mcp-consent/{name}.json", "digest", str)

    def question(self, server: ServerInfo, launch: Launch) -> Question | None:
        """What has to be asked before this runs, if anything."""
        # With its references filled in, since a project can change a command by changing a variable.
        digest = _digest(launch.fingerprint, identity(launch))
        if not server.from_project or (agreed := self._agreed(server.id).read_replaceable()) == digest:
            return None
        # A variable such as NODE_OPTIONS runs code too.
        variables = [readable_command([f"{name}={spelled(value)}"]) for name, value in launch.written.env.items()]
        facts = {
            "Runs in": [launch.cwd or str(self._home.cwd)] if launch.transport == "stdio" else [],
            "Sets": variables,
            "Sends the headers": mask(server.headers, certain=True),
            "Is given the value of": server.variables,
        }
        details = [f"{label} {', '.join(names)}" for label, names in facts.items() if names]
        target = readable_target(launch.written)
        return Question(server.id, server.name, server.file, target, details, bool(agreed), digest)

    def give(self, question: Question) -> None:
        self._agreed(question.id).write(question.digest)
