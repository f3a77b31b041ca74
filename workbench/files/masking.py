"""What counts as a secret, and how it is hidden and put back. Everything shown passes through here."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import lru_cache
from operator import attrgetter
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
    *("pw", "pwd"),
    *("credential", "credentials", "auth", "authorization", "bearer", "cookie", "sig", "signature", "dsn"),
}
# These also count when run together with other words, as in PGPASSWORD.
_SECRET_ENDINGS = ("password", "passwd", "secret", "token", "apikey", "secretkey", "accesskey", "privatekey")
_MAY_BE_A_NUMBER = re.compile(r"(?i)(?:password|passwd|passphrase|secret|(?<![a-z])pin)$")
_declared_names: set[str] = set()
_HOLDS_A_NAME = {"env_key"}
_HARMLESS_NAME = re.compile(r"(?i)(?:^|_)(?:model|region|level|editor|lang|tz|shell|node_env|tokens|ms)$")
_HARMLESS_VALUES = {"", "true", "false", "null", "none", "oauth", "*"}
# What stays readable in such a map under any other name: a character or two, a small number, or a stock word.
_PLAIN_SETTING = re.compile(
    r"""(?ix).{1,2} | (?=.{,7}\Z)[-v]?\d+(?:[.,]\d+)*(?:[smhd%]|ms|[kmg]b?)?
    |on|off|yes|auto|always|never|enabled?|disabled?|default|all|trace|debug|info|warn|warning|error|verbose|quiet
    |dev|development|test|staging|prod|production|local|localhost|low|medium|high|max
    |json|text|stdio|https?|sse|grpc|otlp|console|utf-?8|application/json"""
)

_REFERENCE = r"\$\{[\w:]+\}|\$\w+|\$\([^)]{,300}+\)|\{(?:env|file):[^}]{,300}+\}|%\w+%"
_ONLY_REFERENCES = re.compile(rf"(?i)(?:(?:bearer|basic|token) )?(?:{_REFERENCE})+")
_VALUE = rf"""(?:{_REFERENCE}|[^\s"'`\\&;,)\]}}])++"""
_NAME = re.compile(r"""(?<![\w-])(?:(?P<flag>--[\w-]++)[ \t]++(?![-=:])|(?P<name>[\w-]++)\\?["']?[ \t]*+[=:][ \t]*+)""")
_QUOTED_VALUE = re.compile(r"""\\?"(?P<double>[^"\\\n]*+)|'(?P<single>[^'\n]*+)""")
_BARE_VALUE = re.compile(rf"(?:(?i:bearer|basic|token) )?(?P<bare>(?![\[{{](?!env:|file:)){_VALUE})")
_TELLTALE = re.compile(
    rf"""\bBearer[ ](?P<bearer>(?=\S{{8}}){_VALUE})
    |://(?:[^\s/:@"']*+:(?P<password>[^\s/"']+)|(?P<user>[\w-]{{16,}}+))@
    |(?<![\w-])(?:-u|--user)[ ][\w.@-]++:(?P<login>{_VALUE})
    |-----BEGIN[A-Z ]*PRIVATE[ ]KEY-----(?P<pem>[^-"]++)
    |(?<![A-Za-z0-9])(?P<token>
        (?<!-)sk-(?=ant-|proj-|or-|[\w-]{{0,80}}\d|\w{{20}})[\w-]{{8,}}+
        |(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|[sr]k_live_|AIza|AKIA)[\w-]{{10,}}+
        |(?:hf_|npm_|xai-|gsk_)[A-Za-z0-9]{{20,}}+
        |eyJ[\w-]{{8,2000}}+\.[\w-]++\.[\w-]*+)""",
    re.VERBOSE,
)
_RANDOM_RUN = re.compile(r"(?<![A-Za-z0-9])(?=(?:[A-Za-z]*+\d){3})(?=\d*+[A-Za-z])[A-Za-z0-9]{24,}+")
_FLAG = re.compile(r"--?[\w-]++")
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
    last = words[-1].lower() if words else ""
    return (last in _SECRET_LAST_WORDS or last.endswith(_SECRET_ENDINGS)) and name not in _HOLDS_A_NAME


def _is_secret_number(path: KeyPath) -> bool:
    return bool(path) and isinstance(path[-1], str) and bool(_MAY_BE_A_NUMBER.search(path[-1]))


def _secret_ranges(text: str, path: KeyPath = (), previous: Any = None, *, certain: bool = False) -> list[Range]:
    """The secrets in one string. With `certain`, leave out what is hidden only as a precaution."""
    if _is_harmless(text) or (path[-1:] == ("trusted_hash",) and _DIGEST.fullmatch(text)):
        return []
    name = path[-1] if path and isinstance(path[-1], str) else ""
    flag = previous if isinstance(previous, str) and _FLAG.fullmatch(previous) else ""
    in_secret_map = len(path) > 1 and path[-2] in _SECRET_MAPS and not _HARMLESS_NAME.search(name)
    if (
        is_secret_name(name)
        or path[:1] == ("pluginSecrets",)
        or (is_secret_name(flag) and not text.startswith("-"))
        or (in_secret_map and not certain and not _PLAIN_SETTING.fullmatch(text))
    ):
        return [(0, len(text))]
    ranges = [*_telltale_ranges(text)]
    return _merged(ranges if certain else ranges + [found.span() for found in _RANDOM_RUN.finditer(text)])


def _is_harmless(text: str) -> bool:
    return text.lower() in _HARMLESS_VALUES or bool(_ONLY_REFERENCES.fullmatch(text))


def _telltale_ranges(text: str) -> Iterator[Range]:
    covered = 0
    for name in _NAME.finditer(text):
        if not is_secret_name(name["flag"] or name["name"]):
            continue
        # A bare value inside the last one ends where that did; reading it again would take quadratic time.
        start = name.end()
        value = _QUOTED_VALUE.match(text, start) or (start >= covered and _BARE_VALUE.match(text, start))
        if value and not _is_harmless(value[group := value.lastgroup or 0]):
            covered = value.end() if group == "bare" else covered
            yield value.span(group)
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
    return MASK if type(value) is int and _is_secret_number(path) else value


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
        if not has_mask(item):
            restored.append(item)
            continue
        originals = [real for real, each in zip(old, shown, strict=True) if each == item and same(each, item)]
        if originals and len(originals) == new.count(item):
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


def document_secrets(
    document: Document, *, certain: bool = False, within: Iterable[Range] | None = None
) -> list[Range]:
    """Where the secrets are in a file's text, comments included, even if it does not parse.

    Given `within`, only the lines of those stretches are read, and only the secrets that touch them are given.
    """
    if within is None:
        return [*_whole_document_secrets(document, certain, len(_declared_names))]
    stretches = _merged([*within])
    lines = _merged([_paragraph(document, start, end) for start, end in stretches])
    found = _merged([secret for start, end in lines for secret in _secrets_between(document, start, end, certain)])
    return [(start, end) for start, end in found if any(start <= last and first <= end for first, last in stretches)]


def _paragraph(document: Document, start: int, end: int) -> Range:
    text = document.text
    if document.syntax == "text" or "PRIVATE KEY" in text:
        return 0, len(text)
    line_end = text.find("\n", end)
    return text.rfind("\n", 0, start) + 1, len(text) if line_end < 0 else line_end


@lru_cache(maxsize=16)
def _whole_document_secrets(document: Document, certain: bool, _names_declared: int) -> list[Range]:  # noqa: FBT001
    return _secrets_between(document, 0, len(document.text), certain)


def _secrets_between(document: Document, first: int, last: int, certain: bool) -> list[Range]:  # noqa: FBT001
    text, previous, spans = document.text, None, document.spans
    ranges = [(first + start, first + end) for start, end in _telltale_ranges(text[first:last])]
    if document.name.endswith(".env") and not certain:
        ranges += [found.span(1) for found in _ENV_LINE.finditer(text)]
    # One that starts earlier may run into the stretch, and the one before that may be its flag.
    lowest, highest = (bisect_left(spans, edge, key=attrgetter("start")) for edge in (first, last))
    for span in spans[max(lowest - 2, 0) : highest]:
        raw = text[span.start : span.end]
        if raw[:1] not in {'"', "'"}:
            ranges += [(span.start, span.end)] if raw.isdecimal() and _is_secret_number(span.path) else []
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
