"""Which atoms of a PDB or mmCIF model make up its shape."""

from typing import NamedTuple

import numpy as np

from seint_core.formats.molecules.elements import symbols
from seint_core.formats.records import Geometry, counted

_WATERS = [b"HOH", b"DOD", b"WAT", b"H2O", b"SOL", b"TIP", b"TIP3"]


class AtomSites(NamedTuple):
    """(n, 3) positions, and byte strings: `residues` tells residues apart, and `locations` is empty where
    an atom has just one.
    """

    positions: np.ndarray
    elements: np.ndarray
    residue_names: np.ndarray
    residues: np.ndarray
    locations: np.ndarray

    def take(self, rows: np.ndarray) -> "AtomSites":
        return AtomSites(*(column[rows] for column in self))


def structure(sites: AtomSites, format: str) -> Geometry:
    """Without water, and with each residue in the first of its alternate locations."""
    notes = []
    kept = ~np.isin(sites.residue_names, _WATERS)
    if not kept.any():
        kept[:] = True
    elif not kept.all():
        notes.append(f"Left out {counted(int((~kept).sum()), 'atom')} of water.")
    split = np.flatnonzero(kept & (sites.locations != b""))
    _, first, residue = np.unique(sites.residues[split], return_index=True, return_inverse=True)
    locations = sites.locations[split]
    if len(later := split[locations != locations[first][residue]]):
        kept[later] = False
        notes.append(f"Left out {counted(len(later), 'alternate location')} of atoms; the first were kept.")
    elements = symbols(sites.elements[kept])
    return Geometry(sites.positions[kept], format=format, units="angstrom", notes=notes, elements=elements)
