#!/usr/bin/env python3
"""Profile a CSV or TSV file and write a Markdown report on its columns.

Usage: profile FILE [--output PATH] [--delimiter C] [--decimal C] [--no-header]
FILE may be "-" for standard input. The report goes to NAME.profile.md beside it.
"""

from __future__ import annotations

import argparse
import csv
import sys
from pathlib import Path

from columns import summarize
from report import list_findings, render
from table import read_table


def main() -> None:
    options = parse_options()
    sys.stdout = open(1, "w", encoding="utf-8", errors="replace", closefd=False)
    is_piped = options.file == "-"
    source = Path("stdin" if is_piped else options.file)
    output = Path(options.output or ("profile.md" if is_piped else source.with_suffix(".profile.md")))
    if output.resolve() == source.resolve():
        sys.exit(f"The report would overwrite {source}. Give another --output.")
    try:
        data = sys.stdin.buffer.read() if is_piped else source.read_bytes()
        table = read_table(data, options.delimiter, has_header=not options.no_header)
    except OSError as error:
        sys.exit(f"Cannot read {source}: {error.strerror}. Give a path inside the working directory.")
    except (ValueError, csv.Error) as error:
        sys.exit(f"Cannot profile {source}: {error}")

    columns = [summarize(name, counts, options.decimal) for name, counts in zip(table.names, table.counts)]
    findings = list_findings(table, columns)
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_text(render(source.name, table, columns, findings), encoding="utf-8")
    print(f"{source.name}: {table.rows} rows, {len(columns)} columns")
    for finding in findings:
        print(f"- {finding}")
    print(f"Wrote {output}")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="profile", description="Profile a CSV or TSV file.")
    parser.add_argument("file", help='the table, or "-" for standard input')
    parser.add_argument("-o", "--output", help="where the report goes")
    parser.add_argument("--delimiter", help='the separator, or "tab"; guessed by default')
    parser.add_argument("--decimal", choices=[".", ","], help="the decimal mark; guessed for each column by default")
    parser.add_argument("--no-header", action="store_true", help="the first row is data")
    options = parser.parse_args()
    if options.delimiter in ("tab", "\\t"):
        options.delimiter = "\t"
    if options.delimiter is not None and len(options.delimiter) != 1:
        parser.error('--delimiter takes one character, or "tab"')
    return options


if __name__ == "__main__":
    main()
