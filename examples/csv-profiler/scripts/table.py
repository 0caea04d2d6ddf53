"""Reads delimited text as spreadsheets save it, and counts each column's values."""

from __future__ import annotations

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, islice

DELIMITERS = ",;\t|"
SAMPLE_ROWS = 50
# Read as a last row of its own, unless a quote is still open.
END = "\uffff"


@dataclass
class Table:
    names: list[str]
    counts: list[Counter[str]]
    rows: int = 0
    duplicates: int = 0
    skipped_above: int = 0
    ragged_lines: list[int] = field(default_factory=list)


def read_table(data: bytes, delimiter: str | None, has_header: bool) -> Table:
    csv.field_size_limit(2**26)
    text = unicodedata.normalize("NFC", decode(data))
    # Excel names the separator on a line of its own.
    hint = re.match(r"sep=(.)(?=[\r\n])", text)
    if hint:
        text, delimiter = text[hint.end() :], delimiter or hint[1]
    delimiter = delimiter or max(DELIMITERS, key=lambda each: rate(text, each))
    sample = [cells for _, cells in islice(split(text, delimiter), SAMPLE_ROWS)]
    if not sample:
        raise ValueError("it holds no rows.")

    start = count_titles(sample) if has_header else 0
    first = sample[start]
    names = [(cell if has_header else "") or f"column {number}" for number, cell in enumerate(first, 1)]
    table = Table(names, [Counter() for _ in names], skipped_above=start)
    seen: set[int] = set()
    for line, cells in islice(split(text, delimiter, is_whole=True), start + has_header, None):
        table.rows += 1
        if len(cells) < len(names) or any(cells[len(names) :]):
            table.ragged_lines.append(line)
        seen.add(hash(tuple(cells)))
        for counts, cell in zip(table.counts, cells + [""] * (len(names) - len(cells))):
            counts[cell] += 1
    table.duplicates = table.rows - len(seen)
    drop_padding(table, first)
    return table


def decode(data: bytes) -> str:
    if data[:2] in (b"\xff\xfe", b"\xfe\xff"):
        return data.decode("utf-16")
    if b"\0" in data or data.startswith(b"PK\3\4"):
        raise ValueError("it is not text. Save a workbook as CSV first.")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace")


def split(text: str, delimiter: str, is_whole: bool = False) -> Iterator[tuple[int, list[str]]]:
    """Yields each row that is not empty, with the line on which it starts."""
    reader = csv.reader(chain(io.StringIO(text, newline=""), [END]), delimiter=delimiter, skipinitialspace=True)
    line = 1
    for row in reader:
        if row == [END]:
            return
        cells = [cell.strip() for cell in row]
        if is_whole and cells and cells[-1].endswith(END):
            raise ValueError(f"the quote that opens on line {line} is never closed.")
        if any(cells):
            yield line, cells
        line = reader.line_num + 1


def rate(text: str, delimiter: str) -> tuple[int, int]:
    """A separator is good if many rows come out equally wide, and wider than one cell."""
    widths = Counter(len(cells) for _, cells in islice(split(text[:100_000], delimiter), SAMPLE_ROWS))
    return max(((count, width) for width, count in widths.items() if width > 1), default=(0, 0))


def count_titles(sample: list[list[str]]) -> int:
    """A title or a note above the header fills one cell, or starts with "#"."""
    usual = Counter(sum(map(bool, cells)) for cells in sample).most_common(1)[0][0]
    for index, cells in enumerate(sample):
        is_note = cells[0].startswith("# ") or (usual > 1 and sum(map(bool, cells)) == 1 and bool(cells[0]))
        if not is_note:
            return index
    return 0


def drop_padding(table: Table, header: list[str]) -> None:
    """Spreadsheets save columns that have neither a name nor a value."""
    kept = [index for index, counts in enumerate(table.counts) if header[index] or set(counts) - {""}]
    table.names = [table.names[index] for index in kept]
    table.counts = [table.counts[index] for index in kept]
