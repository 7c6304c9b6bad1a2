"""Measure every two shapes of a folder, and write the distances as CSV."""

import argparse
import json
import sys
from pathlib import Path

from seint_core.cli.options import add_columns, add_options, read_options
from seint_core.cli.outputs import check_outputs, write_output
from seint_core.cli.progress import progress
from seint_core.collection.distances import DISTANCES
from seint_core.collection.exports import csv_pieces, map_lines, matrix_lines
from seint_core.collection.reading.catalogue import catalogue
from seint_core.collection.result import Collection, compare_all
from seint_core.formats.signatures import is_results
from seint_core.shapes.units import quantity


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "sources", nargs="+", metavar="FOLDER", help="or a ZIP, a file of frames, or several files"
    )
    parser.add_argument(
        "--distance",
        choices=DISTANCES,
        default="seint",
        metavar="NAME",
        help=f"{', '.join(DISTANCES)} (default: seint)",
    )
    parser.add_argument(
        "--labels",
        type=Path,
        metavar="FILE",
        help="a table of names and labels (default: labels.csv, or the subfolders)",
    )
    parser.add_argument(
        "--duplicates",
        action="store_true",
        help="list the near-duplicates and the odd ones out, in place of the matrix",
    )
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument(
        "--scheduler", metavar="ADDRESS", help="a Dask scheduler (default: this machine's cores)"
    )
    add_columns(parser)
    files = parser.add_argument_group("files to write")
    files.add_argument(
        "--output", type=Path, metavar="FILE", help="the matrix, which is otherwise printed (.csv)"
    )
    files.add_argument("--map", type=Path, metavar="FILE", help="each shape's place on a 2-D map (.csv)")
    files.add_argument("--overwrite", action="store_true", help="replace files that exist; never an input")
    add_options(parser)


def run(arguments: argparse.Namespace) -> int:
    found = catalogue(arguments.sources if len(arguments.sources) > 1 else arguments.sources[0])
    outputs = {name: (path, (".csv",)) for name in ("output", "map") if (path := getattr(arguments, name))}
    paths = [*(member.path for member in found.members), *found.label_paths, arguments.labels]
    inputs = [Path(path) for path in paths if path and not _holds_results(Path(path))]
    check_outputs(outputs, inputs, arguments.overwrite)
    with progress("Reading") as shapes, progress("Comparing", "steps") as pairs:
        collection = compare_all(
            found,
            **{name: getattr(arguments, name) for name in ("distance", "labels", "columns", "scheduler")},
            progress=shapes,
            pair_progress=pairs,
            **read_options(arguments),
        )
    for line in [*found.notes, *(f"Left out {name}: {cause}" for name, cause in collection.failures.items())]:
        print(line, file=sys.stderr)
    if arguments.output:
        write_output(arguments.output, csv_pieces(matrix_lines(collection)))
    if arguments.map:
        write_output(arguments.map, csv_pieces(map_lines(collection, collection.map())))
    with progress("Finding the noise floors") as floors:
        groups = collection.duplicates(floors) if arguments.duplicates else None
    if arguments.json:
        print(json.dumps(_fields(collection, groups)))
    elif groups is not None:
        _print_duplicates(collection, groups)
    elif not arguments.output:
        sys.stdout.writelines(matrix_lines(collection))
    return 0


def _holds_results(path: Path) -> bool:
    if path.suffix.lower() != ".csv" or not path.is_file():
        return False
    try:
        with path.open("rb") as stream:
            return is_results(stream.read(100))
    except OSError:
        return False


def _fields(collection: Collection, groups: list[tuple[str, ...]] | None) -> dict[str, object]:
    common = {name: getattr(collection, name) for name in ("names", "labels", "failures", "distance", "unit")}
    if groups is None:
        return common | {"matrix": collection.matrix.tolist()}
    return common | {"duplicates": groups, "odd_ones": collection.odd_ones()}


def _print_duplicates(collection: Collection, groups: list[tuple[str, ...]]) -> None:
    for number, group in enumerate(groups, 1):
        print(f"Near-duplicates, group {number}", *group, sep="\n  ")
    if not groups:
        print("No near-duplicates.")
    print("Furthest from any other shape")
    for name, gap in collection.odd_ones():
        print(f"  {quantity(gap, collection.unit, 3):<12} {name}")
