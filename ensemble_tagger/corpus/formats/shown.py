"""A spreadsheet's numbers and dates as it shows them: someone who types 50% sees that, but 0.5 is saved."""

import re
from datetime import date, datetime, time
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

_LITERAL = r'"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|\[\$(?P<currency>[^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].'
_NUMBER_PART = re.compile(rf"{_LITERAL}|(?P<code>[#0?][#0?,]*(?:\.[#0?]*)?(?:E[-+]0+| [#?]+/[#?]+)?)")
_DATE_PART = re.compile(rf"{_LITERAL}|(?P<code>AM/PM|y+|m+|d+|h+|s+)", re.IGNORECASE)
_LOCAL_DATES = ("mm-dd-yy", "m/d/yy h:mm")  # these stand for whatever the reader's computer prefers
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)


def as_shown(value: object, format: str) -> str:
    """
    >>> [as_shown(*cell) for cell in [(0.5, "0%"), (1000, "#,##0"), (7, "000"), (date(2020, 1, 2), "d-mmm")]]
    ['50%', '1,000', '007', '2-Jan']
    """
    if value is None or isinstance(value, bool):
        return "" if value is None else str(value).upper()
    if isinstance(value, int | float):
        return _number(value, format[:100])
    if isinstance(value, date | time) and format not in _LOCAL_DATES:
        return _moment(value, format[:100].partition(";")[0])
    return str(value).removesuffix(" 00:00:00") if isinstance(value, date) else str(value)


def _literal(part: re.Match[str]) -> str:
    return part["quoted"] or part["escaped"] or part["currency"] or ""


def _number(value: float, format: str) -> str:
    sections = format.split(";")  # for positive numbers, and negative ones
    has_own_sign = value < 0 and len(sections) > 1
    section = sections[has_own_sign]
    if sum(bool(part["code"]) for part in _NUMBER_PART.finditer(section)) != 1 or not abs(value) < 1e100:
        return str(value) if isinstance(value, int) else f"{value:.15g}"
    size = abs(Decimal(str(value))) * (100 if "%" in _NUMBER_PART.sub("", section) else 1)
    text = _NUMBER_PART.sub(
        lambda part: _digits(size, part["code"]) if part["code"] else _literal(part), section
    )
    return "-" * (value < 0 and not has_own_sign) + text.strip()


def _digits(size: Decimal, code: str) -> str:
    if "/" in code:
        whole, rest = divmod(Fraction(size).limit_denominator(10 ** len(code.partition("/")[2]) - 1), 1)
        return " ".join(str(part) for part in (whole, rest) if part) or "0"
    before, _, after = code.partition("E")[0].partition(".")
    if "E" in code:
        return f"{float(size):.{len(after)}E}"
    digits, _, decimals = f"{size.quantize(Decimal(10) ** -len(after), context=_ROUNDING):f}".partition(".")
    digits = digits.zfill(before.count("0"))
    if "," in before:  # in India, 1,00,000
        step = 2 if ",##," in before else 3
        digits = re.sub(rf"(?<=\d)(?=(?:\d{{{step}}})*\d{{3}}$)", ",", digits)
    return f"{digits}.{decimals.rstrip('0').ljust(after.count('0'), '0')}".removesuffix(".")


def _moment(value: date | time, format: str) -> str:
    moment = datetime.combine(date(1900, 1, 1), value) if isinstance(value, time) else value
    hour = "%I" if "AM/PM" in format.upper() else "%H"

    def filled(part: re.Match[str]) -> str:
        if not (code := (part["code"] or "").lower()):
            return _literal(part)
        if code[0] == "m" and ":" in format[part.start() - 1 : part.start()] + format[part.end() :][:1]:
            return f"{moment:%M}"
        names = {"mmm": "%b", "mmmm": "%B", "ddd": "%a", "dddd": "%A", "yy": "%y", "am/pm": "%p"}
        text = moment.strftime(
            names.get(code) or {"y": "%Y", "m": "%m", "d": "%d", "h": hour, "s": "%S"}[code[0]]
        )
        return text.removeprefix("0") if len(code) == 1 else text

    return _DATE_PART.sub(filled, format)
