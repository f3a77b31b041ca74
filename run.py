"""Open the workbench, or run its tests, from a checkout. Needs only Python 3.11.

python3 run.py [--demo ...]     open JupyterLab, or run any `workbench` command
python3 run.py test [...]       run the tests
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent
ENVIRONMENT = CHECKOUT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(extra: str) -> None:
    """Set up `.venv` on first use, and again whenever the requirements have changed."""
    wanted = hashlib.sha256((CHECKOUT / "pyproject.toml").read_bytes() + bytes(CHECKOUT)).hexdigest()
    stamp = ENVIRONMENT / f"installed{extra}"
    if stamp.exists() and stamp.read_text(encoding="utf-8") == wanted:
        return
    print(f"Installing into {ENVIRONMENT}; this takes a minute or two.", file=sys.stderr)
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    command = [str(PYTHON), "-m", "pip", "install", "--quiet", "--editable", f".{extra}"]
    if subprocess.call(command, cwd=CHECKOUT, stdout=sys.stderr):  # noqa: S603
        sys.exit("The installation failed; pip's message is above.")
    stamp.write_text(wanted, encoding="utf-8")


def main(arguments: list[str]) -> int:
    if arguments[:1] == ["test"]:
        install("[dev]")
        os.chdir(CHECKOUT)
        command = [str(PYTHON), "-m", "pytest", *arguments[1:]]
    else:
        install("")
        # -P keeps modules in the working folder, which may be someone else's repository, from being imported.
        command = [str(PYTHON), "-P", "-m", "workbench.cli", *arguments]
    if os.name != "nt":
        os.execv(PYTHON, command)  # noqa: S606
    return subprocess.call(command)  # noqa: S603


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
