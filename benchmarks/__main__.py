"""Runs the benchmarks named, or all of them. Each is a module `bench_<name>` with `run(data)`."""

import argparse
import importlib
from pathlib import Path

from benchmarks.harness import describe_machine

names = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))
parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(names))
parser.add_argument("--data", type=Path, metavar="DIR", help="public data sets: see docs/benchmarks.md")
arguments = parser.parse_args()
if unknown := set(arguments.names) - set(names):
    parser.error(f"no benchmark is called {min(unknown)}; choose from {', '.join(names)}")

print(describe_machine())
for name in arguments.names or names:
    importlib.import_module(f"benchmarks.bench_{name}").run(arguments.data)
