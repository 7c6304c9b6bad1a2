"""Open SEINT Studio in the browser."""

import argparse
import runpy
import sys
from pathlib import Path

from seint_core.errors import OptionError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, help="default: the first free one from 8501")


def run(arguments: argparse.Namespace) -> int:
    if arguments.port is not None and not 0 < arguments.port < 2**16:
        raise OptionError(f"--port must be from 1 to 65535, not {arguments.port}.")
    package = Path(__file__).parents[1]
    # A wheel carries the app inside the package; a checkout has it alongside.
    folder = package / "_app" if (package / "_app").is_dir() else package.parent
    port = [] if arguments.port is None else [f"--server.port={arguments.port}"]
    sys.argv = ["streamlit", "run", str(folder / "app.py"), *port]
    # As `python -m streamlit` would, but in this process, so that a signal stops the server itself.
    runpy.run_module("streamlit", run_name="__main__")
    return 0
