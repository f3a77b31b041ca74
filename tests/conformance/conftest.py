import os
import socket
import subprocess
from pathlib import Path

import pytest

from tests.conformance.real_agents import RealAgents


@pytest.fixture(autouse=True)
def loopback_only():
    if "REAL_AGENTS" not in os.environ:
        pytest.skip("runs the real agents; opt in with tests/conformance/run.sh")
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        pytest.exit("Real agents run only with loopback alone. Use tests/conformance/run.sh.")


@pytest.fixture
def real(box):
    return RealAgents(box, Path(os.environ["REAL_AGENTS"]))


@pytest.fixture
def private_etc(box):
    """An overlay on /etc that only this mount namespace sees."""
    assert Path("/proc/self/ns/mnt").readlink() != Path(f"/proc/{os.getppid()}/ns/mnt").readlink()
    layer = box.root / "etc-layer"
    layer.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "tmpfs", layer], check=True)
    for name in ("upper", "work"):
        (layer / name).mkdir()
    options = f"lowerdir=/etc,upperdir={layer}/upper,workdir={layer}/work"
    subprocess.run(["mount", "-t", "overlay", "overlay", "-o", options, "/etc"], check=True)
    yield
    subprocess.run(["umount", "--lazy", "/etc", layer], check=True)
