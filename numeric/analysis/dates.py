"""Dates as people and spreadsheets write them, counted in days since 1970 as in R."""

import re
from collections.abc import Callable, Collection
from datetime import UTC, datetime, time

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    r"|nov(?:ember)?|dec(?:ember)?)\.?"
)
_WEEKDAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\.?"
_DAY, _YEAR, _GAP = r"\d\d?(?:st|nd|rd|th)?", r"(?:\d\d|\d{4})", r"(?:[-/]|[.,]? *)"
_CLOCK = r"\d\d?:\d\d"
DATE = re.compile(
    rf"(?:{_WEEKDAY},? +)?(?:(?P<digits>\d{{1,4}}(?P<sign>[-/.])\d\d?(?P=sign)\d{{1,4}})"
    rf"|(?P<words>{_DAY}(?:{_GAP}| of ){_MONTH}{_GAP}{_YEAR}|\d{{4}}{_GAP}{_MONTH}{_GAP}{_DAY}"
    rf"|{_MONTH}{_GAP}{_DAY}(?:[-/., ] *\d{{4}}|, \d\d)|{_MONTH}[-/]\d\d?[-/]\d\d"  # but "Jan 10-16" is a week
    rf"|{_MONTH} +{_DAY}(?= {_CLOCK}.* \d{{4}}$))"  # C's ctime puts the year last
    rf"|\d\d?\.?[- ]{_MONTH}[a-z]+[- ]\d{{4}})"  # in another language: an error, not a factor
    rf"(?:(?:,? +|[T:]| at )(?P<time>{_CLOCK}.*?)(?: GMT| UTC)?(?P<year> \d{{4}})?)?".replace(" ", r"\s"),
    re.IGNORECASE,
)
_PERIOD = re.compile(rf"{_MONTH}[-/., ']*\d{{1,4}}|\d{{1,4}}{_GAP}{_MONTH}|\d{{4}}[-/m]\d\d?|\d\d?[-/]\d{{4}}", re.I)
_PART = re.compile(rf"\d+|{_MONTH}", re.IGNORECASE)
_DAYS = [
    *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d.%m.%y", "%y-%m-%d"),
    *(sign.join([*order, year]) for sign in "/-" for order in (["%d", "%m"], ["%m", "%d"]) for year in ("%Y", "%y")),
    *("%d %b %Y", "%d %b %y", "%b %d %Y", "%b %d %y", "%Y %b %d"),
]
_MONTHS = ["%Y %m", "%m %Y", "%b %Y", "%Y %b", "%b %y", "%y %b", "%b %d", "%d %b"]
_TWELVE_HOURS = ["%I:%M %p", "%I:%M:%S %p"]


def _parts(text: str) -> str:
    """Keep the numbers and the month's short name.

    >>> _parts("5th Sept. 2024"), _parts("05JAN24")
    ('5 Sep 2024', '05 JAN 24')
    """
    return " ".join(part if part.isdigit() else part[:3] for part in _PART.findall(text))


def _in_order(day: str) -> Callable[[str], datetime]:
    def parse(text: str) -> datetime:
        if not (match := DATE.fullmatch(text)):
            raise ValueError(text)
        date = datetime.strptime(match["digits"] or _parts(match["words"] or "") + (match["year"] or ""), day)
        clock = re.sub(r"(?i)\s?([ap]m)$", r" \1", match["time"] or "00:00").replace(" +", "+").replace(" -", "-")
        if clock[-1] in "mM":
            return datetime.combine(date, datetime.strptime(clock, _TWELVE_HOURS[clock.count(":") > 1]).time())
        return datetime.combine(date, time.fromisoformat("0" * (clock[1] == ":") + clock))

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


def in_calendar_order(texts: Collection[str]) -> list[str] | None:
    """Sort months such as Jan 2024. Return None for other texts.

    The 24 of Jan-24 is a year, unless the texts come in the order that it would give them as a day.

    >>> in_calendar_order(["Feb-24", "Jan-25", "Dec-23"]), in_calendar_order(["Jan-12", "Feb-02"])
    (['Dec-23', 'Feb-24', 'Jan-25'], ['Jan-12', 'Feb-02'])
    """
    if not all(map(_PERIOD.fullmatch, texts)):
        return None

    def parser(month: str) -> Callable[[str], datetime]:
        year, leap = (" %Y", " 2000") if "%d" in month else ("", "")
        return lambda text: datetime.strptime(_parts(text) + leap, month + year)

    found = (_days(parser(month), texts) for month in _MONTHS)
    orders = [sorted(texts, key=days.__getitem__) for days in found if len(days) == len(texts)]
    return min(orders, key=lambda order: order != list(texts), default=None)
