"""The `seint` command. Each subcommand is a module with `add_arguments` and `run`."""

import argparse
import io
import sys
from collections.abc import Sequence

from seint_core.cli import app, compare, info
from seint_core.errors import SeintError

_COMMANDS = {"app": app, "compare": compare, "info": info}


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="seint", description="Measure how shapes differ, whatever their pose."
    )
    commands = parser.add_subparsers(dest="command", required=True)
    for name, module in _COMMANDS.items():
        module.add_arguments(commands.add_parser(name, help=module.__doc__, description=module.__doc__))
    arguments = parser.parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # Not every terminal can show × or Å.
    try:
        return _COMMANDS[arguments.command].run(arguments)
    except SeintError as error:
        print(f"seint: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
