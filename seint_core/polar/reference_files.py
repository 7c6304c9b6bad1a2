"""References as JSON, to keep and to share."""

import json
from collections.abc import Sequence

import numpy as np

from seint_core.errors import OptionError
from seint_core.polar.references import References

_FORMAT = "seint-references"
_VERSION = 1
_MOST_BYTES = 2**25


def dumps(rows: Sequence[Sequence[float]] | np.ndarray) -> str:
    """JSON for a list of references, each a list of atoms, such as `References.support`."""
    references = [np.asarray(row, dtype=float).tolist() for row in rows]
    return json.dumps({"format": _FORMAT, "version": _VERSION, "references": references})


def loads(data: bytes | str, name: str = "references") -> list[tuple[float, ...]]:
    """The rows that `dumps` wrote, checked to suit `References.of_rows`."""
    if len(data) > _MOST_BYTES:
        raise OptionError(f"{name}: a references file may have {_MOST_BYTES // 2**20} MB. Save fewer atoms.")
    try:
        document = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise OptionError(f"{name}: this is not JSON ({error}). Choose a file made with Save.") from None
    if not isinstance(document, dict) or document.get("format") != _FORMAT:
        raise OptionError(f"{name}: this is not a references file. Choose one made with Save.")
    if document.get("version") != _VERSION:
        raise OptionError(f"{name}: its format version is not {_VERSION}. Update SEINT Studio to read it.")
    try:
        References.of_rows(document.get("references", ()))
    except OptionError as error:
        raise OptionError(f"{name}: {error}") from None
    return [tuple(map(float, row)) for row in document["references"]]
