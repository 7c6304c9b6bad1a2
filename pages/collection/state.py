"""The Collection page's state."""

from dataclasses import dataclass, replace

from pages.collection.study import Study
from pages.session.state import Codec, Snapshot, State, linked, one_of, own
from pages.widgets.sampled import SampledShape
from seint_core.collection.distances import DISTANCES
from seint_core.collection.mapping import Map

EXAMPLES = {"gallop": "A gallop, every frame turned", "families": "Six families of shapes"}
UPLOAD = "upload"
TABS = ("Neighbours", "Heat map", "Duplicates", "Odd ones", "Map quality")
MAPS = ("2-D", "3-D")


def _parse_picks(written: str) -> tuple[str, str]:
    a, b = written.split("~")
    return a, b


@dataclass(eq=False)
class CollectionState(State):
    """Attributes:
    picks: The names of the two shapes on show.
    study, labels: What the user has uploaded.
    example: This tab's work on the example that it last showed.
    before_upload: What comes back if none of a new upload can be read.
    last_map: The digest of what it shows, the names of its shapes, and the map, which the next is laid over.
    last_pair: For the reference editor, while there is no map.
    stopped: The digest of the work that the user has stopped.
    """

    collection: str = linked("gallop", one_of(EXAMPLES))
    distance: str = linked("seint", one_of(DISTANCES))
    map: str = linked("2-D", one_of(MAPS))
    refine: bool = linked(False, one_of((False, True)))
    tab: str = linked(TABS[0], one_of(TABS))
    picks: tuple[str, str] | None = linked(None, Codec(_parse_picks, "~".join))
    study: Study | None = own()
    labels: dict[str, bytes] | None = own()
    example: Study | None = None
    before_upload: Snapshot | None = None
    last_map: tuple[str, tuple[str, ...], Map] | None = None
    last_pair: tuple[SampledShape, SampledShape] | None = None
    stopped: str | None = None

    def private_fields(self) -> set[str]:
        return super().private_fields() | ({"collection", "picks"} if self.collection == UPLOAD else set())

    def __copy__(self) -> "CollectionState":
        """For a second tab. It reads the files itself, since a stop in one tab must not cut the other short."""
        study = self.study and Study(self.study.source, self.study.columns, self.study.limit, self.study.key)
        return replace(self, study=study, example=None, before_upload=None, stopped=None)
