"""References as an editor holds them: a preset, and the changes made to it by hand."""

from dataclasses import dataclass, replace
from typing import TypeAlias

from seint_core.errors import OptionError
from seint_core.parallel import cached_property
from seint_core.polar import References

Atoms: TypeAlias = tuple[float, ...]
Edits: TypeAlias = tuple[tuple[int, Atoms], ...]

PRESETS = ("spheres", "random", "paper")
MAX_REFERENCES = 128
MAX_ATOMS = 8192
# References of unequal length are repeated to a common one, which stays small if they are this short.
MAX_EDITABLE = 12


@dataclass(frozen=True)
class Recipe:
    """Attributes:
    preset: One of PRESETS, unless there are `loaded` rows. "paper" is "random" with an atom a point.
    edits: (index, atoms) pairs. An index past the end adds a reference.
    """

    preset: str
    count: int
    atoms: int
    reach: float
    seed: int
    edits: Edits = ()
    loaded: tuple[Atoms, ...] = ()

    @cached_property
    def rows(self) -> list[Atoms]:
        """Each reference's atoms. Edited ones keep their order, so an atom can be dragged past another."""
        if self.loaded:
            rows = list(self.loaded)
        elif self.preset == "spheres":
            rows = list(map(tuple, References.spheres(self.count, self.reach).support.tolist()))
        else:
            drawn = References.random(self.count, self.atoms, self.reach, self.seed)
            rows = list(map(tuple, drawn.support.tolist()))
        for index, atoms in self.edits:
            rows[index : index + 1] = [atoms]
        return rows

    @cached_property
    def references(self) -> References:
        return References.of_rows(self.rows)

    @property
    def renumbered_edits(self) -> Edits:
        """Each under the index that it has among the rows, which those of an address may have skipped past."""
        edits, count = [], len(self.loaded) or self.count
        for index, atoms in self.edits:
            edits.append((min(index, count), atoms))
            count += index >= count
        return tuple(edits)

    def with_row(self, index: int, atoms: Atoms) -> "Recipe":
        """Raises OptionError, and changes nothing, if the result could not be used."""
        if not 0 < len(atoms) <= MAX_EDITABLE:
            raise OptionError(f"A reference made by hand has from 1 to {MAX_EDITABLE} atoms.")
        if index >= 2 * MAX_REFERENCES:
            raise OptionError(f"The editor holds at most {2 * MAX_REFERENCES} references.")
        edits = dict(self.edits) | {index: tuple(round(float(atom), 4) for atom in atoms)}
        edited = replace(self, edits=tuple(sorted(edits.items())))
        edited.references  # noqa: B018
        return edited
