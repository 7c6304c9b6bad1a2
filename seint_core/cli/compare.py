"""Measure how two shapes differ."""

import argparse
import json

from seint_core.cli.options import add_options, read_options
from seint_core.comparison.scoring import score
from seint_core.formats import load
from seint_core.polar import Options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("a", metavar="A", help="a shape file")
    parser.add_argument("b", metavar="B", help="another")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    add_options(parser)


def run(arguments: argparse.Namespace) -> int:
    options = Options.of(**read_options(arguments))
    result = score(load(arguments.a), load(arguments.b), options)
    if arguments.json:
        print(json.dumps({"distance": result.distance, "noise_floor": result.noise_floor}))
    else:
        print(f"distance     {result.distance:.4g} {result.unit}")
        print(f"noise floor  {result.noise_floor:.2g} {result.unit}")
        print(result.meaning)
    return 0
