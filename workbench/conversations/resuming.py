"""The shell command that takes a conversation up again, in its own folder and under its own account."""

import re
import shlex
from pathlib import Path

from workbench.agents.contract import Agent
from workbench.agents.facets.conversations import ConversationReader, Thread
from workbench.agents.facets.usage import UsageReader
from workbench.files.masking import mask
from workbench.home import Home

__all__ = ["resume_command"]

_PLAIN_ID = re.compile(r"\w[\w.-]*")


def resume_command(home: Home, agent: Agent, thread: Thread) -> str | None:
    """Give the command, or None where the agent could not find the log, as in a folder of copies."""
    reader, finder, log = agent.facet(ConversationReader), agent.facet(UsageReader), Path(thread.log)
    if not (reader and finder and _PLAIN_ID.fullmatch(thread.id) and (words := reader.resume(thread.id))):
        return None
    command, config, is_windows = shlex.join(words), reader.config_folder_of(log), home.platform == "windows"
    variable = reader.folder_variable
    if config is None:
        if not any(log.is_relative_to(folder) for folder in finder.folders(home)):
            return None
    elif not str(config).isprintable():
        return None
    elif config != home.path / reader.usual_folder or config == home.variable_path(variable):
        setting = f"$env:{variable} = {_literal(config)};" if is_windows else f"{variable}={shlex.quote(str(config))}"
        command = f"{setting} {command}"
    elif home.variable_path(variable):
        command = f"$env:{variable} = $null; {command}" if is_windows else f"env -u {variable} {command}"
    folder = mask(thread.cwd, certain=True)
    if not (folder and folder.isprintable()):
        return command
    if is_windows:
        return f"Set-Location -LiteralPath {_literal(folder)}; {command}"
    return f"cd {'-- ' if folder.startswith('-') else ''}{shlex.quote(folder)} && {command}"


def _literal(path: str | Path) -> str:
    """Quote for PowerShell, which takes curly quotes as straight ones."""
    quoted = re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", str(path))
    return f"'{quoted}'"
