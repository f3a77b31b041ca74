"""The spending guard as an OpenCode plugin."""

import json
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workbench.agents.facets.guards import TIMEOUT_SECONDS, Guard, Launch, Moment
from workbench.agents.opencode.adapter import config_folder
from workbench.errors import FileError
from workbench.files.workspace import Workspace, text_of
from workbench.home import Home

if TYPE_CHECKING:
    from workbench.agents.layers import Stack

__all__ = ["FACET"]

# OpenCode retries for a minute any error whose text has a status such as 429 or 500, even inside an amount.
_STATUS_START = re.compile(r"[45](?=\d\d)")
_INVISIBLE = "\N{WORD JOINER}"

_PLUGIN = """// Agent Workbench's spending limits. Remove with: workbench limits release opencode
import { execFile } from "node:child_process"

const [program, ...options] = %s

// Gives the reason for a refusal. Whatever goes wrong, it gives nothing, and the request is sent.
const ask = (moment, session_id, cwd) =>
  new Promise((resolve) => {
    const guard = execFile(program, [...options, moment], { timeout: %d }, (_, printed) => resolve(printed))
    guard.stdin.on("error", () => {})
    guard.stdin.end(JSON.stringify({ session_id, cwd }))
  })
    .then((printed) => JSON.parse(printed).reason)
    .catch(() => undefined)

export const WorkbenchLimits = async ({ client, directory }) => {
  const refusals = new Map()
  const conversationOf = async (id) => {
    const parent = await client.session.get({ path: { id } }).then((found) => found.data?.parentID, () => undefined)
    return parent ? conversationOf(parent) : id
  }
  return {
    // A subagent's task is part of the running turn. An error thrown here would not be shown, so it waits.
    "chat.message": async ({ sessionID }) => {
      if ((await conversationOf(sessionID)) === sessionID)
        refusals.set(sessionID, await ask("prompt", sessionID, directory))
    },
    "chat.params": async ({ sessionID }) => {
      const reason = refusals.get(sessionID) ?? (await ask("step", await conversationOf(sessionID), directory))
      if (reason) throw new Error(reason)
    },
  }
}
"""


class OpenCodeGuard(Guard):
    """Installs a plugin, as OpenCode has no command hooks. It loads unlisted, and stops a request by throwing."""

    caveat = "Started with --pure, it skips all plugins, this one included."

    def file(self, home: Home) -> Path:
        return config_folder(home) / "plugins/workbench-limits.js"

    def install(self, home: Home, files: Workspace, launch: Launch) -> None:
        if files.document(self.file(home)) and not self.is_installed(home, files, launch):
            raise FileError(self.file(home), "is not the workbench's plugin; rename it first")
        files.set_text(self.file(home), _PLUGIN % (json.dumps(launch.arguments), TIMEOUT_SECONDS * 1000))

    def remove(self, home: Home, files: Workspace, launch: Launch) -> None:
        if self.is_installed(home, files, launch):
            files.set_text(self.file(home), None)

    def is_installed(self, home: Home, files: Workspace, launch: Launch) -> bool:
        return launch.mark in (text_of(files.document(self.file(home))) or "")

    def obstacle(self, home: Home, files: Workspace, launch: Launch, settings: "Stack") -> str | None:  # noqa: ARG002
        return "OPENCODE_PURE is set" if home.environ.get("OPENCODE_PURE", "").lower() in {"1", "true"} else None

    def refusal(self, moment: Moment, reason: str) -> dict[str, Any]:  # noqa: ARG002
        return {"reason": _STATUS_START.sub(lambda digit: digit[0] + _INVISIBLE, reason)}


FACET = OpenCodeGuard()
