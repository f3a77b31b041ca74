"""The settings files of Zidane, and the rules by which it reads them."""

from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import Any

from workbench.agents.contract import GRANTS, Agent, Effect, Layer, Problem
from workbench.agents.installation import Program
from workbench.agents.zidane import FACETS, NAME, paths
from workbench.files.jsonc import Quirk
from workbench.files.workspace import Workspace
from workbench.home import Home

__all__ = ["AGENT"]

_ROOT = ("settings",)
_RUNTIMES = {"node", "bun", "sh", "bash"}


class Zidane(Agent):
    """Zidane keeps its settings in one strict JSON state file, which the running program holds in memory."""

    id = "zidane"
    name = NAME
    facets = FACETS
    about = (
        "Settings sit under the settings key of state.json. There is one such file; nothing is merged.",
        "A running Zidane rewrites that file from memory, so saving is refused until you close it.",
        "These keys are those of release 7.1.10. Keys of later releases are shown and kept, but never added.",
    )
    program = Program(("zidane",), mac_app="Zidane.app")

    rejected_quirks = frozenset(Quirk) - {Quirk.HALF_PAIR}
    on_bad_value = Effect.REJECTS
    writes_unknown_keys = False
    schema_is_complete = False
    safeguards = {
        "safeMode": (None, False),
        "sandbox": (True, None),
        "sandboxNetwork": ("deny", None),
        "sandboxAllowWrite": GRANTS,
        "loadProjectExtensions": (None, True),
    }

    def layers(self, home: Home, files: Workspace) -> list[Layer]:
        in_project = paths.project_folder(home, files)
        replaced = "projectDb is on, so this repository's own state.json is used instead" if in_project else None
        layers = [
            Layer("user", paths.folder(home, "config") / "config.json", keys=frozenset({"projectDb"}), preferred=True),
            Layer("user", paths.folder(home, "state") / "state.json", _ROOT, skipped=replaced, preferred=True),
        ]
        if in_project:
            layers.append(Layer("project", in_project / "state.json", _ROOT, preferred=True))
        return layers

    def inspect(self, home: Home, layer: Layer, data: dict[str, Any]) -> Iterator[Problem]:  # noqa: ARG002
        if data.get("orchestration") is True and data.get("useDaemon") is not True:
            yield Problem(("orchestration",), "is forced off while useDaemon is off", Effect.DROPS_VALUE)
        share = data.get("autoCompactThreshold")
        if isinstance(share, int | float) and not 0 < share < 1:
            yield Problem(("autoCompactThreshold",), "is not between 0 and 1, so it never compacts", Effect.ADVICE)

    def busy(self, home: Home) -> str | None:
        if home.is_demo:
            return None
        import psutil

        user = psutil.Process().username()
        for process in psutil.process_iter(["name", "cmdline", "username", "status"]):
            names = [PurePath(word).stem.lower() for word in (process.info["cmdline"] or [])[:2]]
            program = names[1:] if _RUNTIMES.intersection(names[:1]) else names[:1]
            is_zidane = self.id in (*program, PurePath(process.info["name"] or "").stem.lower())
            if is_zidane and process.info["username"] == user and process.info["status"] != psutil.STATUS_ZOMBIE:
                return (
                    f"Zidane is running (process {process.pid}) and would overwrite these settings from memory. "
                    "Close it, then save."
                )
        return None

    def own_paths(self, home: Home) -> list[Path]:
        return [paths.folder(home, "config"), home.project_root / ".zidane"]

    def text_files(self, home: Home) -> list[Path]:
        return [home.path / ".agents/AGENTS.md"]


AGENT = Zidane()
