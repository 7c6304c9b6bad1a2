"""PDB. gemmi reads each model's atoms, but would stop at the first END and take any text for a coordinate."""

import re
from typing import Any

import gemmi
import numpy as np

from seint_core.formats.faults import UnreadableError, damaged, excerpt, malformed, truncated
from seint_core.formats.molecules.residues import AtomSites, structure
from seint_core.formats.records import File, Frames, Geometry
from seint_core.formats.text import decode, line_at, line_blocks
from seint_core.limits import check_count

_RECORD = rb"\n(?=ATOM[ \d]|HETATM)"
# After the serial number, and without the charge, in whose columns old entries number their lines.
_ATOM = re.compile(_RECORD + rb".{0,11}(.{0,67})")
_MISPLACED_ATOM = re.compile(rb"\n(?!ATOM[ \d]|HETATM)(?:[^A-Za-z#\n][^\n]{0,7})?(?i:atom|hetatm)[^A-Za-z]")
_MODEL_MARK = re.compile(rb"\n(MODEL|ENDMDL|END)\b")
_ELEMENT = re.compile(_RECORD + rb".{76}(?: [A-Z]|[A-Z][A-Za-z])")
_INDENTED_NAME = re.compile(_RECORD + rb".{12} ")
# No atom of a protein or a nucleic acid has one of these names, unlike CA, CD, HG or NA.
_UNMISTAKABLE = [b"AL", b"BR", b"CL", b"CU", b"FE", b"LI", b"MG", b"MN", b"SI", b"ZN"]
_Z_ENDS = 54
_USUAL_POSITION = rb"(?:[ \d-]{3}\d\.\d{3}){3}"
# A whole number that runs on into the next columns is the start of a number that overflowed.
_ANY_POSITION = b"".join(
    rb" {0,7}+[-+]?(?:\d{0,7}\.\d{0,7}|(?<=[ -])\d{1,6}(?![\d.])|(?i:nan|inf)) {0,7}(?<=\n.{%d})" % end
    for end in (38, 46, _Z_ENDS)
)
# A number that overflows pushes the end of z into the six columns of the occupancy.
_OCCUPANCY = rb"(?:(?![\d.])|(?=[\d.]{6})\d{1,3}\.)"
_MISFIT = re.compile(_RECORD + rb"(?!.{30}(?:%b|%b%b)).*" % (_USUAL_POSITION, _ANY_POSITION, _OCCUPANCY))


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
        blocks = (_atom_sites(b"\n" + block) for block, _ in line_blocks(models[index]))
        sites = AtomSites(*map(np.concatenate, zip(*filter(None, blocks), strict=True)))
        check_count(file.name, len(sites.positions), "atoms")
        molecule = structure(sites, "PDB")
        if not _ELEMENT.search(models[index]):
            molecule.notes.append("It has no column of elements, so they were guessed from the atoms' names.")
        return molecule

    return Frames(len(models), read_model)


def _atom_sites(text: bytes) -> AtomSites | None:
    if not (records := _ATOM.findall(text)):
        return None
    _check_columns(text)
    # gemmi gathers a residue's atoms, such as hydrogens added at the end. New serial numbers keep their order.
    numbered = [b"ATOM  %5d%b\n" % (index % 100_000, record) for index, record in enumerate(records)]
    with malformed("atom record", RuntimeError):
        atoms: Any = gemmi.FlatStructure(gemmi.read_pdb_string(b"".join(numbered)))
    atoms.strings_as_numbers = False
    residues = np.rec.fromarrays([atoms.chain_ids, atoms.resnums, atoms.icodes])
    sites = AtomSites(
        atoms.pos,
        atoms.element_names if _ELEMENT.search(text) else _labels_from_names(atoms, text),
        atoms.residue_names,
        residues.view(f"S{residues.itemsize}", np.ndarray),
        atoms.altlocs.astype(np.uint8).view("S1"),
    )
    return sites.take(atoms.serials.argsort(kind="stable"))


def _labels_from_names(atoms: Any, text: bytes) -> np.ndarray:
    """gemmi takes a name that is not indented for a two-letter element. CHARMM indents none: its CA is carbon."""
    labels = (
        atoms.element_names
        if _INDENTED_NAME.search(text)
        else np.strings.lstrip(atoms.atom_names, b"0123456789").astype("S1")
    )
    is_ion = atoms.atom_names == np.strings.rstrip(atoms.residue_names, b"+-0123456789")
    return np.where(is_ion | np.isin(atoms.atom_names, _UNMISTAKABLE), atoms.atom_names, labels)


def _check_columns(text: bytes) -> None:
    if not (misfit := _MISFIT.search(text)):
        return
    record = misfit[0][1:].decode(errors="replace")
    if len(record) < _Z_ENDS:
        raise truncated(f"the record {excerpt(record)!r} ends before its z")
    raise UnreadableError(
        f"the x, y and z of {excerpt(record, 66)!r} do not fit the columns 31 to {_Z_ENDS}. "
        "Export it as mmCIF or XYZ, which have no fixed columns."
    )
