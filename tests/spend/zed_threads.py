"""One Zed thread, saved again as it grows."""

import json
import sqlite3
from contextlib import closing


def save_zed_thread(box, tokens, updated):
    file = box.path("~/.local/share/zed/threads/threads.db")
    file.parent.mkdir(parents=True, exist_ok=True)
    model = {"provider": "anthropic", "model": "claude-sonnet-4-5"}
    thread = json.dumps({"model": model, "cumulative_token_usage": {"input_tokens": tokens, "output_tokens": tokens}})
    with closing(sqlite3.connect(file)) as database, database:
        database.execute("CREATE TABLE IF NOT EXISTS threads (id PRIMARY KEY, updated_at, data_type, data)")
        database.execute("INSERT OR REPLACE INTO threads VALUES ('t1', ?, 'json', ?)", (updated, thread))
