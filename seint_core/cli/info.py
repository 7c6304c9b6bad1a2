"""Show what a shape file holds, and what was assumed in reading it."""

import argparse
import json
from dataclasses import asdict

from seint_core.cli.options import add_columns
from seint_core.formats import describe, load


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a shape file")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    add_columns(parser)


def run(arguments: argparse.Namespace) -> int:
    found = describe(load(arguments.file, columns=arguments.columns))
    if arguments.json:
        print(json.dumps(asdict(found)))
        return 0
    rows = [("name", found.name), ("format", found.format)]
    if found.faces:
        rows += [("vertices", f"{found.vertices:,}"), ("triangles", f"{found.faces:,}")]
        rows += [("closed", "yes" if found.closed else "no")]
    elif found.elements:
        composition = ", ".join(f"{symbol} {count:,}" for symbol, count in found.elements.items())
        rows += [("atoms", f"{found.vertices:,}"), ("elements", composition)]
    else:
        rows += [("points", f"{found.vertices:,}")]
    rows += [("size", found.size), ("units", found.units or "not declared")]
    for label, value in rows + [("note", note) for note in found.notes]:
        print(f"{label:<11}{value}")
    return 0
