"""PDB, by its fixed columns."""

import re

import numpy as np

from seint_core.formats.faults import UnreadableError, damaged, excerpt, truncated
from seint_core.formats.molecules.residues import structure
from seint_core.formats.records import File, Frames, Geometry
from seint_core.formats.text import decode, line_at, line_blocks
from seint_core.limits import check_count

_ATOM = re.compile(rb"\n((?:ATOM[ \d]|HETATM)[^\n]{0,49})")
_MISPLACED_ATOM = re.compile(rb"\n(?!ATOM[ \d]|HETATM)(?:[^A-Za-z#\n][^\n]{0,7})?(?i:atom|hetatm)[^A-Za-z]")
_MODEL_MARK = re.compile(rb"\n(MODEL|ENDMDL|END)\b")
_FIELDS = np.dtype(
    {
        "names": ["location", "residue_name", "residue", "position"],
        "formats": ["S1", "S4", "S6", ("S8", 3)],
        "offsets": [16, 17, 21, 30],
        "itemsize": 54,
    }
)


def read(file: File) -> Frames:
    text = b"\n" + decode(file.data)
    if misplaced := _MISPLACED_ATOM.search(text):
        raise damaged(f"the atom on {line_at(text, misplaced.start())} is not in PDB's fixed columns")
    pieces = _MODEL_MARK.split(text)
    models = [piece for piece in pieces[::2] if _ATOM.search(piece)]
    if not models:
        raise UnreadableError("it has no ATOM or HETATM records. Download or export the structure again.")
    if pieces[-2:-1] == [b"MODEL"]:
        raise truncated("its last MODEL has no ENDMDL")
    is_ended = len(pieces) > 1 and not _ATOM.search(pieces[-1])
    if not is_ended and text.startswith(b"\nHEADER") and b"\nSEQRES" in text:
        raise truncated("it has a whole header but no END record")

    def read_model(index: int) -> Geometry:
        if not is_ended and 0 < index == len(models) - 1:
            raise truncated("its last model lacks the END record that the others have")
        atoms = np.concatenate([_records(block) for block, _ in line_blocks(models[index])]).view(_FIELDS)
        check_count(file.name, len(atoms), "atoms")
        try:
            positions = atoms["position"].astype(np.float64)
        except ValueError as error:
            raise damaged(f"an atom's columns 31 to 54 are not x, y and z ({excerpt(error, 80)})") from error
        names, locations = np.strings.strip(atoms["residue_name"]), np.strings.strip(atoms["location"])
        return structure(positions, names, atoms["residue"], locations, "PDB")

    return Frames(len(models), read_model)


def _records(text: bytes) -> np.ndarray:
    lines = _ATOM.findall(b"\n" + text)
    if lines and len(short := min(lines, key=len)) < _FIELDS.itemsize:
        raise truncated(f"the record {excerpt(short.decode(errors='replace'))!r} ends before its z")
    return np.array(lines, f"S{_FIELDS.itemsize}")
