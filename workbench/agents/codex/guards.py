"""The spending guard as a Codex hook, with the entry that trusts it."""

import json
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import UNSET

from workbench.agents.codex.paths import codex_home, config_file
from workbench.agents.codex.requirements import requirements_file
from workbench.agents.facets.guards import CommandHooks, Launch, Moment, prune, switched_off
from workbench.files.disk import real_path
from workbench.files.keys import items_at, keys_at, lookup
from workbench.files.workspace import Workspace, text_of
from workbench.home import Home

if TYPE_CHECKING:
    from workbench.agents.layers import Stack

__all__ = ["FACET"]

_EVENT, _EVENT_KEY = "UserPromptSubmit", "user_prompt_submit"
_STATE = ("hooks", "state")


class CodexGuard(CommandHooks):
    """Installs and trusts the hook. Trust is kept by position, so removing ours moves the entries after it."""

    events = {"prompt": _EVENT}
    ends_runs = False
    caveat = "No hook can end a running turn, so per-run caps do not apply. Under exec it shows no reason."
    consent = "The trusted_hash entry records that you trust Codex to run this hook before every prompt."

    def file(self, home: Home) -> Path:
        return codex_home(home) / "hooks.json"

    def install(self, home: Home, files: Workspace, launch: Launch) -> None:
        super().install(home, files, launch)
        entry = (*_STATE, self._key(home, *self.places(home, files, launch, _EVENT)[0]))
        files.set_value(config_file(home), (*entry, "trusted_hash"), self._hash(home, launch))
        if lookup(files.data(config_file(home)), (*entry, "enabled")) is False:
            files.set_value(config_file(home), (*entry, "enabled"), UNSET)

    def remove(self, home: Home, files: Workspace, launch: Launch) -> None:
        file, config = self.file(home), config_file(home)
        ours, before = self.places(home, files, launch, _EVENT), self._positions(home, files)
        super().remove(home, files, launch)
        if not ours:
            return
        state = lookup(files.data(config), _STATE)
        staying = [position for position in before if position not in ours]
        moves = dict(zip(self._positions(home, files), staying, strict=True))
        for position in before:
            key = self._key(home, *position)
            entry = lookup(state, (self._key(home, *moves[position]),)) if position in moves else UNSET
            if entry is not UNSET:
                files.set_value(config, (*_STATE, key), entry)
            elif key in keys_at(files.data(config), _STATE):
                prune(files, config, (*_STATE, key))
        if not files.data(file) and not file.is_symlink():
            files.set_text(file, None)

    def obstacle(self, home: Home, files: Workspace, launch: Launch, settings: "Stack") -> str | None:
        from workbench.agents.codex.hooks_file import fault_in

        if fault := fault_in(text_of(files.document(self.file(home))) or ""):
            return f"Codex ignores all of {self.file(home)} ({fault})"
        key = self._key(home, *self.places(home, files, launch, _EVENT)[0])
        entry = lookup(files.data(config_file(home)), (*_STATE, key))
        if lookup(entry, ("trusted_hash",)) is UNSET:
            return "Codex does not trust the hook; enforce again"
        if lookup(entry, ("enabled",)) is False:
            return "the hook is switched off in Codex; enforce again"
        if (required := requirements_file(home)) and files.data(required).get("allow_managed_hooks_only") is True:
            return f"{required} allows only managed hooks"
        switches = (switched_off(settings, ("features", name), by=False) for name in ("hooks", "codex_hooks"))
        return next(filter(None, switches), None)

    def refusal(self, moment: Moment, reason: str) -> dict[str, Any]:  # noqa: ARG002
        return {"decision": "block", "reason": reason}

    def _positions(self, home: Home, files: Workspace) -> list[tuple[int, int]]:
        groups = items_at(files.data(self.file(home)), ("hooks", _EVENT))
        sizes = [len(items_at(group, ("hooks",))) for group in groups]
        return [(group, place) for group, size in enumerate(sizes) for place in range(size)]

    def _key(self, home: Home, group: int, place: int) -> str:
        # Codex resolves links in a folder that its variable names, and takes the default one as it is.
        folder = real_path(codex_home(home)) if home.variable_path("CODEX_HOME") else codex_home(home)
        return f"{folder / 'hooks.json'}:{_EVENT_KEY}:{group}:{place}"

    def _hash(self, home: Home, launch: Launch) -> str:
        identity = {"event_name": _EVENT_KEY, "hooks": [self.handler(home, launch, "prompt") | {"async": False}]}
        text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
        return f"sha256:{sha256(text.encode()).hexdigest()}"


FACET = CodexGuard()
