"""What can be wrong with a file. Readers give the cause and the remedy; `naming` adds the file's name."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec

import numpy as np

from seint_core.errors import OptionError, SeintError, ShapeError


class AmbiguousColumnsError(ShapeError):
    """A table that does not tell which of its columns are the coordinates.

    Attributes:
        columns: The labels to choose from. `load(source, columns=...)` accepts each.
    """

    def __init__(self, message: str, columns: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.columns = tuple(columns)


class UnreadableError(SeintError):
    """A refusal that still lacks the file's name."""


def damaged(cause: str) -> UnreadableError:
    return UnreadableError(f"{cause}. Repair the file or export it again.")


def truncated(evidence: str) -> UnreadableError:
    return UnreadableError(f"the file is truncated: {evidence}. Copy or export it again.")


def check_present(promised: int, present: int, things: str) -> None:
    if present < promised:
        raise truncated(f"it promises {promised:,} {things} and holds {max(present, 0):,}")


def check_extra(extra: str, *modules: str) -> None:
    if not all(map(find_spec, modules)):
        raise UnreadableError(
            f"this format needs the '{extra}' extra. In the project's folder, run: pip install \".[{extra}]\""
        )


def excerpt(text: object, length: int = 60) -> str:
    """A piece of a file, or a library's complaint about it, made fit for a one-line message."""
    shown = "".join(letter if letter.isprintable() else " " for letter in str(text)[:length]).strip()
    return shown + "…" * (len(str(text)) > length)


def listed(names: Sequence[str], most: int = 8) -> str:
    shown = ", ".join(excerpt(name) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


@contextmanager
def malformed(what: str, *errors: type[Exception]) -> Iterator[None]:
    """Refuses the file if a field that the block looks up or converts is absent or of the wrong kind."""
    caught = (LookupError, TypeError, ValueError, ArithmeticError) + errors
    try:
        yield
    except SeintError:
        raise
    except caught as error:
        detail = f"{error} is missing" if isinstance(error, KeyError) else error
        raise damaged(f"its {what} is damaged or truncated ({excerpt(detail, 120)})") from error


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Makes every refusal in the block a ShapeError that starts with the file's name."""
    try:
        # NaN and overflow in a file's numbers are judged by Shape, not warned of on the way.
        with np.errstate(all="ignore"):
            yield
    except (ShapeError, OptionError):
        raise
    except SeintError as error:
        raise ShapeError(f"{name}: {error}") from error.__cause__
    except MemoryError as error:
        raise ShapeError(f"{name}: it does not fit in the free memory. Simplify or thin it first.") from error
