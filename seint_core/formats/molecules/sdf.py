"""MOL and SDF, V2000 and V3000."""

import re

import numpy as np

from seint_core.formats.faults import check_present, damaged, malformed, truncated
from seint_core.formats.molecules.elements import symbols
from seint_core.formats.records import File, Frames, Geometry
from seint_core.formats.text import decode
from seint_core.limits import check_count

# Found by its look, not as the fourth line: editors and scripts strip the blank title above it.
_COUNTS = re.compile(
    rb"^(?:[ \d]{6}[^\n]{0,40}[Vv][23]000|(?:[ \d]{2}\d){2}[ \d]{0,33})[ \t]*\n", re.MULTILINE
)
_END = re.compile(rb"\nM +END")
# Their positions and their labels.
_Atoms = tuple[np.ndarray, list[bytes]]


def read(file: File) -> Frames:
    records = [record for record in re.split(rb"\n\$\$\$\$[^\n]*\n?", decode(file.data)) if record.strip()]
    if not (records and _END.search(records[-1])):
        raise truncated("its last molecule has no 'M  END' line")

    def read_record(index: int) -> Geometry:
        record = records[index]
        end = _END.search(record)
        lines = record.split(b"\n", 3)
        counts = _COUNTS.match(record, len(record) - len(lines[-1])) or _COUNTS.search(record)
        if not (counts and end):
            raise damaged(f"molecule {index + 1:,} has no line of counts or no 'M  END'")
        block = record[counts.end() : end.start()]
        with malformed("atom block"):
            is_v3000 = b"V3000" in counts[0].upper()
            atoms, labels = _read_v3000(file.name, block) if is_v3000 else _read_v2000(counts[0], block)
        elements = symbols(np.array(labels, "S4"))
        molecule = Geometry(atoms, format=file.extension.upper(), units="angstrom", elements=elements)
        if not atoms[:, 2].any() and b"3D" not in record[: counts.start()]:
            molecule.notes.append(
                "Every z is 0: this is likely a drawing, not the molecule's shape in space."
            )
        return molecule

    return Frames(len(records), read_record)


def _read_v2000(counts: bytes, block: bytes) -> _Atoms:
    lines = block.split(b"\n")[: int(counts[:3])]
    check_present(int(counts[:3]), len(lines), "atoms")
    values = [float(line[start : start + 10]) for line in lines for start in (0, 10, 20)]
    return np.reshape(values, (-1, 3)), [line[31:34].strip() for line in lines]


def _read_v3000(name: str, block: bytes) -> _Atoms:
    block = re.sub(rb"- *\nM  V30 ", b"", block)
    count = int(block.partition(b"COUNTS")[2].split(maxsplit=1)[0])
    check_count(name, count, "atoms")
    lines = block.partition(b"BEGIN ATOM")[2].partition(b"M  V30 END ATOM")[0].strip().splitlines()
    check_present(count, len(lines), "atoms")
    # M, V30, the atom's number and its element come first.
    values = (float(value) for line in lines for value in line.split(maxsplit=7)[4:7])
    return np.fromiter(values, np.float64).reshape(len(lines), 3), [
        line.split(maxsplit=4)[3] for line in lines
    ]
