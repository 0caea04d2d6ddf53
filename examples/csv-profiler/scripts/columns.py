"""Works out what a column holds, from the counts of its values."""

from __future__ import annotations

import math
import re
import unicodedata
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

MISSING = {"", "-", "na", "n/a", "#n/a", "nan", "null", "none"}
BOOLEANS = {"true", "false", "yes", "no"}
# A column has a type if this share of its values has it. The others are strays.
TYPED_SHARE = 0.8
SPACES = " '"
NUMBER = r"[-+]?(?:(?:0|[1-9]\d*|[1-9]\d{0,2}(?:[%s]\d{3})+)(?:[%s]\d+)?|[%s]\d+)(?:[eE][-+]?\d{1,2})?"
NUMBERS = {mark: re.compile(NUMBER % (group + SPACES, mark, mark)) for mark, group in (".,", ",.")}
DATE = re.compile(r"(\w{1,9})[-/. ](\w{1,9})[-/.,]? ?(?<!\w)(\d{1,4})(?:[T ]\d\d?:\d\d.*)?")
DATES = ["%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d/%b/%Y", "%d/%B/%Y", "%b/%d/%Y", "%B/%d/%Y"]


@dataclass
class Column:
    name: str
    kind: str
    missing: int
    values: Counter[str]
    strays: list[str] = field(default_factory=list)
    spellings: list[str] = field(default_factory=list)
    summary: str = ""
    doubt: str = ""


def summarize(name: str, counts: Counter[str], decimal: str | None) -> Column:
    values = Counter({value: count for value, count in counts.items() if value.lower() not in MISSING})
    total = sum(values.values())
    column = Column(name, "text" if values else "empty", sum(counts.values()) - total, values)
    # Each type has one or more ways to read the values. The way that reads the most of them wins.
    types: dict[str, list[dict[str, Any]]] = {
        "number": [read_numbers(values, mark) for mark in decimal or ".,"],
        "date": [read_dates(values, layout) for layout in DATES],
        "boolean": [{value: value for value in values if value.lower() in BOOLEANS}],
    }
    for kind, readings in types.items():
        best = max(readings, key=len)
        if best and sum(values[value] for value in best) >= TYPED_SHARE * total:
            column.kind, column.strays = kind, [value for value in values if value not in best]
            rivals = (each for each in readings if each.keys() == best.keys())
            describe(column, best, next((key for each in rivals for key in each if each[key] != best[key]), None))
            return column
    column.spellings = find_spellings(values)
    return column


def describe(column: Column, read: dict[str, Any], unclear: str | None) -> None:
    if column.kind == "number":
        column.summary = describe_numbers(sorted((number, column.values[value]) for value, number in read.items()))
        if unclear:
            column.doubt = f'holds {unclear}, read as {read[unclear]:.15g}; if that is wrong, give --decimal ","'
    elif unclear:
        column.doubt = f"holds {unclear}, where the day or the month may come first"
    elif column.kind == "date":
        column.summary = f"{min(read.values())} to {max(read.values())}"


def read_numbers(values: Counter[str], mark: str) -> dict[str, float]:
    """A leading zero makes a code, such as a postcode, and not a number."""
    numbers = {}
    for value in values:
        bare = unicodedata.normalize("NFKC", value).replace("\u2212", "-").strip("$€£¥% ")
        if len(bare) < 100 and NUMBERS[mark].fullmatch(bare):
            numbers[value] = float(re.sub(rf"[^-+\deE{mark}]", "", bare).replace(",", "."))
    return numbers


def read_dates(values: Counter[str], layout: str) -> dict[str, str]:
    """Gives each date that fits the layout, with any separator and time of day, as year-month-day."""
    dates = {}
    for value in values:
        match = DATE.fullmatch(value)
        if match and len(match[layout.split("/").index("%Y") + 1]) == 4:
            with suppress(ValueError):
                dates[value] = datetime.strptime("/".join(match.groups()), layout).date().isoformat()
    return dates


def find_spellings(values: Counter[str]) -> list[str]:
    """The first values that differ only in case, spacing or a full stop."""
    groups: dict[str, list[str]] = {}
    for value in values:
        key = " ".join(unicodedata.normalize("NFKC", value).casefold().rstrip(".").split())
        groups.setdefault(key, []).append(value)
    return next((group for group in groups.values() if len(group) > 1), [])


def describe_numbers(counted: list[tuple[float, int]]) -> str:
    total = sum(count for _, count in counted)
    mean = math.fsum(number * count for number, count in counted) / total
    median = (find_rank(counted, (total - 1) // 2) + find_rank(counted, total // 2)) / 2
    return f"{counted[0][0]:.15g} to {counted[-1][0]:.15g}, median {median:.15g}, mean {mean:.7g}"


def find_rank(counted: list[tuple[float, int]], rank: int) -> float:
    for number, count in counted:
        rank -= count
        if rank < 0:
            return number
    return counted[-1][0]
