"""Lines of a Claude Code transcript."""

from tests.spend.logs import reply


def prompt(content, at="2026-05-01T11:59:00Z", **line):
    message = {"role": "user", "content": content}
    return {"type": "user", "timestamp": at, "sessionId": "s1", "cwd": "/work/shop", "message": message, **line}


def call(key, name, arguments, output, **result):
    line = reply(key)
    line["message"]["content"] = [{"type": "tool_use", "id": key, "name": name, "input": arguments}]
    return line, prompt([{"type": "tool_result", "tool_use_id": key, "content": output}], toolUseResult=result)
