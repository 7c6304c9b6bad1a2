"""Random sequences of actions, reloads, lost connections and restarts, against the state of every page."""

import io
import itertools
from dataclasses import fields
from urllib.parse import parse_qsl

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from pages.collection import source
from pages.hilbert import transport
from pages.learn.state import LearnState
from pages.live.gestures import Gesture
from pages.morph.state import MorphState
from pages.session.stores import Stores
from pages.shell import STATES
from pages.widgets import outlines, shape_state
from pages.widgets import reference_state as references
from pages.widgets.notices import discard
from pages.widgets.recipe import PRESETS
from pages.widgets.reference_state import ReferenceState
from pages.widgets.shape_state import ShapeState
from seint_core import gallery

EXAMPLES = ("mug", "chair")
# One of each kind of value that an address may hold, in the released manual's spelling or a later one.
PARAMETERS = parse_qsl(
    "turn=1.5,-20,180&change=twist&amount=7&reduce=mean&power=1.5&size=ignore&tolerance=1e-07&view=PTD&pose=keep&"
    "scans=b&axis=z&region=2&cut=0&step=6&space=3-D&outline=star&other=key&angle=0&blind=dent&point=21&"
    "collection=families&distance=likeness&map=3-D&refine=True&tab=Heat+map&part=Outlier&between=Digits&"
    "kernel=linear&bandwidth=0.12&epsilon=0&debias=False&digit-a=0&digit-b=9&outlier=-1.2,0&outlier-share=0&"
    "heat=0.005&classifier=rbf&training=2&morph-target=cat&morph-start=bent&morph-references=one&morph-turn=0"
)
places = st.floats(0, 3)


def npy(seed):
    np.save(file := io.BytesIO(), np.random.default_rng(seed).normal(size=(9, 2)))
    return file.getvalue()


def chosen(store):
    """All that the user has set, uploaded or drawn."""
    return {
        (kind.__name__, one.name): getattr(store[kind], one.name)
        for kind in STATES
        for one in fields(kind)
        if one.metadata
    }


class Tab(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.stores, self.visits = Stores(), map(str, itertools.count())
        self.store = self.open("")

    def open(self, address, browser="mine"):
        store = self.stores.open(
            browser, next(self.visits), query := dict(parse_qsl(address.removeprefix("?")))
        )
        store.read_address(query, STATES)
        return store

    def teardown(self):
        for _, timer in self.stores._closed.values():
            timer.cancel()

    def loses_nothing(self, action):
        """If `action` takes away an edit, an upload or a drawing, Undo brings it back and Redo takes it again."""
        before, notices, uploads = chosen(self.store), self.store.notices, self.store[ShapeState].uploads
        action()
        after = chosen(self.store)
        precious = ("edits", "loaded", "sketch", "drawing", "tolerance")
        lost = [key for key in before if key[1] in precious and before[key] and before[key] != after[key]]
        if lost or set(uploads) - set(self.store[ShapeState].uploads):
            [offer] = [notice for notice in self.store.notices if notice.snapshots and notice not in notices]
            self.store.undo(offer)
            assert chosen(self.store) == before
            self.store.undo(next(notice for notice in self.store.notices if notice.key == offer.key))
            assert chosen(self.store) == after

    @rule(parameter=st.sampled_from(PARAMETERS))
    def use_a_control(self, parameter):
        name, written = parameter
        for kind in STATES:
            if name not in self.store[kind].private_fields():
                assert not self.store[kind].read(self.store[kind].parameters() | {name: written})
        assert dict(parse_qsl(self.store.address()[1:])).get(name) == written or name == "collection"

    @rule(side=st.sampled_from("ab"), data=st.data())
    def pick_a_shape(self, side, data):
        choice = data.draw(st.sampled_from([*self.store[ShapeState].uploads, *gallery.NAMES[:2]]))
        self.loses_nothing(lambda: shape_state.choose(self.store, EXAMPLES, **{side: choice}))

    @rule(side=st.sampled_from("ab"), seed=st.integers(0, 3))
    def upload(self, side, seed):
        self.loses_nothing(lambda: shape_state.receive(self.store, side, EXAMPLES, {"mine.npy": npy(seed)}))
        assert self.store[ShapeState].shape(side, EXAMPLES).name == "mine.npy"

    @rule()
    def upload_a_folder(self):
        source.take_shapes(self.store, {f"{seed}.npy": npy(seed) for seed in range(3)})

    @rule()
    def upload_rubbish(self):
        before = chosen(self.store)
        shape_state.receive(self.store, "a", EXAMPLES, {"bad.stl": b"no"})
        references.load_file(self.store, {"bad.json": b"{"})
        source.take_shapes(self.store, {"notes.docx": b"no"})
        assert chosen(self.store) == before and self.store.notices[-1].kind == "error"

    @rule(index=st.integers(0, 40), kind=st.sampled_from(["move", "click", "remove"]), place=places)
    def handle_an_atom(self, index, kind, place):
        before = self.store[ReferenceState].recipe.rows
        references.atom_listener(self.store, index)(Gesture(kind, 0, (place, 0)))
        after = self.store[ReferenceState].recipe.rows
        assert before[:index] + before[index + 1 :] == after[:index] + after[index + 1 :]

    @rule(atoms=st.lists(st.floats(-200, 200), max_size=13))
    def add_a_reference(self, atoms):
        index = len(self.store[ReferenceState].recipe.rows)
        references.type_atoms(self.store, index, ", ".join(map(str, atoms)))

    @rule(preset=st.sampled_from(PRESETS))
    def change_the_preset(self, preset):
        self.loses_nothing(lambda: references.apply_preset(self.store, preset))

    @rule(count=st.integers(1, 40), samples=st.sampled_from([512, 1024]))
    def change_the_counts(self, count, samples):
        self.loses_nothing(lambda: references.set_samples(self.store, samples))
        self.loses_nothing(lambda: references.start_afresh(self.store, count=count))

    @rule(here=st.booleans())
    def save_and_load(self, here):
        state, store = self.store[ReferenceState], self.store if here else self.open("", "another")
        options, saved = state.options, {"saved.json": state.saved().encode()}
        self.loses_nothing(lambda: references.load_file(store, saved))
        assert store[ReferenceState].options == options

    @rule(place=st.sampled_from([(LearnState, "sketch"), (MorphState, "drawing")]), size=places)
    def draw_or_reset(self, place, size):
        state, stroke = (
            self.store[place[0]],
            Gesture("stroke", points=size * np.array([(0, 0), (1, 0), (0, 1)])),
        )
        self.loses_nothing(lambda: outlines.take_stroke(self.store, state, place[1], stroke))
        if size > 2:
            self.loses_nothing(lambda: discard(self.store, "Reset.", state, place[1]))

    @rule(index=st.integers(0, 80), place=places, held=st.booleans())
    def drag_on_hilbert(self, index, place, held):
        transport.hear_drag(self.store, Gesture("move", index, (place, 0.1), held=held))

    @precondition(lambda self: self.store.notices)
    @rule()
    def undo_the_oldest(self):
        self.store.undo(self.store.notices[0])

    @rule()
    def lose_the_connection(self):
        self.stores.close(self.store)
        assert self.stores.open("mine", self.store.visit.id, {"a": "gear"}) is self.store

    @rule()
    def reload(self):
        before = chosen(self.store)
        self.stores.close(self.store)
        self.store = self.open(self.store.address())
        assert chosen(self.store) == before
        assert not [notice for notice in self.store.notices if not notice.snapshots]

    @rule()
    def open_a_second_tab(self):
        before, twin = chosen(self.store), self.open(self.store.address())
        assert twin.address().replace(twin.name, self.store.name) == self.store.address()
        assert twin[ShapeState].uploads == self.store[ShapeState].uploads
        references.apply_preset(twin, "random")
        shape_state.receive(twin, "a", EXAMPLES, {"other.npy": npy(9)})
        assert chosen(self.store) == before

    @invariant()
    def a_link_carries_every_choice_and_nothing_of_the_users_own(self):
        """So does a restart of the server."""
        stranger = self.open(self.store.address(), "another")
        private = {(kind.__name__, name) for kind in STATES for name in self.store[kind].private_fields()}
        mine, theirs = chosen(self.store), chosen(stranger)
        assert [key for key in mine if key not in private and mine[key] != theirs[key]] == []
        assert not stranger.has_own and len(stranger.notices) == self.store.has_own
        assert stranger[ReferenceState].options and self.store[ReferenceState].options


TestTab = Tab.TestCase
TestTab.settings = settings(max_examples=40, stateful_step_count=25)
