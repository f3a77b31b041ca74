"""Open the workbench in JupyterLab."""

import os
import sys
from argparse import ArgumentParser, Namespace

__all__ = ["register"]


def register(parser: ArgumentParser) -> None:
    parser.add_argument("--port", type=int, help="the port for JupyterLab")
    parser.add_argument("--no-browser", action="store_true", help="print JupyterLab's address instead of opening it")
    parser.set_defaults(run=_launch)


def _launch(options: Namespace) -> int:
    import signal
    import subprocess

    from workbench.demo import temporary_demo
    from workbench.home import HOME_VARIABLE, PROJECT_VARIABLE, Home
    from workbench.notebook_copies import START_NOTEBOOK, copy_notebooks

    owner = Home.locate(options.home, options.project)
    home = Home.locate(*temporary_demo()) if options.demo else owner
    # Edits to notebooks must outlive a demo, so they are never kept in its throwaway home.
    folder = copy_notebooks(owner)
    command = [
        *(sys.executable, "-P", "-m", "jupyterlab", str(folder / START_NOTEBOOK)),
        f"--ServerApp.root_dir={folder}",
        f"--LabApp.default_url=/lab/tree/{START_NOTEBOOK}",
        "--ServerApp.ip=127.0.0.1",
        "--ServerApp.allow_remote_access=False",
        # Only this environment's kernel has the workbench installed, whatever else is named python3.
        "--KernelSpecManager.ensure_native_kernel=True",
        *([f"--ServerApp.port={options.port}"] if options.port else []),
        *(["--no-browser"] if options.no_browser else []),
        *(["--allow-root"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
    ]
    handed_over = {
        HOME_VARIABLE: str(home.path),
        PROJECT_VARIABLE: str(home.cwd),
        # Given this way, a token beats a configuration file that switches tokens off, and is not on a command line.
        "JUPYTER_TOKEN": os.environ.get("JUPYTER_TOKEN") or os.urandom(24).hex(),
        "JUPYTER_PREFER_ENV_PATH": "1",
    }
    with subprocess.Popen(command, env=os.environ | handed_over) as server:  # noqa: S603
        # Ctrl+C reaches JupyterLab by itself, which then asks before it stops.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, lambda *_: server.terminate())
        return server.wait()
