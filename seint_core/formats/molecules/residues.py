"""Which atoms of a PDB or mmCIF model make up its shape."""

import numpy as np

from seint_core.formats.records import Geometry, counted

_WATERS = [b"HOH", b"DOD", b"WAT", b"H2O", b"SOL", b"TIP", b"TIP3"]


def structure(
    positions: np.ndarray, residue_names: np.ndarray, residues: np.ndarray, locations: np.ndarray, format: str
) -> Geometry:
    """Without water, and with each residue in the first of its alternate locations.

    The last three arrays hold byte strings, one for each atom: `residues` tells residues apart, and
    `locations` is empty where an atom has just one.
    """
    notes = []
    kept = ~np.isin(residue_names, _WATERS)
    if not kept.any():
        kept[:] = True
    elif not kept.all():
        notes.append(f"Left out {counted(int((~kept).sum()), 'atom')} of water.")
    split = np.flatnonzero(kept & (locations != b""))
    _, first, residue = np.unique(residues[split], return_index=True, return_inverse=True)
    if len(later := split[locations[split] != locations[split][first][residue]]):
        kept[later] = False
        notes.append(f"Left out {counted(len(later), 'alternate location')} of atoms; the first were kept.")
    return Geometry(positions[kept], format=format, units="angstrom", notes=notes)
