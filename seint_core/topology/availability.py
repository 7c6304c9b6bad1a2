"""GUDHI is installed only where it has a wheel, so whatever needs it asks here."""

from typing import Any

from seint_core.errors import OptionError


def import_gudhi() -> Any:
    try:
        import gudhi
    except ImportError as error:
        raise OptionError(
            "Persistence diagrams need GUDHI, which is not installed. Run: pip install gudhi. Where that finds no "
            "release, as on Linux on Arm, build it from source (https://gudhi.inria.fr)."
        ) from error
    return gudhi
