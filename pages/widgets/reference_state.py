"""The references and options that the user has set, and the ways they change."""

from dataclasses import dataclass, replace
from typing import Any

from pages.live.gestures import Gesture, Listener
from pages.session.cache import cached
from pages.session.state import Codec, Snapshot, State, between, joined, linked, one_of, own, within
from pages.session.store import SessionStore
from pages.widgets import text
from pages.widgets.pair import Pair
from pages.widgets.recipe import MAX_ATOMS, MAX_EDITABLE, MAX_REFERENCES, PRESETS, Atoms, Edits, Recipe
from pages.widgets.typed import typed_numbers
from seint_core import OptionError
from seint_core.backend import BACKENDS, gpu_problem
from seint_core.polar import Options, reference_files
from seint_core.polar.options import REDUCTIONS, SIZES

FROM_FILE = "file"
TOPIC = "references"
SAMPLE_COUNTS = (512, 1024, 2048, 4096, 8192)
REACHES = (0.25, 4.0)
POWERS = (0.25, 4.0)
MAX_SEED = 9999
FARTHEST_ATOM = 100

_PRESET_SETTINGS: dict[str, dict[str, object]] = {
    "spheres": {"count": 32, "reach": 2.0, "power": 1.0, "size": "keep"},
    "random": {"count": 50, "reach": 1.25},
    "paper": {"count": 50, "reach": 1.25, "power": 2.0, "size": "ignore"},
}


def _parse_edits(written: str) -> Edits:
    edits = {}
    for edit in written.split("~"):
        index, listed = edit.split(":")
        atoms = tuple(
            within(part, -FARTHEST_ATOM, FARTHEST_ATOM) for part in listed.replace(",", " ").split()
        )
        if not 0 < len(atoms) <= MAX_EDITABLE:
            raise ValueError(edit)
        edits[within(index, 1, 2 * MAX_REFERENCES, int) - 1] = atoms
    return tuple(sorted(edits.items()))


def _write_edits(edits: Edits) -> str:
    return "~".join(f"{index + 1}:{joined(atoms)}" for index, atoms in edits)


@dataclass(eq=False)
class ReferenceState(State):
    """`reference` is the one that the user selected, counted from 1."""

    preset: str = linked("spheres", one_of(PRESETS))
    count: int = linked(32, between(1, MAX_REFERENCES))
    atoms: int = linked(8, between(1, MAX_ATOMS))
    reach: float = linked(2.0, between(*REACHES))
    seed: int = linked(0, between(0, MAX_SEED))
    edits: Edits = linked((), Codec(_parse_edits, _write_edits))
    reference: int | None = linked(None, between(1, 2 * MAX_REFERENCES))
    reduce: str = linked(Options.reduce, one_of(REDUCTIONS))
    power: float = linked(1.0, between(*POWERS))
    size: str = linked(Options.size, one_of(SIZES))
    samples: int = linked(2048, one_of(SAMPLE_COUNTS))
    backend: str = linked(Options.backend, one_of(BACKENDS))
    loaded: tuple[Atoms, ...] | None = own()

    def private_fields(self) -> set[str]:
        return super().private_fields() | ({"preset", "edits"} if self.preset == FROM_FILE else set())

    @property
    def recipe(self) -> Recipe:
        atoms = self.samples if self.preset == "paper" else self.atoms
        loaded = self.loaded if self.loaded and self.preset == FROM_FILE else ()
        return _worked_out(Recipe(self.preset, self.count, atoms, self.reach, self.seed, self.edits, loaded))

    @property
    def options(self) -> Options:
        return _options(self.recipe, self.power, self.reduce, self.size, self.samples, self.backend)

    def selected(self, pair: Pair) -> int:
        """The reference on show: the user's choice, or else the least favourable, or else the middle one."""
        count = pair.options.references.count
        if self.reference is not None and self.reference <= count:
            return self.reference - 1
        return count // 2 if pair.least_favourable is None else pair.least_favourable

    def editable(self, index: int) -> bool:
        return len(self.recipe.rows[index]) <= MAX_EDITABLE

    def saved(self) -> str:
        return reference_files.dumps(self.recipe.rows, {n: getattr(self, n) for n in reference_files.OPTIONS})


@cached
def _worked_out(recipe: Recipe) -> Recipe:
    recipe.references  # noqa: B018
    return recipe


@cached
def _options(recipe: Recipe, power: float, reduce: str, size: str, samples: int, backend: str) -> Options:
    return Options(
        references=recipe.references, power=power, reduce=reduce, size=size, samples=samples, backend=backend
    )


def make_usable(store: SessionStore) -> None:
    """Call before computing. Falls back, with a message, where the GPU or the edits cannot be used."""
    state = store[ReferenceState]
    if state.backend == "cupy" and (problem := gpu_problem()):
        state.backend = "auto"
        store.refuse(f"The GPU cannot be used: {problem}.", TOPIC)
    try:
        if (edits := state.recipe.renumbered_edits) != state.edits:
            state.edits = edits
    except OptionError as error:
        state.edits = ()
        store.refuse(f"The edits were dropped: {error}", TOPIC)


def start_afresh(store: SessionStore, **settings: Any) -> None:
    """Other references, under which the edits make no sense."""
    state = store[ReferenceState]
    if state.edits:
        store.offer_undo("Your edits to the references were dropped.", Snapshot.of(state))
    vars(state).update(settings, edits=(), reference=None)


def apply_preset(store: SessionStore, preset: str) -> None:
    state, settings = store[ReferenceState], _PRESET_SETTINGS.get(preset, {})
    usual = _PRESET_SETTINGS.get(state.preset, {})
    by_hand = [
        n
        for n in settings
        if getattr(state, n) not in (settings[n], usual.get(n, getattr(ReferenceState, n)))
    ]
    if by_hand and not state.edits:
        store.offer_undo(f"The preset changed your {' and '.join(by_hand)}.", Snapshot.of(state))
    start_afresh(store, preset=preset, **settings)


def set_samples(store: SessionStore, samples: int) -> None:
    """The paper's references have an atom a point, which may leave no common length with the edited ones."""
    state = store[ReferenceState]
    try:
        replace(state, samples=samples).recipe  # noqa: B018
        state.samples = samples
    except OptionError:
        start_afresh(store, samples=samples)


def set_atoms(store: SessionStore, index: int, atoms: Atoms) -> bool:
    """Whether they could be used."""
    state = store[ReferenceState]
    try:
        if max(map(abs, atoms), default=0) > FARTHEST_ATOM:
            raise OptionError(f"An atom lies within {FARTHEST_ATOM} RMS radii of the centre.")
        state.edits, state.reference = state.recipe.with_row(index, atoms).edits, index + 1
    except OptionError as error:
        store.refuse(f"{error} Reference {index + 1} is as it was.", TOPIC)
        return False
    store.dismiss(TOPIC)
    return True


def type_atoms(store: SessionStore, index: int, typed: str) -> None:
    try:
        set_atoms(store, index, tuple(typed_numbers(typed)))
    except OptionError as error:
        store.refuse(f"{error} Type 1 to {MAX_EDITABLE} positions, such as 0.5, 1.25.", TOPIC)


def atom_listener(store: SessionStore, index: int) -> Listener:
    """Hears a figure in which that reference's atoms are handles."""
    state = store[ReferenceState]

    def hear(gesture: Gesture) -> None:
        if index >= len(state.recipe.rows) or not state.editable(index):
            return
        atoms, before = list(state.recipe.rows[index]), Snapshot.of(state)
        if gesture.kind in ("move", "click"):
            at = gesture.index if gesture.kind == "move" else len(atoms)
            atoms[at : at + 1] = [max(0.0, gesture.place[0])]
            set_atoms(store, index, tuple(atoms))
        elif gesture.kind == "remove":
            del atoms[gesture.index : gesture.index + 1]
            if set_atoms(store, index, tuple(atoms)):
                store.offer_undo(f"An atom of reference {index + 1} was removed.", before)

    return hear


def add_most_telling(store: SessionStore, pair: Pair) -> None:
    """Searches from the least favourable reference and adds the result, so no other is lost."""
    rows = store[ReferenceState].recipe.rows
    if (worst := pair.least_favourable) is None:
        store.tell(
            "These shapes are within the noise of each other, so a search would only find noise.", TOPIC
        )
    elif not (found := pair.more_telling(rows[worst])):
        store.tell(f"No reference of this size does better than number {worst + 1}.", TOPIC)
    elif set_atoms(store, len(rows), found[0]):
        store.tell(
            f"Reference {len(rows) + 1} sets the shapes {text.percent(found[1])} further apart.", TOPIC
        )


def load_file(store: SessionStore, files: dict[str, bytes]) -> None:
    state, (name, data) = store[ReferenceState], next(iter(files.items()))
    try:
        rows, options = reference_files.loads_with_options(data, name)
        if len(rows) > 2 * MAX_REFERENCES or max(map(len, rows)) > MAX_ATOMS:
            raise OptionError(
                f"{name}: the editor holds {2 * MAX_REFERENCES} references of {MAX_ATOMS:,} atoms."
            )
        if (
            not POWERS[0] <= options.get("power", 1) <= POWERS[1]
            or options.get("samples", 2048) not in SAMPLE_COUNTS
        ):
            raise OptionError(
                f"{name}: the editor takes a power from {POWERS[0]:g} to {POWERS[1]:g}, and samples of "
                f"{', '.join(map(str, SAMPLE_COUNTS))}."
            )
    except OptionError as error:
        store.refuse(f"{error} The references are as they were.", TOPIC)
        return
    if state.parameters() or state.loaded:
        store.offer_undo(f"{name} took the place of your references.", Snapshot.of(state))
    if not options:
        store.tell(f"{name} holds no power or size, so those of the sidebar apply.", TOPIC)
    vars(state).update(options, loaded=tuple(rows), preset=FROM_FILE, edits=(), reference=None)
