"""Make what the undo store holds older."""

import json
from datetime import datetime, timedelta

DATA = "~/.local/share/agent-workbench"


def let_days_pass(box, days):
    for file in box.path(f"{DATA}/undo").iterdir():
        held = json.loads(file.read_bytes())
        until = datetime.fromisoformat(held["until"]) - timedelta(days)
        file.write_text(json.dumps(held | {"until": until.isoformat()}))
