"""Tell whether two shapes are the same, and where they differ."""

import argparse
from collections.abc import Callable, Iterator
from pathlib import Path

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
from seint_core.comparison.wording import coordinates
from seint_core.errors import OptionError
from seint_core.formats import load
from seint_core.shapes.units import quantity

_REGIONS_SHOWN = 5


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
        "--check", action="store_true", help='exit with status 1 unless the verdict is "same"'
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
    check_outputs(allowed, [Path(arguments.a), Path(arguments.b)], arguments.overwrite)
    columns = arguments.columns or [None]
    if len(columns) > 2:
        raise OptionError("--columns can be given once, for both files, or twice, for A and then B.")
    a, b = load(arguments.a, columns=columns[0]), load(arguments.b, columns=columns[-1])
    result = compare(a, b, tolerance=arguments.tolerance, **read_options(arguments))
    contents = {path: _OUTPUTS[name][2](result, path) for name, path in outputs.items()}
    for path, content in contents.items():
        write_output(path, [content])
    print(json_text(result) if arguments.json else "\n".join(_lines(result)))
    return int(arguments.check and result.verdict != "same")


def _lines(result: Comparison) -> Iterator[str]:
    length = result.length
    yield f"{result.verdict}: {result.sentence}\n"
    if deviation := result.deviation:
        figures = f"max {length(deviation.max)}, 95% {length(deviation.p95)}, RMS {length(deviation.rms)}"
        reason = result.tolerance_reason and f", from {result.tolerance_reason}"
        yield f"deviation    {figures}"
        yield f"tolerance    {length(result.tolerance or 0)}{reason}"
    yield f"distance     {quantity(result.distance, result.score.unit, 4)}"
    yield f"noise floor  {quantity(result.noise_floor, result.score.unit, 2)}"
    for number, region in enumerate(result.regions[:_REGIONS_SHOWN], 1):
        centre = coordinates(region.centre, region.radius)
        yield f"region {number}     {length(region.peak)} on {region.shape.upper()}, around ({centre})"
    if result.region_count > _REGIONS_SHOWN:
        yield f"             and {result.region_count - _REGIONS_SHOWN:,} more"
    for shape in result.a, result.b:
        yield from (f"note         {shape.name}: {note}" for note in shape.notes)
