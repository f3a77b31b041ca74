"""Tell from an export's header which column holds what."""

import re
from typing import Any

from workbench.spend.sheets import CellError

__all__ = ["COUNT_COLUMNS", "MEANINGS", "columns_of", "plain", "unit_in_heading", "unit_named"]

# Headings as `plain` spells them. Where a file has several, the first one here is used.
_HEADINGS = {
    "date": "date day timestamp datetime createdat usagedate startdate starttime time",
    "time": "time",
    "model": "model modelname modelid modelversion modelpermaslug",
    "uncached": "inputwocachewrite uncachedinput inputuncached usageinputnocache",
    "input": "input prompt totalinput",
    "output": "output completion usageoutput totaloutput",
    "cache_read": "cacheread cachereads cachereadinput usageinputcacheread",
    "cached": "cached cachedinput inputcached cachedprompt cachehit cachehits",
    "cache_write": "cachewrite cachewrites inputwcachewrite cachecreation cachecreationinput usageinputcachewrite5m",
    "cache_write_1h": "cachewrite1h usageinputcachewrite1h",
    "requests": "requests nummodelrequests",
    "cost": "totalcost costtotal totalprice totalamount linetotal netamount cost amount amountvalue spend total "
    "credits creditsused",
    "price": "unitprice unitcost price",
    "quantity": "quantity qty",
    "unit": "currency amountcurrency unit",
    "kind": "kind",
    "project": "project repository repo",
    "session": "session sessionid conversation conversationid",
    "user": "user email useremail username userid member developer employee person",
    "account": "apikey apikeyname apikeyid account accountid workspace team organization organisation",
}
MEANINGS = {
    "uncached": "input",
    "cached": "cache read",
    "cache_read": "cache read",
    "cache_write": "cache write",
    "cache_write_1h": "one-hour cache write",
    "kind": "whether it was charged",
    "user": "whose row it is",
    "account": "whose row it is",
    "total_tokens": "a check of the counts",
}
"""What a report calls a column, where that is not its key."""
COUNT_COLUMNS = ("uncached", "input", "output", "cache_read", "cached", "cache_write", "cache_write_1h")
_SYMBOLS = {"$": "USD", "us$": "USD", "€": "EUR", "£": "GBP", "₹": "INR", "credit": "credits", "credits": "credits"}
_UNIT_IN_HEADING = re.compile(
    r"(?i)^((?:total|unit|net)?.?(?:cost|amount|spend|price)|total)[\s_(\[]+(?:in\s+)?([a-z]{3}|credits|[$€£₹])\W*$"
)


def plain(heading: Any) -> str:
    """Spell a heading without its unit, case, punctuation, or the words "tokens" and "UTC"."""
    return re.sub(r"(?i)tokens?|utc|[\W_]", "", _UNIT_IN_HEADING.sub(r"\1", str(heading))).lower()


def columns_of(row: list[Any]) -> dict[str, int]:
    """Find each column's place if this row is a header, and else nothing."""
    names = [*map(plain, row)]
    totals = [place for place, name in enumerate(names) if name == "total"]
    counted = [place for place in totals if not _is_total_of_money(str(row[place]), names)]
    for place in counted:
        names[place] = ""
    columns = {
        key: names.index(found)
        for key, spellings in _HEADINGS.items()
        if (found := next((spelling for spelling in spellings.split() if spelling in names), None))
    }
    if "quantity" in columns and "total" in names:
        # Beside a quantity and a total, even a column called Cost is that of one item.
        columns["cost"] = names.index("total")
    if "price" in columns and not columns.keys() & {"cost", "quantity"}:
        columns["cost"] = columns["price"]
    if "cost" in columns or "price" not in columns:
        columns.pop("price", None)
        columns.pop("quantity", None)
    if columns.get("time") == columns.get("date"):
        columns.pop("time", None)
    for better, worse in (("uncached", "input"), ("cache_read", "cached"), ("user", "account")):
        if better in columns:
            columns.pop(worse, None)
    if counted and "input" in columns and columns.keys() & {"cached", "cache_read"}:
        columns["total_tokens"] = counted[0]
    return columns if "date" in columns and columns.keys() & {"cost", "price", *COUNT_COLUMNS} else {}


def _is_total_of_money(heading: str, names: list[str]) -> bool:
    """Tell a Total of money, which needs a unit or a price beside it, from the equally common one of tokens."""
    signs = {*_HEADINGS["price"].split(), *_HEADINGS["quantity"].split(), "currency"}
    return "token" not in heading.lower() and bool(_UNIT_IN_HEADING.match(heading) or signs.intersection(names))


def unit_in_heading(heading: str) -> str | None:
    found = _UNIT_IN_HEADING.match(heading)
    return "credits" if heading.lower().startswith("credits") else unit_named(found[2]) if found else None


def unit_named(text: str) -> str:
    if not (text.lower() in _SYMBOLS or re.fullmatch(r"[A-Za-z]{3}", text)):
        raise CellError("is not an amount in credits or in a currency given by its sign or three-letter code")
    return _SYMBOLS.get(text.lower(), text.upper())
