"""The errors that bad input raises, and the checks that every option shares."""

import math
from collections.abc import Collection, Iterable
from numbers import Integral, Real

# Estimates of memory multiply a few whole-number options, and must fit in a float.
MAX_INTEGER = 10**100
MAX_SCALE = 1e100


class SeintError(ValueError):
    """Input that cannot be used. The message is written for the user: cause, then remedy."""


class ShapeError(SeintError):
    """A file or an array that is not a usable shape."""


class OptionError(SeintError):
    """An option with a value that is not allowed, or not available on this machine."""


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not (isinstance(value, str) and value in choices):
        raise OptionError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")


def check_keywords(given: Iterable[str], known: Collection[str]) -> None:
    if unknown := [name for name in given if name not in known]:
        raise OptionError(f"There is no option {min(unknown)!r}. The options are {', '.join(known)}.")


def check_integer(name: str, value: object, least: int) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise OptionError(f"{name} must be a whole number, at least {least}, not {value!r}.")
    if int(value) > MAX_INTEGER:
        raise OptionError(f"{name} must be at most {MAX_INTEGER:.0e}.")


def check_positive(name: str, value: object) -> None:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise OptionError(f"{name} must be a finite number above zero, not {value!r}.")


def check_scale(name: str, value: float) -> None:
    """For an option whose square and inverse must fit in a float."""
    check_positive(name, value)
    if not 1 / MAX_SCALE <= value <= MAX_SCALE:
        raise OptionError(f"{name} must lie between {1 / MAX_SCALE:g} and {MAX_SCALE:g}, not {value:g}.")
