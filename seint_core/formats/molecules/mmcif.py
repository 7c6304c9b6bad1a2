"""mmCIF, parsed by gemmi."""

import re

import gemmi
import numpy as np

from seint_core.formats.faults import UnreadableError, malformed, truncated
from seint_core.formats.molecules.residues import AtomSites, structure
from seint_core.formats.records import File, Frames, Geometry
from seint_core.formats.text import decode
from seint_core.limits import check_count, check_memory


def read(file: File) -> Frames:
    check_memory(20 * len(file.data), "Keep fewer chains or models.")
    with malformed("CIF text", RuntimeError):
        blocks = list(gemmi.cif.read_string(_whole(decode(file.data))))
        models = [model for block in blocks for model in _models(file.name, block)]
    if not models:
        is_crystal = any(len(block.find_values("_atom_site_fract_x")) for block in blocks)
        cause = (
            "it is a crystal's unit cell in fractional coordinates" if is_crystal else "it has no atom sites"
        )
        raise UnreadableError(f"{cause}. Export the molecule as mmCIF, PDB, MOL or XYZ.")
    return Frames(len(models), models.__getitem__)


def _whole(text: bytes) -> bytes:
    """CIF has no end mark, but the Protein Data Bank closes every table with a line "#"."""
    ends_in_atoms = text[-1000:].rstrip().rpartition(b"\n")[2].startswith((b"ATOM", b"HETATM"))
    if ends_in_atoms and re.search(rb"\n# *\n_pdbx_database_status\.", text):
        raise truncated("it ends within its table of atoms")
    return text


def _models(name: str, block: gemmi.cif.Block) -> list[Geometry]:
    """From the table itself: gemmi's own structures would merge the like-named atoms of a ligand."""
    count = len(block.find_values("_atom_site.Cartn_x"))
    check_count(name, count, "atoms")
    if not count:
        return []

    def column(tag: str) -> np.ndarray:
        cells = block.find_values(f"_atom_site.{tag}")
        return (
            np.strings.strip(np.fromiter(cells, "S12", count), b"'\"?.")
            if len(cells)
            else np.zeros(count, "S1")
        )

    positions = np.empty((count, 3))
    for axis, letter in enumerate("xyz"):
        cells = block.find_values(f"_atom_site.Cartn_{letter}")
        positions[:, axis] = np.fromiter(map(gemmi.cif.as_number, cells), np.float64, count)
    names, locations = column("label_comp_id"), column("label_alt_id")
    residues = locations
    if (locations != b"").any():
        for_each = [column(tag) + b" " for tag in ("label_asym_id", "label_seq_id", "auth_seq_id")]
        residues = for_each[0] + for_each[1] + for_each[2]
    _, first, model = np.unique(column("pdbx_PDB_model_num"), return_index=True, return_inverse=True)
    groups = np.split(np.argsort(model, kind="stable"), np.bincount(model).cumsum()[:-1])
    sites = AtomSites(positions, column("type_symbol"), names, residues, locations)
    return [structure(sites.take(groups[index]), "mmCIF") for index in first.argsort()]
