"""Works out what a column holds, from the counts of its values."""

from __future__ import annotations

import math
import re
from collections import Counter
from dataclasses import dataclass
from datetime import date

MISSING = {"", "-", "na", "n/a", "#n/a", "nan", "null", "none"}
BOOLEANS = {"true", "false", "yes", "no"}
# A column has a type if this share of its values has it. The others are strays.
TYPED_SHARE = 0.8
SPACES = " '\u00a0\u202f"
NUMBER = r"[-+]?(?:(?:0|[1-9]\d*|[1-9]\d{0,2}(?:[%s]\d{3})+)(?:[%s]\d+)?|[%s]\d+)(?:[eE][-+]?\d{1,2})?"
NUMBERS = {mark: re.compile(NUMBER % (group + SPACES, mark, mark)) for mark, group in (".,", ",.")}


@dataclass
class Column:
    name: str
    kind: str
    missing: int
    values: Counter[str]
    strays: list[str]
    summary: str = ""
    doubt: str = ""


def summarize(name: str, counts: Counter[str], decimal: str | None) -> Column:
    values = Counter({value: count for value, count in counts.items() if value.lower() not in MISSING})
    total = sum(values.values())
    column = Column(name, "text" if values else "empty", sum(counts.values()) - total, values, [])
    readings = {mark: read_numbers(values, mark) for mark in decimal or ".,"}
    numbers = max(readings.values(), key=len)
    typed = {
        "number": set(numbers),
        "date": set(filter(is_date, values)),
        "boolean": {value for value in values if value.lower() in BOOLEANS},
    }
    for kind, matching in typed.items():
        if matching and sum(values[value] for value in matching) >= TYPED_SHARE * total:
            column.kind, column.strays = kind, [value for value in values if value not in matching]
            break

    if column.kind == "number":
        column.summary = describe_numbers(sorted((number, values[value]) for value, number in numbers.items()))
        rivals = [each for each in readings.values() if each.keys() == numbers.keys() and each != numbers]
        column.doubt = next((value for each in rivals for value in each if each[value] != numbers[value]), "")
    elif column.kind == "date":
        column.summary = f"{min(typed['date'])} to {max(typed['date'])}"
    return column


def read_numbers(values: Counter[str], mark: str) -> dict[str, float]:
    """A leading zero makes a code, such as a postcode, and not a number."""
    numbers = {}
    for value in values:
        bare = value.replace("\u2212", "-").strip("$€£¥% \u00a0")
        if len(bare) < 100 and NUMBERS[mark].fullmatch(bare):
            numbers[value] = float(re.sub(rf"[^-+\deE{mark}]", "", bare).replace(",", "."))
    return numbers


def is_date(value: str) -> bool:
    """Only the year-first order counts, since 01/02/2024 can be read both ways."""
    match = re.fullmatch(r"(\d{4})[-/](\d\d)[-/](\d\d)([T ]\d\d:\d\d.*)?", value)
    try:
        return bool(match and date(int(match[1]), int(match[2]), int(match[3])))
    except ValueError:
        return False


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
