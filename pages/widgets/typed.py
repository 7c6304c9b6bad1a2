"""Numbers as people type them, with a decimal point or a decimal comma."""

import math
import re

from seint_core import OptionError


def typed_numbers(typed: str) -> list[float]:
    """A lone comma between digits is a decimal comma. Raises OptionError, with a question where there is doubt."""
    numbers = []
    for word in re.split(r"[\s;]+", typed.replace("−", "-")):
        word = word.strip(",")
        if "." not in word and word.count(",") > 1:
            raise OptionError(
                f"Which commas of “{word[:40]}” part the numbers? Put a space after each of those."
            )
        for part in filter(None, word.split(",") if "." in word else [word.replace(",", ".")]):
            try:
                numbers.append(float(part))
            except ValueError:
                numbers.append(math.nan)
            if not math.isfinite(numbers[-1]):
                raise OptionError(f"“{part[:40]}” is not a number.")
    return numbers
