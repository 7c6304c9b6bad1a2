"""Typed state, and the address that is derived from it."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, fields
from functools import partial
from typing import Any, TypeVar

Value = TypeVar("Value")


@dataclass(frozen=True)
class Codec:
    """How a value stands in an address. `parse` raises ValueError for one that is not allowed."""

    parse: Callable[[str], Any]
    write: Callable[[Any], str] = str


def one_of(choices: Collection[Any]) -> Codec:
    allowed = list(choices)
    return Codec(lambda text: allowed[[str(each) for each in allowed].index(text)])


def within(text: str, low: float, high: float, kind: Callable[[str], Any] = float) -> Any:
    if not low <= (value := kind(text)) <= high:
        raise ValueError(text)
    return value


def between(low: float, high: float) -> Codec:
    """A number of the type of `low`."""
    return Codec(lambda text: within(text, low, high, type(low)))


def joined(values: Collection[float]) -> str:
    return ",".join(f"{value:.10g}" for value in values)


def coordinates(*ranges: tuple[float, float]) -> Codec:
    """One number in each range."""

    def parse(text: str) -> tuple[float, ...]:
        return tuple(within(part, *ends) for part, ends in zip(text.split(","), ranges, strict=True))

    return Codec(parse, joined)


def linked(default: Value, codec: Codec, parameter: str = "") -> Value:
    """A field that the address holds, under its own name or as `parameter`."""
    return field(default=default, metadata={"codec": codec, "parameter": parameter})


def own() -> Any:
    """A field for an upload or a drawing, which no address may hold. It is None until there is one."""
    return field(default=None, metadata={"own": True})


@dataclass(eq=False)
class State:
    """A page's choices, or a group that pages share. Values are replaced, never changed in place."""

    def private_fields(self) -> set[str]:
        """Those that now hold something of the user's own, or make no sense without it."""
        return {f.name for f in fields(self) if f.metadata.get("own") and getattr(self, f.name) is not None}

    def parameters(self) -> dict[str, str]:
        """This state's part of the address: whatever differs from its default."""
        return {
            parameter: codec.write(value)
            for name, parameter, codec, default in self._linked()
            if (value := getattr(self, name)) != default
        }

    def read(self, query: Mapping[str, str]) -> list[str]:
        """Takes its values from an address, and returns the parameters that were not allowed."""
        rejected = []
        for name, parameter, codec, default in self._linked():
            try:
                setattr(self, name, codec.parse(query[parameter]) if parameter in query else default)
            except ValueError:
                setattr(self, name, default)
                rejected.append(parameter)
        return rejected

    def _linked(self) -> Iterator[tuple[str, str, Codec, Any]]:
        private = self.private_fields()
        for f in fields(self):
            if "codec" in f.metadata and f.name not in private:
                yield f.name, f.metadata["parameter"] or f.name, f.metadata["codec"], f.default


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Some fields of a state, as they were."""

    state: State
    values: dict[str, Any]

    @classmethod
    def of(cls, state: State, *names: str) -> "Snapshot":
        """Of the fields named, or else of all."""
        return cls(state, {name: getattr(state, name) for name in names or [f.name for f in fields(state)]})

    def restore(self) -> "Snapshot":
        """Returns what it has overwritten, so that an undo loses nothing either."""
        overwritten = Snapshot.of(self.state, *self.values)
        vars(self.state).update(self.values)
        return overwritten


@dataclass(frozen=True)
class Tie:
    """What a widget shows, and what hears the user's choice."""

    name: str
    value: Any
    choose: Callable[[Any], None]


def tie(state: State, field: str, choose: Callable[[Any], None] | None = None) -> Tie:
    return Tie(field, getattr(state, field), choose or partial(setattr, state, field))
