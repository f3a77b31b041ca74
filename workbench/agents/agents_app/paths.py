"""Where the Agents app keeps its files. It has moved them one by one, so each is looked for separately."""

from pathlib import Path

from workbench.files.disk import exists
from workbench.home import Home

__all__ = ["project_file", "root", "settings_file"]


def _standard_root(home: Home) -> Path:
    app, server = home.application_support / "Agents", home.path / ".agents-server/root"
    return app if home.platform == "macos" or (exists(app) and not exists(server)) else server


def root(home: Home) -> Path:
    return home.variable_path("AGENTS_ROOT") or _standard_root(home)


def settings_file(home: Home, name: str) -> Path:
    standard = _standard_root(home)
    earliest = home.variable_path("AGENTS_ROOT") or standard
    personal = home.variable_path("AGENTS_PERSONAL_HOME") or (home.path if earliest == standard else None)
    later = (personal / ".agents" if personal else earliest) / "settings"
    if exists(later / name):
        return later / name
    is_earliest_layout = exists(earliest / name) or (exists(earliest) and not exists(later))
    return (earliest if is_earliest_layout else later) / name


def project_file(home: Home) -> Path:
    earlier, later = (home.project_root / ".agents" / name for name in ("project.json", "folder.json"))
    is_latest_layout = exists(settings_file(home, "policy-yours.json"))
    return later if exists(later) or (is_latest_layout and not exists(earlier)) else earlier
