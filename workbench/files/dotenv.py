"""Read and edit the variables of a `.env` file."""

import re

__all__ = ["env_values", "with_env_value"]

_ENV_LINE = re.compile(r"(?m)^\ufeff?[ \t]*(?:export[ \t]+)?(\w+)[ \t]*=[ \t]*([^\r\n]*)")
_QUOTED = re.compile(r"""(["'])(.*)\1\s*(?:#.*)?""")


def env_values(text: str) -> dict[str, str]:
    return {
        name: quoted[2] if (quoted := _QUOTED.fullmatch(value)) else value.partition("#")[0].strip()
        for name, value in _ENV_LINE.findall(text)
    }


def with_env_value(text: str, name: str, written: str) -> str:
    lines = [found for found in _ENV_LINE.finditer(text) if found[1] == name]
    for found in reversed(lines):
        text = text[: found.start(2)] + written + text[found.end(2) :]
    ending = "\r\n" if "\r\n" in text else "\n"
    return text if lines else f"{text}{ending if text[-1:] not in {'', ending[-1]} else ''}{name}={written}{ending}"
