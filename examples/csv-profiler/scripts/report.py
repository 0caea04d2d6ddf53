"""Puts a table's profile into words."""

from __future__ import annotations

import json
import re
from collections import Counter

from columns import Column
from table import Table


def list_findings(table: Table, columns: list[Column]) -> list[str]:
    findings = []
    if table.skipped_above:
        findings.append(f"Rows above the header, left out: {table.skipped_above}")
    if table.ragged_lines:
        lines = ", ".join(map(str, table.ragged_lines[:5]))
        findings.append(f"Rows with too few or too many cells: {len(table.ragged_lines)}, first on line {lines}")
    if table.duplicates:
        findings.append(f"Rows that repeat an earlier row: {table.duplicates}")
    findings += [f"{quote(name)} names {count} columns" for name, count in Counter(table.names).items() if count > 1]
    for column in columns:
        name = quote(column.name)
        if column.missing:
            findings.append(f"{name} is missing in {column.missing} of {table.rows} rows")
        if column.strays:
            findings.append(f"{name} is a {column.kind} column, but holds {', '.join(map(quote, column.strays[:5]))}")
        if column.spellings:
            findings.append(f"{name} spells one value in several ways: {', '.join(map(quote, column.spellings[:5]))}")
        if column.doubt:
            findings.append(f"{name} {column.doubt}")
    return findings


def render(title: str, table: Table, columns: list[Column], findings: list[str]) -> str:
    lines = [f"# Profile of {escape(title)}", "", f"{table.rows} rows, {len(columns)} columns.", "", "## Findings", ""]
    lines += [f"- {escape(finding)}" for finding in findings] or ["Nothing needs attention."]
    lines += ["", "## Columns", "", "| column | type | missing | distinct | range | commonest |", "|" + " --- |" * 6]
    for column in columns:
        commonest = ", ".join(f"{quote(value)} ({count})" for value, count in column.values.most_common(3))
        cells = [column.name, column.kind, column.missing, len(column.values), column.summary, commonest]
        lines.append(f"| {' | '.join(escape(str(cell)) for cell in cells)} |")
    return "\n".join(lines) + "\n"


def quote(value: str) -> str:
    return json.dumps(value if len(value) <= 40 else value[:40] + "…", ensure_ascii=False)


def escape(text: str) -> str:
    """Keeps a cell's text from being read as Markdown or HTML."""
    return re.sub(r"[\\`*_\[\]<>|&~]", r"\\\g<0>", re.sub(r"[\x00-\x1f\x7f-\x9f]+", " ", text))
