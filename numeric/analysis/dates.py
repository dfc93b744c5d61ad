"""Dates as people and spreadsheets write them, counted in days since 1970 as in R."""

import re
from collections.abc import Callable, Collection
from datetime import UTC, datetime

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
DATE = re.compile(
    rf"(?P<date>\d{{1,4}}(?P<sign>[-/.])\d\d?(?P=sign)\d{{1,4}}"
    rf"|\d\d?[- ]{_MONTH}[- ]\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}})"
    r"(?P<time>[ T]\d\d?:\d\d.*)?",
    re.IGNORECASE,
)
_DAYS = [
    *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d.%m.%y", "%y-%m-%d"),
    *(sign.join([*order, year]) for sign in "/-" for order in (["%d", "%m"], ["%m", "%d"]) for year in ("%Y", "%y")),
    *(sign.join(["%d", month, year]) for sign in " -" for month in ("%b", "%B") for year in ("%Y", "%y")),
    *(f"{month} %d{comma} %Y" for month in ("%b", "%B") for comma in (",", "")),
]
_TIMES = ["", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p"]


def _in_order(day: str) -> Callable[[str], datetime]:
    def parse(text: str) -> datetime:
        colons, twelve_hours = text.count(":"), text[-1] in "mM"
        return datetime.strptime(text, day + _TIMES[min(colons, 2) + 2 * twelve_hours])

    return parse


def _days(parse: Callable[[str], datetime], texts: Collection[str]) -> dict[str, float]:
    """Read the texts in turn, up to the first that is not written in this way."""
    days = {}
    for text in texts:
        try:
            moment = parse(text)
        except ValueError:
            break
        days[text] = (moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH).total_seconds() / 86_400
    return days


def readings(texts: Collection[str]) -> list[dict[str, float]]:
    """Return the different ways to read the longest possible run of the texts, from the first, as dates of one format.

    >>> readings(["13/01/1970", "02/01/1970"]), len(readings(["01/02/1970"]))
    ([{'13/01/1970': 12.0, '02/01/1970': 1.0}], 2)
    """
    standard = _days(datetime.fromisoformat, texts)
    if len(standard) == len(texts):
        return [standard]
    found = [standard, *(_days(_in_order(day), texts) for day in _DAYS)]
    most = max(map(len, found))
    return [days for k, days in enumerate(found) if len(days) == most and days not in found[:k]]
