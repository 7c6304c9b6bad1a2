"""References as JSON, to keep and to share."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from seint_core.errors import OptionError, check_keywords
from seint_core.polar.options import Options
from seint_core.polar.references import References

# Beside the references, these decide a distance.
OPTIONS = ("power", "size", "reduce", "samples")

_FORMAT = "seint-references"
_VERSIONS = (1, 2)
_MOST_BYTES = 2**25


def dumps(rows: Sequence[Sequence[float]] | np.ndarray, options: Mapping[str, Any] | None = None) -> str:
    """JSON for a list of references, each a list of atoms, such as `References.support`; and any of OPTIONS."""
    references = [np.asarray(row, dtype=float).tolist() for row in rows]
    if not options:
        return json.dumps({"format": _FORMAT, "version": 1, "references": references})
    return json.dumps(
        {"format": _FORMAT, "version": 2, "options": _checked(options), "references": references}
    )


def loads(data: bytes | str, name: str = "references") -> list[tuple[float, ...]]:
    """The rows that `dumps` wrote, checked to suit `References.of_rows`."""
    return loads_with_options(data, name)[0]


def loads_with_options(
    data: bytes | str, name: str = "references"
) -> tuple[list[tuple[float, ...]], dict[str, Any]]:
    """The rows, and the keywords for `distance` that were saved with them. A version 1 file has none."""
    if len(data) > _MOST_BYTES:
        raise OptionError(f"{name}: a references file may have {_MOST_BYTES // 2**20} MB. Save fewer atoms.")
    try:
        document = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise OptionError(f"{name}: this is not JSON ({error}). Choose a file made with Save.") from None
    if not isinstance(document, dict) or document.get("format") != _FORMAT:
        raise OptionError(f"{name}: this is not a references file. Choose one made with Save.")
    if document.get("version") not in _VERSIONS:
        raise OptionError(f"{name}: its format version is not 1 or 2. Update SEINT Studio to read it.")
    try:
        References.of_rows(document.get("references", ()))
        options = _checked(document.get("options", {})) if document["version"] > 1 else {}
    except OptionError as error:
        raise OptionError(f"{name}: {error}") from None
    return [tuple(map(float, row)) for row in document["references"]], options


def _checked(options: object) -> dict[str, Any]:
    if not isinstance(options, Mapping):
        raise OptionError('options must be names with values, such as {"power": 2}.')
    check_keywords(options, OPTIONS)
    checked = Options(**options)
    return {name: getattr(checked, name) for name in options}
