"""An ACP agent that behaves as its argument says. It records its own id and a child's in $PIDS."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

mode = sys.argv[1]
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"], start_new_session=True)
Path(os.environ["PIDS"]).write_text(f"{os.getpid()} {child.pid}")
asked = json.loads(sys.stdin.readline())
if mode == "crashes":
    sys.exit(f"cannot use {os.environ['SERVICE_TOKEN']}")
if mode == "chatters":
    print(f"Welcome, {os.environ['SERVICE_TOKEN']}", flush=True)
good = {
    "protocolVersion": 1,
    "agentInfo": {"name": "helper", "version": "2.0"},
    "agentCapabilities": {"loadSession": True, "promptCapabilities": {"image": True}},
    "authMethods": [{"id": "key", "name": "An API key"}],
}
replies = {
    "refuses": {"error": {"code": -32601, "message": "no such method"}},
    "newer": {"result": {"protocolVersion": 9}},
    "odd": {"result": {"hello": 1}},
}
if mode != "hangs":
    print(json.dumps({"jsonrpc": "2.0", "id": asked["id"], **replies.get(mode, {"result": good})}), flush=True)
time.sleep(60)
