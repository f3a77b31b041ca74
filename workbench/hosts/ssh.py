"""How ssh is started, and what its failures mean."""

from workbench.files.masking import mask
from workbench.home import Home
from workbench.hosts.records import Host, HostError
from workbench.shared.safe_text import printable

__all__ = ["command_line", "explain"]

# These beat the user's configuration, which decides all else.
_OPTIONS = (
    *("BatchMode=yes", "StrictHostKeyChecking=yes", "ConnectTimeout=10"),
    *("ServerAliveInterval=5", "ServerAliveCountMax=3"),
    *("ForwardAgent=no", "ForwardX11=no", "ClearAllForwardings=yes", "RemoteCommand=none", "ControlMaster=no"),
)
_NOT_FOUND = 127
_LONGEST_REMARK = 300


def command_line(home: Home, host: Host) -> list[str]:
    options = [part for option in _OPTIONS for part in ("-o", option)]
    if home.sealed:
        # ssh finds the user's own configuration whatever HOME says.
        if not (config := home.path / ".ssh/config").is_file():
            raise HostError(f"A demo or sealed home reaches hosts only through its own {config}, which is missing.")
        options += ["-F", str(config)]
    return ["ssh", "-T", *options, "--", host.destination, f"{host.command} serve"]


def explain(host: Host, status: int | None, printed: str) -> str:
    """Why a connection never opened."""
    if "HOST IDENTIFICATION HAS CHANGED" in printed:
        return "Its host key has changed. Find out why before you correct known_hosts."
    if "Host key verification failed" in printed:
        return f"Its host key is not known yet. Run `ssh {host.destination}` once, and check the fingerprint."
    if "Permission denied (" in printed:
        return "It accepts none of your keys. No password is asked for here, so load a key into ssh-agent."
    if status == _NOT_FOUND:
        return f"`{host.command}` was not found there. Install the workbench, or give its full path as the command."
    last = mask(printable(printed)).strip().rpartition("\n")[2].strip()
    return last[:_LONGEST_REMARK] or f"`{host.command} serve` did not answer."
