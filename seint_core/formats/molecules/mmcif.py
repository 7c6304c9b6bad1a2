"""mmCIF, parsed by gemmi."""

import gemmi
import numpy as np

from seint_core.formats.faults import UnreadableError, malformed
from seint_core.formats.molecules.residues import structure
from seint_core.formats.records import File, Frames, Geometry
from seint_core.formats.text import decode
from seint_core.limits import check_count, check_memory


def read(file: File) -> Frames:
    check_memory(20 * len(file.data), "Keep fewer chains or models.")
    with malformed("CIF text", RuntimeError):
        blocks = list(gemmi.cif.read_string(decode(file.data)))
        models = [model for block in blocks for model in _models(file.name, block)]
    if not models:
        is_crystal = any(len(block.find_values("_atom_site_fract_x")) for block in blocks)
        cause = (
            "it is a crystal's unit cell in fractional coordinates" if is_crystal else "it has no atom sites"
        )
        raise UnreadableError(f"{cause}. Export the molecule as mmCIF, PDB, MOL or XYZ.")
    return Frames(len(models), models.__getitem__)


def _models(name: str, block: gemmi.cif.Block) -> list[Geometry]:
    """From the table itself: gemmi's own structures would merge the like-named atoms of a ligand."""
    count = len(block.find_values("_atom_site.Cartn_x"))
    check_count(name, count, "atoms")
    if not count:
        return []

    def column(tag: str) -> np.ndarray:
        values = np.array(list(block.find_values(f"_atom_site.{tag}")) or [""] * count, "S32")
        return np.strings.strip(values, b"'\"?.")

    axes = [list(map(gemmi.cif.as_number, block.find_values(f"_atom_site.Cartn_{axis}"))) for axis in "xyz"]
    positions = np.column_stack(axes)
    names, locations = column("label_comp_id"), column("label_alt_id")
    residues = locations
    if (locations != b"").any():
        for_each = [column(tag) + b" " for tag in ("label_asym_id", "label_seq_id", "auth_seq_id")]
        residues = for_each[0] + for_each[1] + for_each[2]
    _, first, model = np.unique(column("pdbx_PDB_model_num"), return_index=True, return_inverse=True)
    groups = np.split(np.argsort(model, kind="stable"), np.bincount(model).cumsum()[:-1])
    return [
        structure(positions[rows], names[rows], residues[rows], locations[rows], "mmCIF")
        for rows in (groups[index] for index in first.argsort())
    ]
