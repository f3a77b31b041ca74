"""Which values are plainly no secret, and where an unquoted one ends."""

import re
from functools import cache

from workbench.files.secrets.names import is_password_name, is_secret_name

__all__ = ["REFERENCE", "Range", "is_harmless", "is_path", "is_plain", "is_readable", "is_secret_value", "trimmed"]

Range = tuple[int, int]

REFERENCE = (
    r"\$\{[\w:.]++-?\}|\$\{\{[\w .]{,80}+\}\}|\$(?:env:)?\w+|\$\([^()]{,300}+\)|\{(?:env|file):[^}]{,300}+\}|%\w+%"
)
_ONLY_REFERENCES = rf"(?i)(?:(?:bearer|basic|token|apikey) )?(?:{REFERENCE})++"
_HARMLESS_VALUES = {"", "true", "false", "null", "none", "oauth", "*"}
_PLAIN_SETTING = r"""(?ix).{1,2} | (?=.{,7}\Z)[-v]?\d+(?:[.,]\d+)*(?:[smhd%]|ms|[kmg]b?)? | 20\d\d-\d\d-\d\d
    |on|off|yes|auto|always|never|enabled?|disabled?|default|all|trace|debug|info|warn|warning|error|verbose|quiet
    |dev|development|test|staging|prod|production|local|localhost|low|medium|high|max
    |json|text|stdio|https?|sse|grpc|otlp|console|utf-?8|application/json"""
# Base64 can start with a slash as well, but hardly ever with a folder's name between two.
_PATH = rf"""(?x)
    (?:(?:~|\.\.?|[A-Za-z]:|\\|(?:{REFERENCE})[:;]?)[/\\]|/(?:[a-z]{{2,12}}|Users|Applications|Library|Volumes)(?![^/:]))
        [\w .,:;@~$%*(){{}}/\\+-]*+
    |[\w./-]+\.(?:pem|key|crt|pub|p12|json|ya?ml|toml|txt|env|db|sqlite3?|log|js|py|sh)"""
_HOST = r"""(?x)(?:\*?\.)?(?:localhost|::1|\d{1,3}(?:\.\d{1,3}){3}(?:/\d\d?)?
    |[a-z\d.-]+\.(?:com|net|org|io|ai|dev|app|cloud|local|internal|corp|lan))(?::\d{2,5})?
    |[a-z][a-z\d.-]*+:\d{2,5}"""
_ADDRESS = r"[a-z][a-z\d+.:-]*://[^\s\"'`<>]*+"
_HARMLESS_LAST_WORDS = {"model", "region", "level", "editor", "lang", "tz", "shell", "tokens", "ms"}
# These could hold a login, which has a colon or an @.
_DESCRIPTIVE_LAST_WORDS = {
    *("env", "mode", "profile", "version", "timeout", "protocol", "exporter", "encoding"),
    *("host", "proxy", "user", "username", "options", "opts", "project", "dir", "pythonpath"),
}
_CLOSERS = ")]},;"

# Most commands need few of these patterns, and compiling them all would slow each start.
_compiled = cache(re.compile)


def is_harmless(value: str) -> bool:
    """Say whether a value is a stock word, or only tells where the real one comes from."""
    if value.lower() in _HARMLESS_VALUES:
        return True
    return ("$" in value or "{" in value or "%" in value) and bool(_compiled(_ONLY_REFERENCES).fullmatch(value))


def is_plain(value: str) -> bool:
    """Say whether a value is a character or two, a small number, or a word that settings often have."""
    return bool(_compiled(_PLAIN_SETTING).fullmatch(value))


def is_path(value: str) -> bool:
    return bool(_compiled(_PATH).fullmatch(value))


def is_secret_value(name: str, value: str) -> bool:
    """Say whether the name is a secret one, and the value neither a reference nor the path of a file that holds it."""
    if not is_secret_name(name) or is_harmless(value):
        return False
    return is_password_name(name) or not ("/" in value[1:] or "\\" in value or "." in value) or not is_path(value)


def is_readable(name: str, value: str) -> bool:
    """Say whether a variable or header, of which any may be a credential, is only a setting or a place."""
    if default := re.fullmatch(r"\$\{\w++:-([^{}]++)\}", value):
        value = default[1]
    last_word = name.rpartition("_")[2].lower()
    if last_word in _HARMLESS_LAST_WORDS or is_plain(value):
        return True
    if last_word in _DESCRIPTIVE_LAST_WORDS and {":", "@"}.isdisjoint(value):
        return True
    if "://" in value:
        return "hook" not in name.lower() and bool(_compiled(_ADDRESS).fullmatch(value))
    return is_path(value) or all(_compiled(_HOST).fullmatch(host.strip()) for host in value.split(","))


def trimmed(word: str) -> str:
    """An unquoted word, less the punctuation of the rule, list or sentence around it."""
    bare = word.rstrip(_CLOSERS)
    unclosed = sum(max(bare.count(opener) - bare.count(closer), 0) for opener, closer in ("()", "[]", "{}"))
    return word[: len(bare) + unclosed].removesuffix(":*")
