"""Tell whether two shapes are the same, and where they differ."""

import argparse
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from seint_core.cli.options import add_columns, add_options, read_options
from seint_core.cli.outputs import check_outputs, write_output
from seint_core.comparison import (
    Comparison,
    aligned_file,
    compare,
    deviation_ply,
    json_text,
    transform_text,
)
from seint_core.comparison.roles import SCANS
from seint_core.comparison.wording import coordinates, percent
from seint_core.errors import OptionError, SeintError
from seint_core.formats import load
from seint_core.shapes.units import quantity

_REGIONS_SHOWN = 5
_POSE_WORDS = ("auto", "keep")


def _report(comparison: Comparison, path: Path) -> bytes:
    from seint_core.plots.report import report_html

    return report_html(comparison).encode(errors="replace")


# Each output: its help, the endings its name may have, and its bytes.
_OUTPUTS: dict[str, tuple[str, tuple[str, ...], Callable[[Comparison, Path], bytes]]] = {
    "report": ("a report that opens offline", (".html", ".htm"), _report),
    "aligned": ("B, laid onto A", (".ply", ".stl"), lambda c, path: aligned_file(c, path.suffix[1:].lower())),
    "deviation": ("the aligned B with its deviation", (".ply",), lambda c, path: deviation_ply(c)),
    "transform": ("the 4 x 4 matrix from B to A", (".txt",), lambda c, path: transform_text(c).encode()),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("a", metavar="A", help="a shape file")
    parser.add_argument("b", metavar="B", help="another, in any pose")
    parser.add_argument(
        "--tolerance",
        type=float,
        help="the largest deviation that counts as none, in A's unit (default: from size and resolution)",
    )
    parser.add_argument(
        "--pose",
        default="auto",
        metavar="POSE",
        help='"auto" searches for it (default), "keep" leaves the files as they lie; '
        "or a file with the 4 x 4 matrix from B to A",
    )
    parser.add_argument("--refine", action="store_true", help="polish that pose, without looking elsewhere")
    parser.add_argument(
        "--scans",
        choices=list(SCANS),
        default="auto",
        help="which files are scans, and so say nothing of surface that they lack (default: guess)",
    )
    parser.add_argument(
        "--check", action="store_true", help='exit with status 1 unless the verdict is "same"'
    )
    parser.add_argument(
        "--coverage",
        type=float,
        metavar="SHARE",
        help='with --check, also pass a "partial" that covers this share of A, such as 0.4',
    )
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    add_columns(parser, per_file=True)
    files = parser.add_argument_group("files to write")
    for name, (meaning, endings, _) in _OUTPUTS.items():
        files.add_argument(f"--{name}", type=Path, metavar="FILE", help=f"{meaning} ({', '.join(endings)})")
    files.add_argument("--overwrite", action="store_true", help="replace files that exist; never A or B")
    add_options(parser)


def run(arguments: argparse.Namespace) -> int:
    outputs = {name: path for name in _OUTPUTS if (path := getattr(arguments, name))}
    allowed = {name: (path, _OUTPUTS[name][1]) for name, path in outputs.items()}
    inputs = [arguments.a, arguments.b] + ([] if arguments.pose in _POSE_WORDS else [arguments.pose])
    check_outputs(allowed, [Path(name) for name in inputs], arguments.overwrite)
    _check_coverage(arguments)
    pose = arguments.pose if arguments.pose in _POSE_WORDS else _read_pose(Path(arguments.pose))
    columns = arguments.columns or [None]
    if len(columns) > 2:
        raise OptionError("--columns can be given once, for both files, or twice, for A and then B.")
    a, b = load(arguments.a, columns=columns[0]), load(arguments.b, columns=columns[-1])
    choices = {name: getattr(arguments, name) for name in ("tolerance", "refine", "scans")}
    result = compare(a, b, pose=pose, **choices, **read_options(arguments))
    contents = {path: _OUTPUTS[name][2](result, path) for name, path in outputs.items()}
    for path, content in contents.items():
        write_output(path, [content])
    print(json_text(result) if arguments.json else "\n".join(_lines(result)))
    return int(arguments.check and not _passes(result, arguments.coverage))


def _check_coverage(arguments: argparse.Namespace) -> None:
    if arguments.coverage is None:
        return
    if not 0 <= arguments.coverage <= 1:
        raise OptionError(f"--coverage is a share from 0 to 1, such as 0.4, not {arguments.coverage:g}.")
    if not arguments.check:
        raise OptionError("--coverage says what --check passes. Add --check.")


def _read_pose(path: Path) -> np.ndarray:
    """A matrix is a table of four points, each with four coordinates."""
    wanted = '--pose takes "auto", "keep" or a text file with four rows of four numbers'
    try:
        matrix = load(path, columns=range(4)).vertices
    except SeintError as error:
        raise OptionError(f"{wanted}. {error}") from None
    if len(matrix) != 4:
        raise OptionError(f"{wanted}, but {path.name} has {len(matrix):,} rows.")
    return matrix


def _passes(result: Comparison, coverage: float | None) -> bool:
    if result.verdict == "partial" and coverage is not None:
        return result.coverage is not None and result.coverage.a >= coverage
    return result.verdict == "same"


def _lines(result: Comparison) -> Iterator[str]:
    length = result.length
    yield f"{result.verdict}: {result.sentence}\n"
    if deviation := result.deviation:
        figures = f"max {length(deviation.max)}, 95% {length(deviation.p95)}, RMS {length(deviation.rms)}"
        reason = result.tolerance_reason and f", from {result.tolerance_reason}"
        yield f"deviation    {figures}"
        yield f"tolerance    {result.tolerance_text}{reason}"
    if result.coverage and result.has_unseen:
        yield f"coverage     {percent(result.coverage.a)} of A, {percent(result.coverage.b)} of B"
    yield f"distance     {quantity(result.distance, result.score.unit, 4)}"
    yield f"noise floor  {quantity(result.noise_floor, result.score.unit, 2)}"
    for number, region in enumerate(result.regions[:_REGIONS_SHOWN], 1):
        place = coordinates(region.position, region.radius)
        yield f"region {number}     {length(region.peak)} on {region.shape.upper()}, at ({place})"
    if result.region_count > _REGIONS_SHOWN:
        yield f"             and {result.region_count - _REGIONS_SHOWN:,} more"
    for shape in result.a, result.b:
        yield from (f"note         {shape.name}: {note}" for note in shape.notes)
