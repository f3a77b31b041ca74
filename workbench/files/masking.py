"""What counts as a secret, and how it is hidden and put back. Everything shown passes through here."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from msgspec import UNSET

from workbench.errors import WorkbenchError
from workbench.files.document import Document
from workbench.files.keys import KeyPath, format_key, same

__all__ = [
    "MASK",
    "declare_secret",
    "document_secrets",
    "has_mask",
    "holds_secret",
    "is_secret_name",
    "mask",
    "mask_document",
    "mask_key",
    "unmask",
    "unmask_text",
]

MASK = "••••••"
Range = tuple[int, int]

# Any value in these maps may be a credential, whatever its name.
_SECRET_MAPS = {
    *("env", "environment", "set", "secrets", "customFields", "query_params"),
    *("headers", "http_headers", "custom_headers"),
}
_SECRET_LAST_WORDS = {
    *("key", "apikey", "token", "secret", "password", "passwd", "pass", "passphrase", "pat", "pin"),
    *("credential", "credentials", "auth", "authorization", "bearer", "cookie", "sig", "signature", "dsn"),
}
_declared_names: set[str] = set()
_HOLDS_A_NAME = {"env_key"}
_HARMLESS_NAME = re.compile(r"(?i)(?:^|_)(?:model|region|level|editor|lang|tz|shell|node_env|tokens|ms)$")
_HARMLESS_VALUES = {"", "true", "false", "null", "none", "oauth", "*"}
_SHORTEST_UNNAMED_SECRET = 8

_REFERENCE = r"\$\{[\w:]+\}|\$\w+|\$\([^)]*\)|\{(?:env|file):[^}]*\}|%\w+%"
_ONLY_REFERENCES = re.compile(rf"(?i)(?:(?:bearer|basic|token) )?(?:{_REFERENCE})+")
_VALUE = rf"""(?:{_REFERENCE}|[^\s"'`\\&;,)\]}}])++"""
_NAMED_VALUE = re.compile(
    rf"""(?<![\w-])(?=(?:(?P<flag>--[\w-]++)[ \t]++(?!-)|(?P<name>[\w-]++)\\?["']?[ \t]*+[=:][ \t]*+)
    (?:\\?"(?P<double>[^"\\\n]*+)|'(?P<single>[^'\n]*+)
    |(?:(?i:bearer|basic|token)[ ])?(?P<bare>(?![\[{{](?!env:|file:)){_VALUE})))""",
    re.VERBOSE,
)
_TELLTALE = re.compile(
    rf"""\bBearer[ ](?P<bearer>(?=\S{{8}}){_VALUE})
    |://(?:[^\s/:@"']*+:(?P<password>[^\s/"']+)|(?P<user>[\w-]{{16,}}+))@
    |(?<![\w-])(?:-u|--user)[ ][\w.@-]++:(?P<login>{_VALUE})
    |-----BEGIN[A-Z ]*PRIVATE[ ]KEY-----(?P<pem>[^-"]++)
    |(?<![A-Za-z0-9])(?P<token>
        (?<!-)sk-(?=ant-|proj-|or-|[\w-]{{0,80}}\d|\w{{20}})[\w-]{{8,}}+
        |(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|[sr]k_live_|AIza|AKIA)[\w-]{{10,}}+
        |(?:hf_|npm_|xai-|gsk_)[A-Za-z0-9]{{20,}}+
        |eyJ[\w-]{{8,}}+\.[\w-]++\.[\w-]*+)""",
    re.VERBOSE,
)
_RANDOM_RUN = re.compile(r"(?<![A-Za-z0-9])(?=(?:[A-Za-z]*+\d){3})(?=\d*+[A-Za-z])[A-Za-z0-9]{24,}+")
_DIGEST = re.compile(r"sha256:[0-9a-f]{64}")
_ENV_LINE = re.compile(r"^[^=\n]++=[ \t]*+([^\r\n]+)", re.MULTILINE)
_NUMBERED_MASK = re.compile(rf"{MASK}\((\d+)\)")


def declare_secret(name: str) -> None:
    """Hide the values of keys with this name from now on, because a schema says that they are secret."""
    _declared_names.add(name)


def is_secret_name(name: str) -> bool:
    return name in _declared_names or _sounds_secret(name)


@lru_cache(maxsize=4096)
def _sounds_secret(name: str) -> bool:
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)
    return bool(words) and words[-1].lower() in _SECRET_LAST_WORDS and name not in _HOLDS_A_NAME


def _secret_ranges(text: str, path: KeyPath = (), previous: Any = None, *, certain: bool = False) -> list[Range]:
    """The secrets in one string. With `certain`, leave out what is hidden only as a precaution."""
    if _is_harmless(text) or (path[-1:] == ("trusted_hash",) and _DIGEST.fullmatch(text)):
        return []
    name = path[-1] if path and isinstance(path[-1], str) else ""
    flag = previous if isinstance(previous, str) and re.fullmatch(r"--?[\w-]+", previous) else ""
    in_secret_map = len(path) > 1 and path[-2] in _SECRET_MAPS and not _HARMLESS_NAME.search(name)
    if (
        is_secret_name(name)
        or path[:1] == ("pluginSecrets",)
        or (is_secret_name(flag) and not text.startswith("-"))
        or (in_secret_map and len(text) >= _SHORTEST_UNNAMED_SECRET and not certain)
    ):
        return [(0, len(text))]
    ranges = [*_telltale_ranges(text)]
    return _merged(ranges if certain else ranges + [found.span() for found in _RANDOM_RUN.finditer(text)])


def _is_harmless(text: str) -> bool:
    return text.lower() in _HARMLESS_VALUES or bool(_ONLY_REFERENCES.fullmatch(text))


def _telltale_ranges(text: str) -> Iterator[Range]:
    for found in _NAMED_VALUE.finditer(text):
        group = found.lastgroup or 0
        if is_secret_name(found["flag"] or found["name"]) and not _is_harmless(found[group]):
            yield found.span(group)
    for found in _TELLTALE.finditer(text):
        if not _is_harmless(found[found.lastgroup or 0]):
            yield found.span(found.lastgroup or 0)


def _merged(ranges: list[Range]) -> list[Range]:
    merged: list[Range] = []
    for start, end in sorted(ranges):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def _cover(text: str, ranges: list[Range], covers: list[str]) -> str:
    pieces, position = [], 0
    for (start, end), cover in zip(ranges, covers, strict=True):
        pieces += [text[position:start], cover]
        position = end
    return "".join(pieces) + text[position:]


def mask(value: Any, path: KeyPath = (), previous: Any = None, *, certain: bool = False) -> Any:
    """A copy of a value that is safe to show. `path` is its key, and `previous` the list item before it."""
    if isinstance(value, str):
        ranges = _secret_ranges(value, path, previous, certain=certain)
        return _cover(value, ranges, [MASK] * len(ranges))
    if isinstance(value, list):
        befores = [None, *value]
        return [mask(item, (*path, index), befores[index], certain=certain) for index, item in enumerate(value)]
    if isinstance(value, dict):
        names = _masked_names(value)
        return {shown: mask(value[name], (*path, name), certain=certain) for shown, name in names.items()}
    return value


def _masked_names(members: dict[str, Any]) -> dict[str, str]:
    """Shown name to real name. A permission rule, say, can be a key and carry a token."""
    names: dict[str, str] = {}
    for name in members:
        shown = mask(name, certain=True)
        while shown in names:
            shown += MASK[0]
        names[shown] = name
    return names


def mask_key(path: KeyPath) -> str:
    return format_key(tuple(mask(part, certain=True) for part in path))


def holds_secret(value: Any, path: KeyPath = (), *, certain: bool = False) -> bool:
    return not same(value, mask(value, path, certain=certain))


def has_mask(value: Any) -> bool:
    return MASK in repr(value)


def unmask(new: Any, old: Any, path: KeyPath) -> Any:
    """`new` with each untouched mask replaced by what it hid in `old`."""
    if not has_mask(new):
        return new
    if same(new, mask(old, path)):
        return old
    if isinstance(new, dict) and isinstance(old, dict):
        names = _masked_names(old)
        real = {names.get(shown) or shown: each for shown, each in new.items()}
        if not has_mask([*real]):
            return {name: unmask(each, old.get(name, UNSET), (*path, name)) for name, each in real.items()}
    elif isinstance(new, list) and isinstance(old, list):
        return _unmask_items(new, old, path)
    raise _stray_mask(path)


def _unmask_items(new: list[Any], old: list[Any], path: KeyPath) -> list[Any]:
    shown, restored = mask(old, path), []
    for index, item in enumerate(new):
        originals = [real for real, each in zip(old, shown, strict=True) if same(each, item)]
        if not has_mask(item):
            restored.append(item)
        elif originals and len(originals) == new.count(item):
            restored.append(originals[new[:index].count(item)])
        elif not originals and len(new) == len(old) and shown[index] not in new:
            restored.append(unmask(item, old[index], (*path, index)))
        else:
            raise _stray_mask((*path, index))
    return restored


def _stray_mask(path: KeyPath) -> WorkbenchError:
    return WorkbenchError(
        f"{mask_key(path)} holds a mask ({MASK}) that cannot be matched to one hidden value. "
        "Type the value in full, or edit the file as text."
    )


def document_secrets(document: Document, *, certain: bool = False) -> list[Range]:
    """Where the secrets are in a file's text, comments included, even if it does not parse."""
    text, previous = document.text, None
    ranges = [*_telltale_ranges(text)]
    if document.name.endswith(".env") and not certain:
        ranges += [found.span(1) for found in _ENV_LINE.finditer(text)]
    for span in document.spans:
        raw = text[span.start : span.end]
        if raw[:1] not in {'"', "'"}:
            previous = None
            continue
        quotes = 3 if raw.startswith(raw[0] * 3) else 1
        inner = raw[quotes:].removesuffix(raw[0] * quotes)
        found = _secret_ranges(inner, span.path, previous, certain=certain)
        ranges += [(span.start + quotes + start, span.start + quotes + end) for start, end in found]
        previous = inner if span.path and isinstance(span.path[-1], int) else None
    return _merged(ranges)


def mask_document(document: Document, *, numbered: bool = False) -> str:
    """The text with its secrets hidden: line for line, or numbered so that `unmask_text` can restore them."""
    ranges = document_secrets(document)
    covers = [
        f"{MASK}({number})" if numbered else re.sub(r"[^\r\n]+", MASK, document.text[start:end])
        for number, (start, end) in enumerate(ranges, 1)
    ]
    return _cover(document.text, ranges, covers)


def unmask_text(edited: str, original: Document) -> str:
    secrets = {str(n): original.text[start:end] for n, (start, end) in enumerate(document_secrets(original), 1)}
    restored = _NUMBERED_MASK.sub(lambda found: secrets.get(found[1], found[0]), edited)
    if restored.count(MASK[:2]) > original.text.count(MASK[:2]):
        raise WorkbenchError(f"{original.name}: a mask was altered. Leave it as it was, or type the value in full.")
    return restored
